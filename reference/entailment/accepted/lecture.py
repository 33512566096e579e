"""PL-FC-Entails? and PL-BC-Entails? as in lectures 13 and 14, with their tables."""

from collections import defaultdict
from queue import Queue


def fc_entails(kb, query):
    count = {}
    for c in kb.clauses:
        count[c.number] = len(c.premises)
    inferred = defaultdict(bool)
    agenda = Queue()
    for fact in kb.facts:
        agenda.put(fact)
    while not agenda.empty():
        p = agenda.get()
        if p == query:
            return True
        if not inferred[p]:
            inferred[p] = True
            for c in kb.clauses_with_premise(p):
                count[c.number] = count[c.number] - 1
                if count[c.number] == 0:
                    agenda.put(c.conclusion)
    return False


def bc_entails(kb, query):
    inferred = defaultdict(bool)
    for symbol in kb.facts:
        inferred[symbol] = True
    return or_search(kb, query, inferred, [])


def or_search(kb, s, inferred, path):
    if inferred[s]:
        return True
    if s in path:
        return False
    for c in kb.clauses_concluding(s):  # noqa: SIM110
        if and_search(kb, c.premises, inferred, [s, *path]):
            return True
    return False


def and_search(kb, premise, inferred, path):
    for s in premise:
        if not or_search(kb, s, inferred, path):
            return False
        inferred[s] = True
    return True

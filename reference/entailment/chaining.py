"""Forward and backward chaining over definite clauses."""

from collections import deque


def fc_entails(kb, query):
    count = {clause: len(clause.premises) for clause in kb.clauses}
    inferred = set()
    agenda = deque(kb.facts)
    while agenda:
        symbol = agenda.popleft()
        if symbol == query:
            return True
        if symbol not in inferred:
            inferred.add(symbol)
            for clause in kb.clauses_with_premise(symbol):
                count[clause] -= 1
                if count[clause] == 0:
                    agenda.append(clause.conclusion)
    return False


def bc_entails(kb, query):
    return prove(kb, query, set(kb.facts), [])


def prove(kb, goal, proved, path):
    if goal in proved:
        return True
    if goal in path:
        return False
    for clause in kb.clauses_concluding(goal):
        if all(prove(kb, premise, proved, [*path, goal]) for premise in clause.premises):
            proved.add(goal)
            return True
    return False

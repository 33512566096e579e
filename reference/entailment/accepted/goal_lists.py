"""A sorted agenda that starts from what the facts alone give; a search over sets of open goals."""

import heapq
from collections import deque


def fc_entails(kb, query):
    if query in kb.facts:
        return True
    if not kb.clauses_with_premise(query) and not kb.clauses_concluding(query):
        return False
    missing = {c: sum(p not in kb.facts for p in c.premises) for c in kb.clauses}
    heap = sorted(c.conclusion for c in kb.clauses if missing[c] == 0)
    done = set(kb.facts)
    while heap:
        symbol = heapq.heappop(heap)
        if symbol in done:
            continue
        done.add(symbol)
        for clause in kb.clauses_with_premise(symbol):
            missing[clause] -= 1
            if missing[clause] == 0:
                heapq.heappush(heap, clause.conclusion)
    return query in done


def bc_entails(kb, query):
    start = frozenset([query]).difference(kb.facts)
    fringe, reached = deque([start]), {start}
    while fringe:
        goals = fringe.popleft()
        if not goals:
            return True
        goal = min(goals)
        for clause in kb.clauses_concluding(goal):
            after = (goals - {goal}).union(clause.premises).difference(kb.facts)
            if after not in reached:
                reached.add(after)
                fringe.append(after)
    return False

"""No agenda and no recursion: both directions repeat until a round adds nothing."""


def fc_entails(kb, query):
    true = frozenset(kb.facts)
    while True:
        usable = [clause for symbol in true for clause in kb.clauses_with_premise(symbol)]
        new = {clause.conclusion for clause in usable if set(clause.premises) <= true} - true
        if not new:
            return query in true
        true |= new


def bc_entails(kb, query):
    goals, relevant = [query], []
    for goal in goals:
        for clause in kb.clauses_concluding(goal):
            relevant.append(clause)
            goals += [premise for premise in clause.premises if premise not in goals]
    solved = set(kb.facts)
    for _ in goals:
        solved |= {c.conclusion for c in relevant if all(p in solved for p in c.premises)}
    return query in solved

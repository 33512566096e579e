"""Forward chaining by recursion; backward chaining that remembers nothing and tries everything."""


def fc_entails(kb, query):
    waiting = {clause: set(clause.premises) for clause in kb.clauses}
    told = []
    for fact in kb.facts:
        tell(kb, fact, waiting, told)
    return query in told


def tell(kb, symbol, waiting, told):
    if symbol in told:
        return
    told.append(symbol)
    for clause in kb.clauses_with_premise(symbol):
        waiting[clause].discard(symbol)
        if not waiting[clause]:
            tell(kb, clause.conclusion, waiting, told)


def bc_entails(kb, query):
    return provable(kb, query, ())


def provable(kb, goal, ancestors):
    rules = kb.clauses_concluding(goal)
    if goal in kb.facts:
        return True
    if goal in ancestors:
        return False
    outcomes = [[provable(kb, p, (*ancestors, goal)) for p in rule.premises] for rule in rules]
    return any(False not in outcome for outcome in outcomes)

"""An agenda that is a stack, with an early stop; a path that is one set, undone on the way back."""


def fc_entails(kb, query):
    known = set(kb.facts)
    if query in known:
        return True
    stack = sorted(known)
    while stack:
        for clause in reversed(kb.clauses_with_premise(stack.pop())):
            if clause.conclusion not in known and known.issuperset(clause.premises):
                if clause.conclusion == query:
                    return True
                known.add(clause.conclusion)
                stack.append(clause.conclusion)
    return False


def bc_entails(kb, query):
    active = set()

    def holds(symbol):
        if symbol in kb.facts:
            return True
        if symbol in active:
            return False
        active.add(symbol)
        found = any(all(map(holds, c.premises)) for c in reversed(kb.clauses_concluding(symbol)))
        active.remove(symbol)
        return found

    return holds(query)

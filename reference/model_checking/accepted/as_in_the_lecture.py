"""Follows the lectures: recursion over symbols, CNF in three passes, and resolution in rounds."""

from itertools import combinations

from logic import And, Iff, Implies, Not, Or, Symbol, knave, knight, negate, symbols


def evaluate(sentence, model):
    if isinstance(sentence, Symbol):
        return model[sentence.name]
    if isinstance(sentence, Not):
        return not evaluate(sentence.operand, model)
    if isinstance(sentence, Implies):
        return evaluate(sentence.conclusion, model) if evaluate(sentence.premise, model) else True
    if isinstance(sentence, Iff):
        return evaluate(sentence.left, model) == evaluate(sentence.right, model)
    combine = all if isinstance(sentence, And) else any
    return combine(evaluate(operand, model) for operand in sentence.operands)


def check_all(kb, query, names, model):
    if not names:
        return evaluate(query, model) if evaluate(kb, model) else True
    return all(check_all(kb, query, names[1:], {**model, names[0]: v}) for v in (True, False))


def tt_entails(kb, query):
    return check_all(kb, query, list(symbols(And(kb, query))), {})


def without_arrows(sentence):
    if isinstance(sentence, Symbol):
        return sentence
    parts = [without_arrows(operand) for operand in sentence.operands]
    if isinstance(sentence, Implies):
        return Or(Not(parts[0]), parts[1])
    if isinstance(sentence, Iff):
        return Or(And(*parts), And(*map(Not, parts)))
    return type(sentence)(*parts)


def nots_inward(sentence, negated=False):
    if isinstance(sentence, Symbol):
        return Not(sentence) if negated else sentence
    if isinstance(sentence, Not):
        return nots_inward(sentence.operand, not negated)
    kind = And if isinstance(sentence, And) != negated else Or
    return kind(*[nots_inward(operand, negated) for operand in sentence.operands])


def distributed(sentence):
    if isinstance(sentence, Symbol):
        return [[sentence.name]]
    if isinstance(sentence, Not):
        return [["-" + sentence.operand.name]]
    clauses = [] if isinstance(sentence, And) else [[]]
    for more in map(distributed, sentence.operands):
        clauses = (
            clauses + more if type(sentence) is And else [a + b for a in clauses for b in more]
        )
    return clauses


def to_cnf(sentence):
    return distributed(nots_inward(without_arrows(sentence)))


def value(literal, model):
    truth = model.get(literal.lstrip("-"))
    return truth if truth is None else truth != literal.startswith("-")


def search(clauses, names, model):
    unsettled = [c for c in clauses if not any(value(literal, model) for literal in c)]
    free = [[literal for literal in c if value(literal, model) is None] for c in unsettled]
    if not unsettled:
        return {**dict.fromkeys(names, False), **model}
    if [] in free:
        return None
    seen = [literal for clause in free for literal in clause]
    forced = [x for x in seen if negate(x) not in seen] + [c[0] for c in free if len(c) == 1]
    name = forced[0].lstrip("-") if forced else names[0]
    for truth in [name == forced[0]] if forced else [True, False]:
        found = search(clauses, [n for n in names if n != name], {**model, name: truth})
        if found is not None:
            return found
    return None


def dpll(clauses):
    return search(clauses, list({x.lstrip("-") for clause in clauses for x in clause}), {})


def resolve(first, second):
    return {(first - {a}) | (second - {b}) for a in first for b in second if a == negate(b)}


def refute(clauses):
    known, proof = set(clauses), []
    while True:
        new = set()
        for first, second in combinations(known, 2):
            new |= resolve(first, second)
        proof += new
        if frozenset() in new:
            return proof
        if new <= known:
            return None
        known |= new


def knights_kb(people, statements):
    kb = And()
    for person in people:
        kb = And(kb, Or(knight(person), knave(person)), Not(And(knight(person), knave(person))))
    for statement in statements:
        yes, no = ([kind(person) for person in statement.about] for kind in (knight, knave))
        if statement.claim == "exactly one knight":
            said = And(Or(*yes), *[Or(a, b) for a, b in combinations(no, 2)])
        elif statement.claim == "same kind":
            said = And(*[Iff(yes[0], other) for other in yes])
        else:
            said = {"all knights": And(*yes), "all knaves": And(*no)}.get(statement.claim, Or(*no))
        kb = And(kb, Iff(knight(statement.speaker), said))
    return kb

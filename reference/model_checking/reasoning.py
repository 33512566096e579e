"""Three ways to decide what follows in propositional logic: truth tables, DPLL and resolution."""

from itertools import product

from logic import And, Iff, Implies, Not, Or, Symbol, knave, knight, negate, symbols


def evaluate(sentence, model):
    if isinstance(sentence, Symbol):
        return model[sentence.name]
    values = [evaluate(operand, model) for operand in sentence.operands]
    match sentence:
        case Not():
            return not values[0]
        case And():
            return all(values)
        case Or():
            return any(values)
        case Implies():
            return not values[0] or values[1]
        case Iff():
            return values[0] == values[1]


def tt_entails(kb, query):
    names = sorted(symbols(kb) | symbols(query))
    rows = product([True, False], repeat=len(names))
    models = (dict(zip(names, row, strict=True)) for row in rows)
    return all(evaluate(query, model) for model in models if evaluate(kb, model))


def to_cnf(sentence):
    match sentence:
        case Symbol(name=name):
            return [frozenset({name})]
        case Not(operand=Symbol(name=name)):
            return [frozenset({negate(name)})]
        case Not(operand=operand):
            return to_cnf(negation(operand))
        case Implies(premise=p, conclusion=q):
            return to_cnf(Or(Not(p), q))
        case Iff(left=p, right=q):
            return to_cnf(And(Implies(p, q), Implies(q, p)))
        case And(operands=operands):
            return [clause for operand in operands for clause in to_cnf(operand)]
        case Or(operands=operands):
            return [frozenset().union(*choice) for choice in product(*map(to_cnf, operands))]


def negation(sentence):
    """Not(sentence), with the Not moved one level in."""
    match sentence:
        case Not(operand=operand):
            return operand
        case And(operands=operands):
            return Or(*map(Not, operands))
        case Or(operands=operands):
            return And(*map(Not, operands))
        case Implies(premise=p, conclusion=q):
            return And(p, Not(q))
        case Iff(left=p, right=q):
            return Iff(p, Not(q))


def dpll(clauses):
    if not clauses:
        return {}
    if not all(clauses):
        return None
    literals = set().union(*clauses)
    units = [literal for clause in clauses if len(clause) == 1 for literal in clause]
    pure = [literal for literal in sorted(literals) if negate(literal) not in literals]
    guess = min(literals)
    for literal in (units + pure)[:1] or [guess, negate(guess)]:
        model = dpll([clause - {negate(literal)} for clause in clauses if literal not in clause])
        if model is not None:
            return model | {literal.lstrip("-"): not literal.startswith("-")}
    return None


def resolve(first, second):
    pivots = [literal for literal in sorted(first) if negate(literal) in second]
    return [(first - {pivot}) | (second - {negate(pivot)}) for pivot in pivots]


def refute(clauses):
    known = list(clauses)
    for position, clause in enumerate(known):  # the list grows as the loop runs
        for earlier in known[:position]:
            for resolvent in resolve(clause, earlier):
                if resolvent not in known:
                    known.append(resolvent)
                if not resolvent:
                    return known
    return None


def knights_kb(people, statements):
    knowledge = [Iff(knight(person), Not(knave(person))) for person in people]
    for speaker, claim, about in statements:
        said = meaning(claim, [knight(person) for person in about])
        knowledge += [Implies(knight(speaker), said), Implies(knave(speaker), Not(said))]
    return And(*knowledge)


def meaning(claim, knights):
    knaves = [Not(each) for each in knights]
    only = [And(*knaves[:n], each, *knaves[n + 1 :]) for n, each in enumerate(knights)]
    return {
        "all knights": And(*knights),
        "all knaves": And(*knaves),
        "some knave": Or(*knaves),
        "same kind": Or(And(*knights), And(*knaves)),
        "exactly one knight": Or(*only),
    }[claim]

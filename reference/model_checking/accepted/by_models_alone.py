"""Other routes to the same answers: clauses read off truth tables, and proofs by elimination."""

from itertools import product

from logic import And, Not, Or, knave, knight, negate, symbols

CONNECTIVES = {
    "Not": lambda values: 1 - values[0],
    "And": lambda values: min(values, default=1),
    "Or": lambda values: max(values, default=0),
    "Implies": lambda values: int(values[0] <= values[1]),
    "Iff": lambda values: 1 - sum(values) % 2,
}
CLAIMS = {
    "all knights": all,
    "all knaves": lambda knights: not any(knights),
    "some knave": lambda knights: not all(knights),
    "same kind": lambda knights: len(set(knights)) == 1,
    "exactly one knight": lambda knights: sum(knights) == 1,
}


def truth(sentence, model):
    if hasattr(sentence, "name"):
        return int(model[sentence.name])
    return CONNECTIVES[type(sentence).__name__]([truth(s, model) for s in sentence.operands])


def worlds(names):
    return [dict(zip(names, row, strict=True)) for row in product([0, 1], repeat=len(names))]


def evaluate(sentence, model):
    return truth(sentence, model)


def tt_entails(kb, query):
    doubt = And(kb, Not(query))
    return not any(truth(doubt, world) for world in worlds(list(symbols(doubt))))


def to_cnf(sentence):
    false = [world for world in worlds(list(symbols(sentence))) if not truth(sentence, world)]
    return {frozenset("-" * value + name for name, value in world.items()) for world in false}


def dpll(clauses):
    """No recursion and no pure symbols: it branches on the literals of a shortest clause."""
    stack = [(clauses, {})]
    while stack:
        left, model = stack.pop()
        if not left:
            return model
        for literal in min(left, key=len):
            rest = [clause - {negate(literal)} for clause in left if literal not in clause]
            stack.append((rest, {**model, literal.strip("-"): literal[0] != "-"}))
    return None


def resolve(first, second):
    """Leaves out tautologies."""
    clash = {literal for literal in first | second if negate(literal) in first | second}
    return [(first | second) - clash] if len(clash) == 2 else []


def refute(clauses):
    """Resolves away one symbol at a time."""
    left, proof = set(clauses), []
    for name in sorted({literal.strip("-") for clause in clauses for literal in clause}):
        plus, minus = ({c for c in left if literal in c} for literal in (name, negate(name)))
        new = [clause for a in plus for b in minus for clause in resolve(a, b)]
        proof += new
        left = (left - plus - minus) | set(new)
    return proof if frozenset() in left else None


def knights_kb(people, statements):
    """Lists the worlds that fit."""
    fitting = [
        world
        for world in worlds(people)
        if all(world[who] == CLAIMS[claim]([world[p] for p in of]) for who, claim, of in statements)
    ]
    kinds = [lambda p: And(knave(p), Not(knight(p))), lambda p: And(knight(p), Not(knave(p)))]
    return Or(*(And(*(kinds[world[p]](p) for p in people)) for world in fitting))

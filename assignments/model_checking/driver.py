"""Calls the student's functions and turns what they return into plain data."""

import logic

from grader import WrongAnswer

COLLECTIONS = (list, tuple, set, frozenset, type({}.keys()))


def evaluate(student, case):
    return [bool(student.evaluate(built(case["sentence"]), model)) for model in case["models"]]


def tt_entails(student, case):
    return [bool(student.tt_entails(built(case["kb"]), built(query))) for query in case["queries"]]


def to_cnf(student, case):
    return sorted(set(written(student.to_cnf(built(case["sentence"])), "to_cnf")))


def dpll(student, clauses):
    model = student.dpll([frozenset(clause) for clause in clauses])
    if model is None:
        return None
    if not isinstance(model, dict):
        raise WrongAnswer(f"dpll must return a dict or None, not {type(model).__name__}.")
    if not all(type(name) is str and type(value) in (bool, int) for name, value in model.items()):
        raise WrongAnswer("A model must map the names of symbols to True or False.")
    return {name: bool(value) for name, value in model.items()}


def resolve(student, pairs):
    return [written(student.resolve(frozenset(a), frozenset(b)), "resolve") for a, b in pairs]


def refute(student, clauses):
    proof = student.refute([frozenset(clause) for clause in clauses])
    if isinstance(proof, (set, frozenset)):
        raise WrongAnswer("refute must return a list, since the order of a proof matters.")
    return None if proof is None else list(dict.fromkeys(written(proof, "refute")))


def knights_kb(student, case):
    statements = [logic.Statement(who, claim, tuple(of)) for who, claim, of in case["statements"]]
    kb = student.knights_kb(case["people"], statements)
    if not isinstance(kb, logic.Sentence):
        raise WrongAnswer(f"knights_kb must return one sentence, not {type(kb).__name__}.")
    return list(postfix(kb))


def built(data):
    if isinstance(data, str):
        return logic.Symbol(data)
    return getattr(logic, data[0])(*map(built, data[1:]))


def postfix(sentence):
    """Each symbol's name, and each connective with its number of operands, after them."""
    for operand in sentence.operands:
        yield from postfix(operand)
    if isinstance(sentence, logic.Symbol):
        yield sentence.name
    else:
        yield [type(sentence).__name__, len(sentence.operands)]


def written(clauses, name):
    if not isinstance(clauses, COLLECTIONS):
        raise WrongAnswer(f"{name} must return a list of clauses, not {type(clauses).__name__}.")
    for clause in clauses:
        if not isinstance(clause, COLLECTIONS) or not all(type(each) is str for each in clause):
            raise WrongAnswer(f'Each clause from {name} must be a frozenset such as {{"P", "-Q"}}.')
    return [tuple(sorted(set(clause))) for clause in clauses]

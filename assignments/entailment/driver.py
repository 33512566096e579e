"""Calls the student's functions, and notes which symbols they look clauses up by."""

from knowledge import _looked_up, parse_kb

from grader import WrongAnswer


def fc_entails(student, case):
    return ask(student.fc_entails, case)


def bc_entails(student, case):
    return ask(student.bc_entails, case)


def ask(function, case):
    if "earlier_facts" in case:
        function(parse_kb(case["clauses"], case["earlier_facts"]), case["query"])
    for symbols in _looked_up.values():
        symbols.clear()
    answer = function(parse_kb(case["clauses"], case["facts"]), case["query"])
    if type(answer) not in (bool, int) or answer not in (0, 1):
        what = "None" if answer is None else f"a value of type {type(answer).__name__}"
        raise WrongAnswer(f"It returned {what}. Return True or False.")
    return {"answer": bool(answer)} | {side: list(keys) for side, keys in _looked_up.items()}

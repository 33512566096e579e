"""Judges answers and look-ups by the rules in the assignment's text.

A message states only what the run showed, and puts a cause as a question. `judge_proofs.py`
describes the cases' tables, and `judge_answers.py` words what went wrong with an answer.
"""

from judge_answers import wrong_answer
from judge_proofs import (
    CALLS,
    OTHER_SIDE,
    backward_departure,
    established,
    forward_departure,
    proved,
)

from grader import WrongAnswer, WrongMethod


def fc_entails(case, output):
    looked_up, query = output["premise"], case.input["query"]
    check_answer(case, output, "premise")
    if (symbol := forward_departure(case, looked_up)) is not None:
        why = "which cannot be derived"
        if symbol in case.table["proofs"]:
            why = "which the clauses that it had looked up so far do not derive"
        raise WrongMethod(
            f"It looked up the clauses with premise {symbol}, {why}. "
            "Forward chaining may work only from symbols that it has established.",
            sign="not established",
        )
    wanted = [query] if output["answer"] else case.table["subgoals"]
    known = established(case, looked_up)
    for symbol in wanted:
        if symbol in case.table["proofs"] and symbol not in known:
            use = "" if symbol == query else ", which is entailed and might have helped"
            raise too_few_look_ups(output, "premise", f"do not derive {symbol}{use}")


def bc_entails(case, output):
    looked_up, query = output["conclusion"], case.input["query"]
    check_answer(case, output, "conclusion")
    if (symbol := backward_departure(case, looked_up)) is not None:
        raise WrongMethod(
            f"It looked up the clauses concluding {symbol}, which is neither the query nor a "
            "premise of a clause that it had looked up. Only subgoals may be followed.",
            sign="not a subgoal",
        )
    if output["answer"]:
        if query not in proved(case, looked_up):
            raise too_few_look_ups(output, "conclusion", f"do not prove {query}")
    elif not any(set(symbols) <= set(looked_up) for symbols in case.table["dead_ends"]):
        raise too_few_look_ups(output, "conclusion", f"leave a way of proving {query} untried")


def check_answer(case, output, side):
    """`side` is the kind of look-up that this function should make."""
    query, answer = case.input["query"], output["answer"]
    if answer is (query in case.table["proofs"]):
        return
    fault = wrong_answer(case, output, side)
    if answer is None:
        raise WrongAnswer(f"It was stopped. {fault.why}", sign=fault.sign)
    truth = "does not follow" if answer else "is entailed"
    message = f"It returned {answer}, but {query} {truth}. {fault.why}"
    raise WrongAnswer(message, sign=(answer, fault.sign))


def too_few_look_ups(output, side, gap):
    """The failure of a right answer that the look-ups do not justify. `gap` says what they lack."""
    own, other = CALLS[side], CALLS[OTHER_SIDE[side]]
    if output[side]:
        message = f"The answer is right, but the clauses that it looked up {gap}."
        return WrongMethod(message, sign="too few")
    if output[OTHER_SIDE[side]]:
        return WrongMethod(
            f"The answer is right, but in this case it called only {other}, which is for the other "
            f"direction. This function must find its clauses with {own}(symbol).",
            sign="other direction",
        )
    return WrongMethod(
        f"The answer is right, but it never called {own}(symbol) in this case. "
        "Those calls are what shows your method.",
        sign="no look-ups",
    )

"""Judges look-ups by the properties in the assignment's text.

A case's table has the `clauses` as (number, premises, conclusion), and the query's `subgoals`.
`proofs` gives each entailed symbol's minimal sets of clause numbers. `dead_ends` are the minimal
sets of symbols whose clauses, taken together, show that the query has no proof.
"""

from grader import WrongAnswer, WrongMethod

CALLS = {"premise": "kb.clauses_with_premise", "conclusion": "kb.clauses_concluding"}


def fc_entails(case, output):
    looked_up, query = output["premise"], case.input["query"]
    check_answer(case, output, chained=bool(set(looked_up) - set(case.input["facts"])))
    if (symbol := forward_departure(case, looked_up)) is not None:
        why = "had not been derived yet" if symbol in case.table["proofs"] else "cannot be derived"
        raise WrongMethod(
            f"It looked up the clauses with premise {symbol}, which {why}. "
            "Forward chaining works only from symbols that it has established.",
            sign="not established",
        )
    wanted = [query] if output["answer"] else case.table["subgoals"]
    known = established(case, looked_up)
    if missing := [s for s in wanted if s in case.table["proofs"] and s not in known]:
        check_used(output, "premise", "conclusion")
        gap = f"do not derive {missing[0]}" + ", which might have helped" * (missing[0] != query)
        raise WrongMethod(
            f"The answer is right, but the clauses that it looked up {gap}.", sign="too few"
        )


def bc_entails(case, output):
    looked_up, query = output["conclusion"], case.input["query"]
    check_answer(case, output, chained=bool(set(looked_up) - {query}))
    if (symbol := backward_departure(case, looked_up)) is not None:
        raise WrongMethod(
            f"It looked up the clauses concluding {symbol}, which is neither the query nor a "
            "premise of a clause that it had found. Backward chaining follows only subgoals.",
            sign="not a subgoal",
        )
    if output["answer"]:
        justified, claim = query in proved(case, looked_up), f"do not prove {query}"
    else:
        justified = any(set(symbols) <= set(looked_up) for symbols in case.table["dead_ends"])
        claim = f"leave a way of proving {query} untried"
    if not justified:
        check_used(output, "conclusion", "premise")
        raise WrongMethod(
            f"The answer is right, but the clauses that it looked up {claim}.", sign="too few"
        )


def check_answer(case, output, chained):
    """`chained` says whether it looked up anything beyond its starting symbols."""
    query, proofs = case.input["query"], case.table["proofs"]
    if output["answer"] is (query in proofs):
        return
    if query not in proofs:
        message = f"It returned True, but {query} does not follow from these facts."
        if "earlier_facts" in case.input:
            message += " It did follow in the call before, which must leave nothing behind."
        raise WrongAnswer(message, sign=True)
    numbers = ", ".join(map(str, proof := proofs[query][0]))
    why = f"follows by clause{'s' * (len(proof) > 1)} {numbers}" if proof else "is a fact"
    raise WrongAnswer(f"It returned False, but {query} {why}.", sign=(False, chained or not proof))


def check_used(output, own, other):
    if output[own]:
        return
    if output[other]:
        raise WrongMethod(
            f"The answer is right, but it chained in the other direction, with {CALLS[other]}. "
            f"This function must find its clauses with {CALLS[own]}(symbol).",
            sign="other direction",
        )
    raise WrongMethod(
        f"The answer is right, but it never called {CALLS[own]}(symbol). Find clauses with "
        "that, in place of a loop over kb.clauses: the calls are what shows your method.",
        sign="no look-ups",
    )


def forward_departure(case, looked_up):
    """The first symbol that was looked up before it was established.

    The query is excused: asking whether it appears anywhere is no step of the chaining.
    """
    early = (s for n, s in enumerate(looked_up) if s not in established(case, looked_up[:n]))
    return next((symbol for symbol in early if symbol != case.input["query"]), None)


def backward_departure(case, looked_up):
    """The first symbol that was looked up without being a subgoal."""
    goals = {case.input["query"]}
    for symbol in looked_up:
        if symbol not in goals:
            return symbol
        goals.update(*(premises for _, premises, head in case.table["clauses"] if head == symbol))
    return None


def established(case, looked_up):
    """What the clauses found by premise derive. One that needs only facts counts as found."""
    facts, symbols = set(case.input["facts"]), set(looked_up)
    clauses = case.table["clauses"]
    return following(case, {n for n, body, _ in clauses if symbols & {*body} or facts >= {*body}})


def proved(case, looked_up):
    """What the clauses found by conclusion derive."""
    return following(case, {n for n, _, head in case.table["clauses"] if head in looked_up})


def following(case, numbers):
    proofs = case.table["proofs"]
    return {symbol for symbol in proofs if any(numbers.issuperset(p) for p in proofs[symbol])}

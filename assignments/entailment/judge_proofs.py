"""Reads a case's table, and works out what a run's look-ups justify.

The table has the `clauses` as (number, premises, conclusion), and the query's `subgoals`.
`proofs` gives each entailed symbol's minimal sets of clause numbers. `dead_ends` are the minimal
sets of symbols whose clauses, taken together, show that the query has no proof. `cyclic` symbols
are among their own subgoals.
"""

CALLS = {"premise": "kb.clauses_with_premise", "conclusion": "kb.clauses_concluding"}
OTHER_SIDE = {"premise": "conclusion", "conclusion": "premise"}


def forward_departure(case, looked_up):
    """The first symbol that was looked up before it was established, or None.

    The query is excused: asking whether it appears anywhere is no step of the chaining.
    """
    for position, symbol in enumerate(looked_up):
        if symbol == case.input["query"] or symbol in case.input["facts"]:
            continue
        if symbol not in established(case, looked_up[:position]):
            return symbol
    return None


def backward_departure(case, looked_up):
    """The first symbol that was looked up without being a subgoal, or None."""
    goals = {case.input["query"]}
    for symbol in looked_up:
        if symbol not in goals:
            return symbol
        for _, premises, _ in concluding(case, symbol):
            goals.update(premises)
    return None


def established(case, looked_up):
    """What the clauses found by premise derive. One that needs only facts counts as found."""
    facts, symbols = set(case.input["facts"]), set(looked_up)
    found = set()
    for number, premises, _ in case.table["clauses"]:
        if facts.issuperset(premises) or not symbols.isdisjoint(premises):
            found.add(number)
    return following(case, found)


def proved(case, looked_up):
    """What the clauses found by conclusion derive."""
    found = {number for number, _, head in case.table["clauses"] if head in looked_up}
    return following(case, found)


def following(case, numbers):
    """The symbols that follow from the facts by the clauses with these numbers."""
    proofs = case.table["proofs"]
    return {symbol for symbol in proofs if any(map(numbers.issuperset, proofs[symbol]))}


def proof_steps(case, symbol):
    """The clauses of a shortest proof, each after those that prove its premises."""
    shortest = case.table["proofs"][symbol][0]
    waiting = [clause for clause in case.table["clauses"] if clause[0] in shortest]
    steps = []
    while waiting:
        heads = {head for _, _, head in waiting}
        steps.append(next(clause for clause in waiting if heads.isdisjoint(clause[1])))
        waiting.remove(steps[-1])
    return steps


def concluding(case, symbol):
    return [clause for clause in case.table["clauses"] if clause[2] == symbol]

"""Judges answers and look-ups by the rules in the assignment's text, and names the one broken.

A case's table has the `clauses` as (number, premises, conclusion), and the query's `subgoals`.
`proofs` gives each entailed symbol's minimal sets of clause numbers. `dead_ends` are the minimal
sets of symbols whose clauses, taken together, show that the query has no proof. `cyclic` symbols
are among their own subgoals.
"""

from collections import Counter

from grader import WrongAnswer, WrongMethod

CALLS = {"premise": "kb.clauses_with_premise", "conclusion": "kb.clauses_concluding"}
OTHER_SIDE = {"premise": "conclusion", "conclusion": "premise"}
ALL_PREMISES = "A clause gives its conclusion only when every one of its premises holds."
FIRING = (
    "Any clause fires once all its premises have been taken, be they facts or derived, and however "
    "long ago. Its conclusion then joins the agenda."
)
FACTS_HOLD = "A fact is proved at once, even if it is also the conclusion of a clause that fails."
ON_CYCLES = {
    "premise": "Each symbol is taken once, however often it is derived.",
    "conclusion": "A goal that is already on the path from the query fails at once.",
}
# Which of two such rules a mistake breaks first depends on how the code is written.
ALIKE = {
    "one is enough": "later clause",
    "no retry": "shared",
    "premise skipped": "dead end",
    "pooled": "premise missing",
    "unfounded": "premise missing",
}


def fc_entails(case, output):
    looked_up, query = output["premise"], case.input["query"]
    check_answer(case, output, "premise")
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
        gap = f"do not derive {missing[0]}"
        if missing[0] != query:
            gap += ", which might have helped"
        raise WrongMethod(
            f"The answer is right, but the clauses that it looked up {gap}.", sign="too few"
        )


def bc_entails(case, output):
    looked_up, query = output["conclusion"], case.input["query"]
    check_answer(case, output, "conclusion")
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


def check_answer(case, output, side):
    """`side` is the kind of look-up that this function should make."""
    query, proofs = case.input["query"], case.table["proofs"]
    if output["answer"] is (query in proofs):
        return
    _, sign, why = wrong_answer(case, output, side)
    if output["answer"] is None:
        raise WrongAnswer(f"It never finished. {why}", sign=sign)
    truth = "does not follow" if output["answer"] else "is entailed"
    message = f"It returned {output['answer']}, but {query} {truth}. {why}"
    raise WrongAnswer(message.strip(), sign=(output["answer"], ALIKE.get(sign, sign)))


def wrong_answer(case, output, side):
    """The symbol at which a run goes wrong, a sign for the rule broken there, and that rule."""
    query, looked_up = case.input["query"], output[side]
    if output["answer"] is None:
        symbol, count = output["repeated"]
        return symbol, "endless", f"It looked {symbol} up {count:,} times. {ON_CYCLES[side]}"
    if query in case.input["facts"]:
        return query, "fact", "It is one of the facts, and a fact needs no clause."
    if "earlier" in output and output["earlier"] is case.table["earlier_answer"]:
        return query, "earlier", "The call before was right, but one call must not affect the next."
    if not output["answer"]:
        numbers = ", ".join(map(str, case.table["proofs"][query][0]))
        if not looked_up and output[OTHER_SIDE[side]]:
            return query, "other direction", f"It follows by clauses {numbers}."
        if not looked_up:  # so there is no telling which step it missed
            why = f"It follows by clauses {numbers}. Your code never called {CALLS[side]}(symbol)."
            return query, "no look-ups", why
        return missed_forward(case, output) if side == "premise" else missed_backward(case, output)
    if not concluding(case, query):
        return query, "no clause", "No clause concludes it, and it is not a fact."
    if not looked_up:
        return query, "no look-ups", f"{blocked(case, concluding(case, query)[0])}. {ALL_PREMISES}"
    return unsound_forward(case, output) if side == "premise" else unsound_backward(case, output)


def missed_forward(case, output):
    """The first step of the proof that forward chaining did not take."""
    looked_up, query = output["premise"], case.input["query"]
    if query in looked_up and query in established(case, looked_up):
        why = f"It derived {query}, and looked it up. A derived query is entailed."
        return query, "stopped", why
    steps = proof_steps(case, query)
    for number, premises, head in steps:
        for premise in premises:
            if premise not in looked_up:
                rule = "Every fact starts on the agenda, and counts as done only once it is taken."
                why = f"It never looked up the fact {premise}, which clause {number} needs. {rule}"
                return premise, "fact skipped", why
        if head in looked_up and head != case.input["query"]:
            continue
        why = f"It looked up each premise of clause {number}, but did not go on to {head}."
        users = [[n for n, body, _ in case.table["clauses"] if p in body] for p in premises]
        sign = "stopped"
        if not set(looked_up) - set(case.input["facts"]):
            sign = "nothing derived"
        elif any(numbers[0] != number for numbers in users):
            sign = "later clause"
        return head, sign, f"{why} {FIRING}"
    raise AssertionError("a proof ends with the query")


def unsound_forward(case, output):
    """The first symbol that forward chaining took for derived, and the clause that lacks it."""
    looked_up, query = output["premise"], case.input["query"]
    false = [s for s in looked_up if s not in case.table["proofs"] and s != query]
    symbol = next((s for s in false if concluding(case, s)), query)
    begun = [clause for clause in concluding(case, symbol) if set(clause[1]) & set(looked_up)]
    if not begun:
        return symbol, "unfounded", f"{blocked(case, concluding(case, symbol)[0])}. {ALL_PREMISES}"
    why = f"It took {symbol} for derived. {blocked(case, begun[0])}."
    twice = [premise for premise in begun[0][1] if premise in output.get("twice", ())]
    for premise in twice:
        if case.input["facts"].count(premise) + len(concluding(case, premise)) > 1:
            rule = f"{premise} turns up twice, and was taken twice, but it counts as one premise."
            return symbol, "premise missing", f"{why} {rule}"
    if len(begun) > 1:
        return symbol, "pooled", f"{why} One clause needs all its own premises, not another's."
    return symbol, "premise missing", f"{why} {ALL_PREMISES}"


def missed_backward(case, output):
    """The step of the proof, nearest the query, that backward chaining did not take."""
    looked_up, facts = output["conclusion"], case.input["facts"]
    steps = proof_steps(case, case.input["query"])[::-1]
    for number, premises, head in steps:
        for premise in premises:
            if premise in facts and premise in looked_up and concluding(case, premise):
                why = f"Clause {number} needs {premise}, which is a fact."
                return premise, "fact with clauses", f"{why} {FACTS_HOLD}"
        others = [n for n, _, _ in concluding(case, head) if n < number]
        untried = [p for p in premises if p not in facts and p not in looked_up]
        if untried and others:
            why = (
                f"It never tried to prove {untried[0]}, for clause {number}. If clause {others[0]}"
            )
            return untried[0], "later clause", f"{why} does not prove {head}, the next one may."
        if untried:
            rule = "Each premise that is not a fact is a subgoal, proved just as the query is."
            why = f"It never tried to prove {untried[0]}, a premise of clause {number}. {rule}"
            return untried[0], "subgoal skipped", why
    uses = Counter(premise for _, premises, _ in steps for premise in premises)
    for _, _, head in steps:
        if head in case.table["cyclic"] and uses[head] and head not in output.get("twice", ()):
            rule = "An attempt that meets a cycle fails for now, not for good: try that goal again."
            return head, "no retry", f"{head} lies on a cycle, but does have a proof. {rule}"
    for symbol, count in uses.items():
        if count > 1 and symbol not in facts:
            rule = "A goal fails as a cycle only while it is on the current path from the query."
            return symbol, "shared", f"The proof needs {symbol} twice, and may use it twice. {rule}"
    for number, _, head in steps:
        if len(concluding(case, head)) > 1:
            rule = "One clause is enough, whatever becomes of the others."
            return head, "one is enough", f"Clause {number} proves {head}. {rule}"
    number, premises, head = steps[-1]
    rule = "A fact is proved at once, and a goal is when each premise of one of its clauses is."
    return head, "step", f"Clause {number} proves {head} from {' and '.join(premises)}. {rule}"


def unsound_backward(case, output):
    """Follow failing premises down from the query, to the reason why they fail."""
    path = [case.input["query"]]
    while True:
        clause = concluding(case, path[-1])[0]
        failing = [premise for premise in clause[1] if premise not in case.table["proofs"]]
        premise = next((p for p in failing if p in output["conclusion"]), failing[0])
        if premise in path:
            cycle = ", which needs ".join([*path[path.index(premise) + 1 :], premise])
            rule = "A goal that is met again on its own path fails: a cycle proves nothing."
            return premise, "cycle", f"{premise} needs {cycle}. {rule}"
        if premise not in output["conclusion"]:
            why = f"It never tried to prove {premise}, which clause {clause[0]} needs."
            return premise, "premise skipped", f"{why} {ALL_PREMISES}"
        if not concluding(case, premise):
            why = f"Clause {clause[0]} needs {premise}, which is no fact and has no clause"
            return premise, "dead end", f"{why}, so it fails. {ALL_PREMISES}"
        path.append(premise)


def proof_steps(case, symbol):
    """The clauses of a shortest proof, each after those that prove its premises."""
    proofs = case.table["proofs"]
    waiting = [clause for clause in case.table["clauses"] if clause[0] in proofs[symbol][0]]
    steps = []
    while waiting:
        heads = {head for _, _, head in waiting}
        steps.append(next(clause for clause in waiting if heads.isdisjoint(clause[1])))
        waiting.remove(steps[-1])
    return steps


def concluding(case, symbol):
    return [clause for clause in case.table["clauses"] if clause[2] == symbol]


def blocked(case, clause):
    missing = next(premise for premise in clause[1] if premise not in case.table["proofs"])
    return f"Clause {clause[0]} needs {missing}, which cannot be derived"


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
        f"The answer is right, but it never called {CALLS[own]}(symbol) in this case. "
        "Those calls are what shows your method.",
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

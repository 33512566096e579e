"""Puts a wrong answer into words: a step of the proof, or of its failure, that is worth checking.

A run shows only which symbols were looked up, and not what the code believed about them. Rules that
one mistake may break in either order share a sign.
"""

from collections import Counter, namedtuple

from judge_proofs import CALLS, OTHER_SIDE, concluding, established, proof_steps

ALL_PREMISES = "A clause may give its conclusion only when every one of its own premises holds."
FIRING = (
    "A clause must fire once all its premises have been taken, be they facts or derived. Its "
    "conclusion is then known, and must join the agenda."
)
ON_CYCLES = {
    "premise": "Each symbol must be taken only once, however often it is derived.",
    "conclusion": "A goal that is already on the path from the query must fail at once.",
}
Fault = namedtuple("Fault", "symbol sign why")  # a picture marks the symbol


def wrong_answer(case, output, side):
    query, looked_up = case.input["query"], output[side]
    if output["answer"] is None:
        symbol, count = output["repeated"]
        why = f"It had looked {symbol} up {count:,} times. {ON_CYCLES[side]}"
        return Fault(symbol, "endless", why)
    if query in case.input["facts"]:
        return Fault(query, "fact", "It is one of the facts, and a fact needs no clause.")
    if "earlier" in output and output["earlier"] is case.table["earlier_answer"]:
        why = "This is the second of two calls. If it is right alone, the first has affected it."
        return Fault(query, "earlier", why)
    if output["answer"]:
        clauses = concluding(case, query)
        if not clauses:
            return Fault(query, "no clause", "No clause concludes it, and it is not a fact.")
        if not looked_up:
            return Fault(query, "no look-ups", f"{blocked(case, clauses[0])} {ALL_PREMISES}")
        return (unsound_forward if side == "premise" else unsound_backward)(case, output)
    numbers = [str(number) for number, _, _ in proof_steps(case, query)]
    proof = f"It follows by clause{'s' if numbers[1:] else ''} {', '.join(numbers)}."
    if not looked_up:  # so there is no telling which step it missed
        sign = "other direction" if output[OTHER_SIDE[side]] else "no look-ups"
        return Fault(query, sign, f"{proof} In this case your code never called {CALLS[side]}.")
    fault = (missed_forward if side == "premise" else missed_backward)(case, output)
    return fault._replace(why=f"{proof} {fault.why}")


def missed_forward(case, output):
    """The first step of the proof that the look-ups do not show."""
    looked_up, query = output["premise"], case.input["query"]
    if query in looked_up and query in established(case, looked_up):
        why = f"Your look-ups derive {query}. Is the query recognised when it is derived?"
        return Fault(query, "stopped", why)
    for number, premises, head in proof_steps(case, query):
        for premise in premises:
            if premise not in looked_up:
                why = f"Your code never looked up the fact {premise}, which clause {number} needs."
                question = "Is every fact taken from the agenda, and does the loop go on after it?"
                return Fault(premise, "fact skipped", f"{why} {question}")
        if head == query or head not in looked_up:
            why = f"Your code looked up each premise of clause {number}"
            why += (
                f", which concludes {head}."
                if head == query
                else f", but not its conclusion {head}."
            )
            return Fault(head, unfired_sign(case, looked_up, number, premises), f"{why} {FIRING}")
    raise AssertionError("a proof ends with the query")


def unfired_sign(case, looked_up, number, premises):
    """Whether nothing fired, or a clause that is not the first to use one of its premises."""
    if set(looked_up) <= set(case.input["facts"]):
        return "nothing derived"
    for other, body, _ in case.table["clauses"]:
        if other < number and not set(body).isdisjoint(premises):
            return "later clause"
    return "stopped"


def unsound_forward(case, output):
    """The first conclusion that was looked up and does not follow, or else the query."""
    looked_up, query = output["premise"], case.input["query"]
    false = [s for s in looked_up if s not in case.table["proofs"] and s != query]
    symbol = next((s for s in false if concluding(case, s)), query)
    entailed = case.table["proofs"].keys()
    nearest = max(concluding(case, symbol), key=lambda clause: len(entailed & clause[1]))
    why = f"{blocked(case, nearest)} {ALL_PREMISES}"
    if symbol != query:
        why = f"Your code looked up {symbol}, which does not follow either. {why}"
    for premise in nearest[1]:
        sources = case.input["facts"].count(premise) + len(concluding(case, premise))
        if sources > 1 and premise in output.get("twice", ()):
            why += f" Your code looked {premise} up more than once: does it count only once?"
            break
    return Fault(symbol, "premise missing", why)


def missed_backward(case, output):
    """The step of the proof, nearest the query, that the look-ups do not show."""
    looked_up, facts = output["conclusion"], case.input["facts"]
    steps = proof_steps(case, case.input["query"])[::-1]
    for number, premises, head in steps:
        for premise in premises:
            if premise in facts and premise in looked_up and concluding(case, premise):
                why = (
                    f"Clause {number} needs the fact {premise}, whose clauses your code looked up."
                )
                rule = "A fact holds even if every clause that concludes it fails."
                return Fault(premise, "fact with clauses", f"{why} {rule}")
        untried = [p for p in premises if p not in facts and p not in looked_up]
        if not untried:
            continue
        why = f"Your code never looked up {untried[0]}, a premise of clause {number}."
        if concluding(case, head)[0][0] < number:
            rule = f"That is not the first clause for {head}, and any one of them may prove it."
            return Fault(untried[0], "later clause", f"{why} {rule}")
        rule = "A fact holds at once. Any other premise is a subgoal, proved just as the query is."
        return Fault(untried[0], "subgoal skipped", f"{why} {rule}")
    fault = hardest_step(case, output, steps)
    unknown = "Your code looked up every subgoal of that proof, so the run does not show which step"
    return fault._replace(why=f"{unknown} it missed. Check each one. {fault.why}")


def hardest_step(case, output, steps):
    """What is most often got wrong in a proof whose clauses were all looked up."""
    uses = Counter(premise for _, premises, _ in steps for premise in premises)
    for _, _, head in steps:
        if head in case.table["cyclic"] and uses[head] and head not in output.get("twice", ()):
            ask = "If an attempt at it meets the cycle, can your code still prove it later?"
            return Fault(head, "shared", f"{head} lies on a cycle, but does have a proof. {ask}")
    for symbol, count in uses.items():
        if count > 1 and symbol not in case.input["facts"]:
            ask = "Does it count as proved for every clause that needs it?"
            return Fault(symbol, "shared", f"The proof needs {symbol} more than once. {ask}")
    for number, _, head in steps:
        if len(concluding(case, head)) > 1:
            rule = "One clause is enough, whatever becomes of the others."
            return Fault(head, "later clause", f"Clause {number} proves {head}. {rule}")
    number, premises, head = steps[-1]
    step = f"Clause {number} proves {head} from {' and '.join(premises)}."
    rule = "A fact is proved at once, and a goal is when each premise of one of its clauses is."
    return Fault(head, "step", f"{step} {rule}")


def unsound_backward(case, output):
    """Follow failing premises down from the query, to the reason why they fail."""
    looked_up, path = output["conclusion"], [case.input["query"]]
    while True:
        number, premises, _ = concluding(case, path[-1])[0]
        failing = [premise for premise in premises if premise not in case.table["proofs"]]
        premise = next((each for each in failing if each in looked_up), failing[0])
        if premise in path:
            cycle = ", which needs ".join([*path[path.index(premise) + 1 :], premise])
            rule = "A goal that is met again on its own path must fail: a cycle proves nothing."
            return Fault(premise, "cycle", f"{premise} needs {cycle}. {rule}")
        if premise not in looked_up:
            why = f"Clause {number} needs {premise}, which does not follow and was not looked up."
            return Fault(premise, "dead end", f"{why} {ALL_PREMISES}")
        if not concluding(case, premise):
            why = f"Clause {number} needs {premise}, which is no fact and has no clause."
            return Fault(premise, "dead end", f"{why} {ALL_PREMISES}")
        path.append(premise)


def blocked(case, clause):
    number, premises, head = clause
    missing = next(premise for premise in premises if premise not in case.table["proofs"])
    return f"For {head}, clause {number} needs {missing}, which cannot be derived."

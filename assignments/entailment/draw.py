"""Draws the AND-OR graph, with what can be derived and a symbol to check."""

from judge_answers import wrong_answer
from judge_proofs import backward_departure, established, forward_departure

from grader import Edge, Picture, Vertex

MAX_VERTICES = 40


def fc_entails(case, output):
    looked_up = output["premise"] if output else []
    proofs = case.table["proofs"]
    if is_wrong(case, output):
        return wrong_answer_graph(case, output, "premise")
    if (symbol := forward_departure(case, looked_up)) is not None:
        return and_or_graph(case, looked_up, symbol, "not established")
    # Where forward chaining stopped short: a symbol that was in hand, but never followed up.
    wanted = [case.input["query"]] if case.input["query"] in proofs else case.table["subgoals"]
    known = established(case, looked_up)
    needed = {number for s in wanted if s in proofs and s not in known for number in proofs[s][0]}
    unused = (s for n, body, _ in case.table["clauses"] if n in needed for s in body if s in known)
    return marked_graph(case, output, looked_up, sorted(unused, key=lambda s: len(proofs[s][0])))


def bc_entails(case, output):
    looked_up = output["conclusion"] if output else []
    query, table = case.input["query"], case.table
    if is_wrong(case, output):
        return wrong_answer_graph(case, output, "conclusion")
    if (symbol := backward_departure(case, looked_up)) is not None:
        return and_or_graph(case, looked_up, symbol, "not a subgoal")
    if query in table["proofs"]:
        ways = [{h for n, _, h in table["clauses"] if n in p} for p in table["proofs"][query]]
    else:
        ways = list(map(set, table["dead_ends"]))
    nearest = min(ways, key=lambda symbols: len(symbols.difference(looked_up)))
    return marked_graph(case, output, looked_up, (s for s in table["subgoals"] if s in nearest))


def is_wrong(case, output):
    return output is not None and output["answer"] != (case.input["query"] in case.table["proofs"])


def wrong_answer_graph(case, output, side):
    symbol = wrong_answer(case, output, side).symbol
    return and_or_graph(case, output[side], symbol, "check here")


def marked_graph(case, output, looked_up, needed):
    """Marks the first needed symbol that was not looked up."""
    skipped = [symbol for symbol in needed if symbol not in looked_up]
    if output is None or not skipped:
        return and_or_graph(case, looked_up, None, "")
    return and_or_graph(case, looked_up, skipped[0], "never looked up")


def and_or_graph(case, looked_up, marked, remark):
    query, facts = case.input["query"], case.input["facts"]
    clauses, proofs = case.table["clauses"], case.table["proofs"]
    symbols = dict.fromkeys([query, *(s for _, body, h in clauses for s in (h, *body)), *facts])
    symbols |= dict.fromkeys([marked] if marked else [])
    proof = proofs.get(query, [[]])[0]

    vertices, edges = [], []
    for symbol in symbols:
        notes = ["fact" if symbol in facts else "follows" if symbol in proofs else "no proof"]
        notes += [f"look-up {looked_up.index(symbol) + 1}"] if symbol in looked_up else []
        notes += [remark] * (symbol == marked)
        style = "bad" if symbol == marked else "plain" if symbol in proofs else "faded"
        label = symbol + " (query)" * (symbol == query)
        vertices.append(Vertex(symbol, label, "\n".join(notes), style))
    for number, premises, conclusion in clauses:
        fires = all(premise in proofs for premise in premises)
        style = "good" if number in proof else "plain" if fires else "faded"
        if len(premises) == 1:
            edges.append(Edge(premises[0], conclusion, str(number), style))
        else:
            gate = f"clause {number}"
            vertices.append(Vertex(gate, "AND", gate, "plain" if fires else "faded"))
            edges += [Edge(premise, gate, "", style) for premise in premises]
            edges.append(Edge(gate, conclusion, "", style))
    caption = (
        "Arrows run from premises to conclusions, and any one arrow into a symbol is enough. "
        + "The thick ones prove the query. " * bool(proof)
        + "Symbols are numbered in the order that you looked them up." * bool(looked_up)
    )
    return Picture(caption.strip(), vertices, edges) if len(vertices) <= MAX_VERTICES else None

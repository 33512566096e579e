"""Draws terms and sentences as trees, matches as a table, and a derivation as a graph."""

from itertools import zip_longest

import fol
import judge

from grader import Edge, Picture, Vertex, WrongAnswer

MAX_VERTICES = 40
MAX_MATCHES = 10


def is_true(case, output):
    """The first part that is wrong, or else the whole, with the values of what is inside it."""
    wrong = judge.wrong_answers(case, output or case.expected)
    text, scope = wrong[0][:2] if wrong else case.input["questions"][-1]
    notes, styles = {}, {}
    answers = zip(case.input["questions"], case.expected, output or case.expected, strict=True)
    for (part, its_scope), right, said in answers:
        if its_scope.items() <= scope.items():
            notes[part] = str(right) if right == said else f"{right}\nyours {said}"
            styles[part] = "plain" if right == said else "bad"
    vertices, edges = [], []

    def add(node, id, rebound=False):
        label, inside = opened(node)
        key = None if rebound else repr(node)
        vertices.append(Vertex(id, label, notes.get(key, ""), styles.get(key, "plain")))
        for n, child in enumerate(inside):
            edges.append(Edge(id, f"{id}.{n}"))
            add(child, f"{id}.{n}", rebound or isinstance(node, (fol.ForAll, fol.Exists)))

    add(fol.parse(text), "root")
    return Picture(f"{judge.where(scope)}{text} has these parts and values.", vertices, edges)


def substitute(case, output):
    caption = "The right term, and yours. A part is marked where they first differ."
    if output is None:
        caption = "The term as given, and the right result."
        return compared(caption, {"given": case.input["term"], "right": case.expected}, False)
    return compared(caption, {"right": case.expected, "yours": output})


def unify(case, output):
    terms = dict(zip(("first", "second"), map(judge.marked, case.input), strict=True))
    if output is None or judge.circular(output):
        return compared("The two terms, as given.", terms, False)
    try:
        terms = {title: judge.applied(output, term) for title, term in terms.items()}
    except WrongAnswer:
        return None
    return compared("The two terms after your substitution, with any differences marked.", terms)


def match_premises(case, output):
    premises, rows = list(map(judge.marked, case.input["premises"])), {}
    for source, matches in (("right", case.expected), ("yours", output or [])):
        for match in matches:
            try:
                if not judge.circular(match):
                    row = tuple(judge.applied(match, premise) for premise in premises)
                    rows.setdefault(row, set()).add(source)
            except WrongAnswer:
                return None
    vertices = [Vertex(f"top {n}", judge.show(p), at=(n, 0)) for n, p in enumerate(premises)]
    for line, row in enumerate(sorted(rows, key=lambda row: len(rows[row]))[:MAX_MATCHES], 1):
        for n, instance in enumerate(row):
            note, style = "", "good"
            if instance not in case.input["facts"]:
                note, style = "not a fact", "bad"
            elif output is not None and "yours" not in rows[row]:
                note, style = "missed", "bad"
            vertices.append(Vertex(f"{line} {n}", judge.show(instance), note, style, (n, line)))
    return Picture("The premises, and below them matches that are right or yours.", vertices)


def forward_chain(case, output):
    reasons = {fact: (rule, premises) for fact, rule, premises in case.table}
    missed = [fact for fact in reasons if output is not None and fact not in output]
    if not reasons or set(output or []) - set(case.expected):
        return None
    facts, edges = missed[:1] or [list(reasons)[-1]], []
    for fact in facts:  # the list grows as premises are found
        rule, premises = reasons.get(fact, (0, []))
        edges += [Edge(premise, fact, f"rule {rule + 1}") for premise in dict.fromkeys(premises)]
        facts += [premise for premise in dict.fromkeys(premises) if premise not in facts]
    vertices = []
    for fact in reversed(facts):
        note, style = ("missed", "bad") if fact in missed else ("", "plain")
        vertices.append(Vertex(fact, fact, note if fact in reasons else "given", style))
    return Picture(f"How {facts[0]} follows. Rules are numbered from 1.", vertices, edges)


def compared(caption, texts, mark=True):
    """Two terms side by side."""
    try:
        terms = [fol.parse(judge.show(text)) for text in texts.values()]
    except (ValueError, RecursionError):
        return None  # a student's own variable may have a name that does not parse
    vertices, edges = [], []

    def add(term, twin, id, note=""):
        label, inside = opened(term)
        alike = twin is not None and opened(twin)[0] == label
        style = "bad" if mark and twin is not None and not alike else "plain"
        vertices.append(Vertex(id, label, note, style))
        twins = opened(twin)[1] if alike else ()
        for n, (child, other) in enumerate(zip_longest(inside, twins[: len(inside)])):
            edges.append(Edge(id, f"{id}.{n}"))
            add(child, other, f"{id}.{n}")

    for title, term, twin in zip(texts, terms, terms[::-1], strict=True):
        add(term, twin, title, title)
    return Picture(caption, vertices, edges) if len(vertices) <= MAX_VERTICES else None


def opened(node):
    """A node's label, and the nodes directly inside it."""
    if isinstance(node, (fol.Var, fol.Apply)):
        return node.name, getattr(node, "args", ())
    if isinstance(node, fol.Not):
        return "not", (node.operand,)
    if isinstance(node, (fol.ForAll, fol.Exists)):
        return f"{type(node).__name__.lower()} {node.variable}", (node.body,)
    return node.word, (node.left, node.right)

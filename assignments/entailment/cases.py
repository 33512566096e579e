"""Chooses the cases. Every hidden group has both answers, and a proof of several steps."""

import shapes
import tables
from knowledge import parse_kb
from shapes import CORNERS, ENTAILED, NOT_ENTAILED, REPEATS

from grader import Case

MAX_LOOK_UPS = 3000  # by the slowest right backward chainer
MAX_JUSTIFICATIONS = 40  # of one symbol, to keep the judge's tables small

EXAMPLE = shapes.read(("P>Q LM>P BL>M AP>L AB>L", "AB"))
SYMPTOMS = [
    (["A", "B"], "S1"),
    (["A", "C", "D"], "S2"),
    (["C", "D"], "S3"),
    (["S1", "S3"], "D1"),
    (["S2", "S3"], "D2"),
]
# From plain to subtle, so that the first to fail has little in it but what the mistake needs.
SHOWN = (
    *("chain", "one-step", "missing-premise", "missing-first-premise", "query-is-a-fact"),
    *("unknown-query", "middle-clause", "many-uses", "shared-subgoal", "cycle", "no-facts"),
    *("premise-derived-twice", "repeated-fact", "split-premises", "derived-cycle"),
    *("first-clause", "second-attempt"),
)
SHAPES = ENTAILED | NOT_ENTAILED | CORNERS | REPEATS


def public(part, rng):
    for name in SHOWN:
        yield case(part, name, *shapes.read(SHAPES[name]), "Q")
    yield case(part, "five-clauses-yes", SYMPTOMS, ["A", "C", "D"], "D2")
    yield case(part, "five-clauses-no", SYMPTOMS, ["A", "C", "D"], "D1")
    yield case(part, "example", *EXAMPLE, "Q")
    yield asked_twice(part, *shapes.read(ENTAILED["chain"]), "Q")


def hidden(part, rng):
    for round_, extra in enumerate((2, 4, 7)):
        others = rng.sample(sorted(NOT_ENTAILED), len(NOT_ENTAILED))
        groups = [list(pair) for pair in zip(ENTAILED, others, strict=True)]
        for group, corner in zip(groups[round_:], CORNERS, strict=False):
            group.append(corner)
        if part == "fc_entails":  # only it has an agenda
            groups[list(ENTAILED).index("derived-twice")] += REPEATS
        made = [
            [case(part, name, *shapes.disguised(rng, SHAPES[name], extra)) for name in group]
            for group in groups
        ]
        for twice in (asked_twice, asked_again, asked_too_early):
            made[-1].append(twice(part, *shapes.disguised(rng, ENTAILED["chain"], extra)))
        yield from made
    for size in (9, 11, 13, 15):
        yield [tangled_case(part, rng, size, answer) for answer in (True, False)]


def examples(part, rng):
    for name in sorted(SHAPES, key=lambda name: len(SHAPES[name][0])):
        if name not in SHOWN:
            yield case(part, name, *shapes.read(SHAPES[name]), "Q")
    yield asked_again(part, *shapes.read(ENTAILED["chain"]), "Q")
    yield asked_too_early(part, *shapes.read(ENTAILED["chain"]), "Q")
    yield case(
        part, "asked-in-halves", [(["A", "B", "C"], "Q")], ["B"], "Q", earlier_facts=["A", "C"]
    )
    for size in (6, 7, 8, 9):
        yield from (tangled_case(part, rng, size, answer) for answer in (True, False))


def tangled_case(part, rng, size, answer):
    """Either answer takes some work, and no right method takes too much."""
    while True:
        clauses, facts, query = shapes.tangled(rng, size)
        kb = parse_kb(written(clauses), facts)
        if tables.slowest_search(kb, query) > MAX_LOOK_UPS:
            continue
        table = tables.table(kb, query)
        ways = table["proofs"].get(query, []) if answer else table["dead_ends"]
        most = max(map(len, [table["dead_ends"], *table["proofs"].values()]))
        if ways and len(ways[0]) >= (3 if answer else 2) and most <= MAX_JUSTIFICATIONS:
            return case(part, "tangled", clauses, facts, query)


def asked_twice(part, clauses, facts, query):
    """What the first call proved must not leak into the second, which has no facts."""
    return case(part, "asked-twice", clauses, [], query, earlier_facts=facts)


def asked_again(part, clauses, facts, query):
    """What the first call has been through must not be skipped by the second."""
    return case(part, "asked-again", clauses, facts, query, earlier_facts=facts)


def asked_too_early(part, clauses, facts, query):
    """What the first call could not prove, having no facts, must be tried again by the second."""
    return case(part, "asked-too-early", clauses, facts, query, earlier_facts=[])


def case(part, name, clauses, facts, query, **earlier):
    text = written(clauses)
    code = f'from chaining import *\nfrom knowledge import *\n\nclauses = """\n{text}\n"""'
    for each in (*earlier.values(), facts):
        code += f"\nprint({part}(parse_kb(clauses, {each}), {query!r}))"
    given = {"clauses": text, "facts": facts, "query": query, **earlier}
    table = tables.table(parse_kb(text, facts), query)
    for each in earlier.values():
        table["earlier_answer"] = query in tables.table(parse_kb(text, each), query)["proofs"]
    return Case(name, given, table, code)


def written(clauses):
    lines = (f"{n}: {' + '.join(body)} => {head}" for n, (body, head) in enumerate(clauses, 1))
    return "\n".join([f"Clauses   {len(clauses)}", *lines])

"""Small knowledge bases that each set one trap, and ways to disguise them.

A shape is its clauses, with `AB>C` for `A + B => C`, then its facts. The query is Q.
"""

ENTAILED = {
    "chain": ("A>P P>R R>Q", "A"),
    "first-clause": ("P>Q X>Q A>R R>P", "A"),
    "middle-clause": ("X>Q P>Q Y>Q A>R R>P", "A"),
    "shared-subgoal": ("PR>Q S>P S>R A>S", "A"),
    "second-attempt": ("PR>Q R>P S>P RB>P P>R A>S", "AB"),
    "derived-twice": ("A>S B>S S>P P>R RB>Q", "AB"),
    "cycle-with-a-way-in": ("R>Q P>R R>P S>P A>S", "A"),
    "after-a-failed-clause": ("SX>Q SP>Q A>S A>R R>P", "A"),
    "many-uses": ("A>T A>P A>U P>V P>R P>W RA>Q", "A"),
}
NOT_ENTAILED = {
    "missing-premise": ("A>P PXB>Q", "AB"),
    "missing-first-premise": ("A>P XPB>Q", "AB"),
    "cycle": ("P>Q RA>P P>R", "A"),
    "premise-derived-twice": ("A>S B>S SX>Q", "AB"),
    "repeated-fact": ("AX>P P>Q", "AA"),
    "split-premises": ("PX>Q YR>Q A>P B>R", "AB"),
    "derived-cycle": ("A>P P>R R>P RX>Q", "A"),
    "needs-itself": ("PQ>Q A>P", "A"),
    "reversed": ("Q>P A>P P>R XR>Q", "A"),
}
# These take little or no chaining, so each is marked together with a longer proof.
CORNERS = {
    "query-is-a-fact": ("A>P P>R", "AQ"),
    "one-step": ("A>P B>R AB>Q", "AB"),
    "no-facts": ("A>P P>Q Q>A", ""),
    "unknown-query": ("A>P PB>R", "AB"),
    "fact-with-a-clause": ("X>A Y>B AB>Q", "AB"),
}
# A symbol comes off the agenda a second time before the query is derived, be it a queue or a stack.
REPEATS = {
    "on-after-a-repeated-fact": ("AB>P P>R R>Q", "AABB"),
    "on-after-a-cycle": ("A>P P>A B>R R>B PR>S S>T T>Q", "AB"),
}

NAMES = [f"{letter}{digit}" for letter in "DEFGHKLMNPRSTUVW" for digit in range(1, 10)]


def read(shape):
    """A shape's clauses, as (premises, conclusion), and its facts."""
    clauses = [clause.split(">") for clause in shape[0].split()]
    return [(list(body), head) for body, head in clauses], list(shape[1])


def disguised(rng, shape, extra):
    """The same trap under other names, among `extra` clauses that do not change the answer."""
    clauses, facts = read(shape)
    symbols = sorted({*facts, *(s for body, head in clauses for s in (*body, head))} - {"Q"})
    for new in map(str, range(extra)):
        single = [fact for fact in facts if facts.count(fact) == 1 and fact != "Q"]
        if single and rng.random() < 0.3:  # a fact now has to be derived
            facts[facts.index(fact := rng.choice(single))] = new
            clause = [new], fact
        else:
            clause = rng.sample(symbols, rng.randint(1, 2)), new
        clauses.insert(rng.randint(0, len(clauses)), clause)
        symbols.append(new)
    name = dict(zip([*symbols, "Q"], rng.sample(NAMES, len(symbols) + 1), strict=True))
    renamed = [([name[s] for s in body], name[head]) for body, head in clauses]
    return renamed, [name[fact] for fact in facts], name["Q"]


def tangled(rng, size):
    """Random clauses, most of which lead away from the facts; the rest may close cycles."""
    symbols = rng.sample(NAMES, size)
    clauses = []
    for _ in range(size + size // 3):
        place = rng.randrange(3, size)
        pool = symbols[max(0, place - 4) : place] if rng.random() < 0.8 else symbols
        clauses.append((rng.sample(pool, rng.choice((1, 1, 2, 2, 3))), symbols[place]))
    return clauses, rng.sample(symbols[:4], 3), rng.choice(symbols[-3:])

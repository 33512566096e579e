from grader import Case


def case(part, number):
    argument = number if part == "double" else [number, 2, 3]
    return Case("number", [argument], code=f"print({part}({argument}))")


def public(part, rng):
    return [case(part, 2), case(part, 3)]


def hidden(part, rng):
    return [case(part, 7_000_000 + 1000 * n + rng.randrange(1000)) for n in range(4)]


def examples(part, rng):
    return [case(part, number) for number in (4, 40, 400)]

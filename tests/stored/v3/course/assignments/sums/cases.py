from grader import Case


def case(part, numbers):
    argument = numbers[0] if part == "double" else numbers
    return Case("numbers", [argument], code=f"print({part}({argument}))")


def public(part, rng):
    return [case(part, [3, 4])]


def hidden(part, rng):
    return [case(part, [70_001, 2]), case(part, [70_003, 1, 2, 3, 4])]


def examples(part, rng):
    return [case(part, [1, 1, 1, 1])]

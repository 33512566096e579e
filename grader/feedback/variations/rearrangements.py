"""Changes to a whole input that keep its structure, so a tree stays a tree and a board a board."""

from random import Random

from grader.feedback.variations.values import (
    COLLECTIONS,
    Arguments,
    Value,
    leaves,
    map_leaves,
    unique,
)


def rearranged(arguments: Arguments, rng: Random) -> Arguments:
    change = rng.choice((_exchanged, _relabelled, _shifted, _spliced))
    return change(arguments, rng)


def _spliced(arguments: Arguments, rng: Random) -> Arguments:
    """A short run of a text or a list, such as a pair of brackets, is cut, copied or moved."""
    position = rng.randrange(len(arguments))
    value = arguments[position]
    if not isinstance(value, (str, list)) or len(value) < 2:
        return arguments
    start = rng.randrange(len(value) - 1)
    end = start + rng.choice((2, 2, 3, 4))
    run = value[start:end]
    is_cut, is_pasted = rng.choice(((True, False), (False, True), (True, True)))
    if is_cut:
        value = value[:start] + value[end:]
    if is_pasted:
        at = rng.randint(0, len(value))
        value = value[:at] + run + value[at:]
    return (*arguments[:position], value, *arguments[position + 1 :])


def _exchanged(arguments: Arguments, rng: Random) -> Arguments:
    """Two numbers or two characters of one argument change places."""
    position = rng.randrange(len(arguments))
    cells: list[Value] = []
    for leaf in leaves(arguments[position]):
        cells += list(leaf) if isinstance(leaf, str) else [leaf]
    movable = [n for n, cell in enumerate(cells) if type(cell) in (int, float, str)]
    if len(movable) < 2:
        return arguments
    one, other = rng.sample(movable, 2)
    if type(cells[one]) is type(cells[other]):
        cells[one], cells[other] = cells[other], cells[one]
    remaining = iter(cells)

    def refilled(leaf: Value) -> Value:
        return "".join(next(remaining) for _ in leaf) if isinstance(leaf, str) else next(remaining)

    changed = map_leaves(arguments[position], refilled)
    return (*arguments[:position], changed, *arguments[position + 1 :])


def _relabelled(arguments: Arguments, rng: Random) -> Arguments:
    """Two values take each other's place throughout, as when vertices are numbered afresh."""
    labels = unique(leaf for leaf in leaves(arguments) if type(leaf) in (int, str))
    if len(labels) < 2:
        return arguments
    one, other = rng.sample(labels, 2)
    return _with_replacements(arguments, {one: other, other: one}, rng)


def _shifted(arguments: Arguments, rng: Random) -> Arguments:
    """Every whole number grows or shrinks alike."""
    factor, step = rng.choice(((1, -2), (1, -1), (1, 1), (1, 2), (2, 0), (3, 0)))
    numbers = [leaf for leaf in leaves(arguments) if type(leaf) is int]
    return _with_replacements(arguments, {n: n * factor + step for n in numbers}, rng)


def _with_replacements(arguments: Arguments, new: dict[Value, Value], rng: Random) -> Arguments:
    """Half of the time this spares the plain arguments, which may be counts or positions."""
    spares_plain_arguments = rng.random() < 0.5

    def replaced(leaf: Value) -> Value:
        return new.get(leaf, leaf) if type(leaf) in (int, str) else leaf

    result = []
    for argument in arguments:
        is_spared = spares_plain_arguments and not isinstance(argument, COLLECTIONS)
        result.append(argument if is_spared else map_leaves(argument, replaced))
    return tuple(result)

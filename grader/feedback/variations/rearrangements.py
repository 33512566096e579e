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
    """The input after one such change, of those that alter it."""
    changes = [_exchanged, _relabelled, _shifted, _spliced, _traded, _pruned]
    rng.shuffle(changes)
    for change in changes:
        result = change(arguments, rng)
        if result != arguments:
            break
    return result


def _spliced(arguments: Arguments, rng: Random) -> Arguments:
    """A short run of a text or a list, such as a pair of brackets, is cut, copied or moved."""
    position = rng.randrange(len(arguments))
    value: Value = arguments[position]
    if type(value) not in (str, list) or len(value) < 2:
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
    """Two cells or two characters of one argument change places."""
    position = rng.randrange(len(arguments))
    cells: list[Value] = []
    for leaf in leaves(arguments[position]):
        cells += list(leaf) if isinstance(leaf, str) else [leaf]
    if len(cells) < 2:
        return arguments
    one, other = rng.sample(range(len(cells)), 2)
    if isinstance(cells[one], str) == isinstance(cells[other], str):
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
    one = rng.choice(labels)
    other = rng.choice([label for label in labels if type(label) is type(one)])
    return _with_replacements(arguments, {one: other, other: one}, rng)


def _traded(arguments: Arguments, rng: Random) -> Arguments:
    """One number gains what another loses, which keeps their sum."""
    cells = leaves(arguments)
    kind, step = rng.choice(((int, 1), (int, 5), (int, 10), (float, 0.1), (float, 0.25)))
    positions = [n for n, cell in enumerate(cells) if type(cell) is kind]
    if len(positions) < 2:
        return arguments
    gainer, loser = rng.sample(positions, 2)
    cells[gainer], cells[loser] = round(cells[gainer] + step, 9), round(cells[loser] - step, 9)
    remaining = iter(cells)
    result: Arguments = map_leaves(arguments, lambda leaf: next(remaining))
    return result


def _pruned(arguments: Arguments, rng: Random) -> Arguments:
    """A list loses each item that mentions its highest number, as a graph loses a vertex."""
    position = rng.randrange(len(arguments))
    numbers = [leaf for leaf in leaves(arguments[position]) if type(leaf) is int]
    if not numbers or not isinstance(arguments[position], list):
        return arguments
    kept = [item for item in arguments[position] if max(numbers) not in leaves(item)]
    return (*arguments[:position], kept, *arguments[position + 1 :])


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

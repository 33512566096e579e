"""Words the first difference between a student's frame or series and the answer.

`explaining.py` calls this in the process of the tests, once an assertion has failed. It decides
nothing. A table is lines of cells between bars, which a report's page turns into a real one.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any

MAX_CELLS = 5
_MAX_WIDTH = 30  # characters of one cell
_MAX_LABELS = 6


def describe_difference(yours: Any, answer: Any, options: Mapping[str, Any]) -> str | None:
    """None if labels and cells agree, as when only a dtype differs, which pandas says well.

    `options` are those of `assert_frame_equal`. With none, the two were compared by `equals`.
    """
    is_series = yours.ndim == 1
    if is_series:
        yours, answer = yours.to_frame(0), answer.to_frame(0)
    if options.get("check_like") and set(yours.columns) == set(answer.columns):
        yours = yours[answer.columns]
    if list(yours.columns) != list(answer.columns):
        return _labels_differ("column", list(yours.columns), list(answer.columns))
    if len(yours) != len(answer):
        return f"It has {_count(len(yours), 'row')} where the answer has {len(answer):,}."
    if options.get("check_index", True) and not yours.index.equals(answer.index):
        if not options.get("check_like") or set(yours.index) != set(answer.index):
            return _labels_differ("row", list(yours.index), list(answer.index))
        yours = yours.loc[answer.index]
    if table := _cells_differ(yours, answer, options, is_series):
        return table
    return None if options else _dtypes_differ(yours, answer, is_series)


def _labels_differ(axis: str, yours: list[Any], answer: list[Any]) -> str:
    own, wanted = set(yours), set(answer)
    missing = [label for label in answer if label not in own]
    extra = [label for label in yours if label not in wanted]
    sentences = []
    if missing:
        sentences.append(f"It lacks {_labelled(axis, missing)}.")
    if extra:
        sentences.append(f"It should not have {_labelled(axis, extra)}.")
    if sentences:
        return " ".join(sentences)
    for position, (label, right) in enumerate(zip(yours, answer, strict=False)):
        if label != right:
            return (
                f"Its {axis}s are in another order: at position {position} it has "
                f"{_shown(label)} where the answer has {_shown(right)}."
            )
    return f"It has {_count(len(yours), axis)} where the answer has {len(answer):,}."


def _cells_differ(yours: Any, answer: Any, options: Mapping[str, Any], is_series: bool) -> str:
    total, places = 0, []
    for column in range(yours.shape[1]):
        rows = _differing_rows(yours.iloc[:, column], answer.iloc[:, column], options)
        total += len(rows)
        places += [(int(row), column) for row in rows[:MAX_CELLS]]
    if not places:
        return ""
    table = [["row", "column", "yours", "the answer"]]
    for row, column in sorted(places)[:MAX_CELLS]:
        labels = [_shown(answer.index[row]), _shown(answer.columns[column])]
        table.append([*labels, *_told_apart(yours.iat[row, column], answer.iat[row, column])])
    if is_series:
        table = [[row, *cells] for row, _, *cells in table]
    heading = f"It differs from the answer in {_count(total, 'cell')}"
    if total > MAX_CELLS:
        heading += f". The first {MAX_CELLS}"
    return f"{heading}:\n{_lines_of(table)}"


def _differing_rows(yours: Any, answer: Any, options: Mapping[str, Any]) -> Any:
    numpy = import_module("numpy")
    own_gaps, wanted_gaps = yours.isna().to_numpy(bool), answer.isna().to_numpy(bool)
    differs = own_gaps != wanted_gaps
    filled = ~(own_gaps | wanted_gaps)
    yours, answer = yours[filled], answer[filled]
    kinds = {yours.dtype.kind, answer.dtype.kind}
    if "f" in kinds and kinds <= set("iuf") and options and options["check_exact"] is not True:
        # Either may be pandas's mark for "not given".
        rtol = options["rtol"] if isinstance(options["rtol"], (int, float)) else 1e-5
        atol = options["atol"] if isinstance(options["atol"], (int, float)) else 1e-8
        same = numpy.isclose(yours.to_numpy(float), answer.to_numpy(float), rtol, atol)
    elif kinds <= set("biuf") or (len(kinds) == 1 and "O" not in kinds):
        same = yours.to_numpy() == answer.to_numpy()
    else:
        same = numpy.fromiter(map(_is_equal, yours, answer), bool, len(yours))
    differs[filled] = ~same
    return differs.nonzero()[0]


def _is_equal(yours: Any, answer: Any) -> bool:
    result = yours == answer
    return bool(result.all() if hasattr(result, "all") else result)


def _dtypes_differ(yours: Any, answer: Any, is_series: bool) -> str | None:
    for label, own, wanted in zip(answer.columns, yours.dtypes, answer.dtypes, strict=True):
        if str(own) != str(wanted):
            subject = "It" if is_series else f"Its column {_shown(label)}"
            return f"{subject} has the dtype {own} where the answer has {wanted}."
    return None


def _told_apart(yours: Any, answer: Any) -> list[str]:
    """The two cells, shown so that they never read alike."""
    own, wanted = _shown(yours), _shown(answer)
    if own != wanted:
        return [own, wanted]
    own, wanted = ascii(_plain(yours)), ascii(_plain(answer))
    if own == wanted:
        return [f"{own[:_MAX_WIDTH]} ({type(cell).__name__})" for cell in (yours, answer)]
    shared = 0
    while own[shared : shared + 1] == wanted[shared : shared + 1]:
        shared += 1
    start = max(shared - _MAX_WIDTH // 2, 0)
    return [_cut(f"...{text[start:]}" if start else text) for text in (own, wanted)]


def _plain(cell: Any) -> Any:
    """So that a cell reads `2.5`, and not `np.float64(2.5)`."""
    numpy = import_module("numpy")
    if type(cell) is tuple:
        return tuple(map(_plain, cell))
    return cell.item() if isinstance(cell, (numpy.number, numpy.bool_, numpy.str_)) else cell


def _shown(cell: Any) -> str:
    is_time = type(cell).__name__ in ("Timestamp", "Timedelta", "Period", "Interval")
    return _cut(str(cell) if is_time else repr(_plain(cell)))


def _cut(text: str) -> str:
    text = " ".join(text[:200].splitlines()).replace("|", "\N{BROKEN BAR}")
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 3] + "..."


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _labelled(axis: str, labels: list[Any]) -> str:
    listed = ", ".join(map(_shown, labels[:_MAX_LABELS]))
    if len(labels) > _MAX_LABELS:
        listed += f" and {len(labels) - _MAX_LABELS:,} more"
    noun = axis if len(labels) == 1 else f"{axis}s"
    return f"the {noun} labelled {listed}"


def _lines_of(table: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = []
    for row in table:
        lines.append("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    return "\n".join(lines)

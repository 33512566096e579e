"""A script is the few steps that lead up to one thing that a test looks at. Often it is one call.

This reads scripts out of a recording and writes them as Python, on the author's machine.
"""

import keyword
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.feedback.variations.values import (
    Arguments,
    Name,
    Value,
    leaves,
    map_leaves,
    read,
    write,
)

MAX_STEPS = 40  # in a script that is read from a recording
_VARIABLE = re.compile(r"v\d+")
_ARGUMENT_NAMES: dict[type, str] = {list: "items", dict: "table", set: "members"}


@dataclass(frozen=True)
class Step:
    subject: str  # such as "mean", "Stack" or "Stack.pop"
    form: str  # see `Use` in guest/wrapping.py
    arguments: Arguments  # the positional ones, then those with keywords, then any typed lines
    keywords: tuple[str, ...] = ()
    reads_input: bool = False
    makes: str = ""  # the variable that gets its result, if that is an object
    raised: str = ""
    is_lazy: bool = False  # it gives an iterator
    changed: tuple[int, ...] = ()  # the positions of the arguments that it changed in place
    constant: str = ""  # the name of the module's constant that it gave, when it was recorded
    result: Any = None  # as a tree, when it was recorded

    @property
    def root(self) -> str:
        """The function or class."""
        return self.subject.partition(".")[0]

    @property
    def signature(self) -> tuple[object, ...]:
        """The same for steps whose arguments have one domain."""
        return self.subject, len(self.arguments), self.keywords, self.reads_input, self.raised

    @property
    def is_statement(self) -> bool:
        return " = {" in self.form or self.form.startswith("del ")

    @cached_property
    def variables(self) -> list[str]:
        """Those that it uses."""
        names = [leaf.source for leaf in leaves(self.arguments) if isinstance(leaf, Name)]
        return [name for name in names if _VARIABLE.fullmatch(name)]


Script = tuple[Step, ...]


def read_scripts(recorded: Sequence[Mapping[str, Any]]) -> Iterator[Script]:
    """For each step of one test, that step after the earlier ones that touch its objects."""
    steps: list[Step] = []
    for row in recorded:
        sources = [*row["args"], *row["kwargs"].values()]
        if None in sources:
            continue
        step = Step(
            subject=row["subject"],
            form=row["form"],
            arguments=(*map(read, sources), *([row["typed"]] if row["typed"] else ())),
            keywords=tuple(row["kwargs"]),
            reads_input=bool(row["typed"]),
            makes=row["makes"],
            raised=row["raised"],
            is_lazy=row["lazy"],
            changed=tuple(row.get("changed", ())),
            constant=row.get("constant", ""),
            result=row["result"],
        )
        if not step.variables and not step.makes:
            yield (step,)
        elif len(steps) < MAX_STEPS:
            steps.append(step)
            if is_whole(script := relevant(steps)):
                yield script


def relevant(steps: Sequence[Step]) -> Script:
    """The last step, and those that are tied to it by objects."""
    tied = set(steps[-1].variables)
    for _ in range(2):
        for step in reversed(steps[:-1]):
            if step.makes in tied or tied.intersection(step.variables):
                tied.update(step.variables, [step.makes] if step.makes else [])
    kept = [step for step in steps[:-1] if step.makes in tied or tied.intersection(step.variables)]
    return (*kept, steps[-1])


def is_whole(script: Script) -> bool:
    """Whether each object is made once, before it is used."""
    made: set[str] = set()
    for step in script:
        is_made_twice = step.makes and step.makes in made and not step.variables
        if is_made_twice or not made.issuperset(step.variables):
            return False
        made.add(step.makes)
    return True


def write_lines(
    script: Script, argument: int | None = None, taken: Sequence[str] = ()
) -> list[str]:
    """Python whose last line is the last step, or the argument of it that is at that position."""
    names: dict[str, str] = {}
    lines = []

    def named(leaf: Value) -> Value:
        return Name(names.get(leaf.source, leaf.source)) if isinstance(leaf, Name) else leaf

    for position, step in enumerate(script, 1):
        sources = [write(map_leaves(value, named)) for value in step.arguments]
        if step.reads_input:
            lines.append(f"typed = iter({sources.pop()})")
            lines.append("builtins.input = lambda prompt='': next(typed)")
        if position == len(script) and argument is not None:
            name = _unused(_ARGUMENT_NAMES.get(type(step.arguments[argument]), "value"), taken)
            lines.append(f"{name} = {sources[argument]}")
            sources[argument] = name
            call = _written(step, sources)
            return [*lines, f"list({call})" if step.is_lazy else call, name]
        line = _written(step, sources)
        if position == len(script):
            lines.append(f"list({line})" if step.is_lazy else line)
        elif step.raised:
            lines.append(f"with suppress(Exception): {line}")
        elif step.makes and step.makes not in names:
            names[step.makes] = _unused(_stem(step), [*names.values(), *taken])
            lines.append(f"{names[step.makes]} = {line}")
        else:
            lines.append(line)
    return lines


def with_imports(lines: Sequence[str], homes: Mapping[str, str]) -> str:
    code = "\n".join(lines)
    without_texts = re.sub(r"""'(\\.|[^'\\])*'|"(\\.|[^"\\])*\"""", "", code)
    imported: dict[str, list[str]] = {}
    for name in sorted(set(re.findall(r"(?<![.\w])[^\W\d]\w*", without_texts))):
        if home := homes.get(name, "contextlib" if name == "suppress" else ""):
            imported.setdefault(home, []).append(name)
    imports = [f"from {home} import {', '.join(names)}" for home, names in sorted(imported.items())]
    if "builtins.input" in without_texts:
        imports.insert(0, "import builtins")
    return "\n".join([*imports, code])


def _written(step: Step, sources: list[str]) -> str:
    first_keyword = len(sources) - len(step.keywords)
    given = sources[:first_keyword]
    given += map("{}={}".format, step.keywords, sources[first_keyword:])
    return step.form.format(*given, all=", ".join(given), rest=", ".join(given[1:]))


def _stem(step: Step) -> str:
    """A name for what a step makes: `stack` for `Stack()`."""
    if step.subject[0].isupper() and "." not in step.subject:
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", step.subject).lower()
    return "result"


def _unused(stem: str, taken: Sequence[str]) -> str:
    name, number = stem, 1
    while name in taken or keyword.iskeyword(name) or name in ("list", "str", "len", "set"):
        number += 1
        name = f"{stem}{number}"
    return name

"""Runs a file of SQL in SQLite, and prints what it gives. It is a script, for the sandbox.

    python3 sql_rows.py [SCHEMA.sql ...] QUERY.sql < DATA.sql
    python3 sql_rows.py --check QUERY.sql ...

The database starts as the one in the working folder, if there is one. The other files and the
standard input then add to it. `host/rows.py` reads what is printed: a heading that starts with
`-- ` and then a line for each row, for each result and for each table that has changed.
"""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the builder imports this module, also where Python has no SQLite
    from sqlite3 import Connection

DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
DIGITS = 12  # of a real number; the order in which a sum is added up changes later ones

_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]"""
_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
_BEFORE_A_STATEMENT = re.compile(rf"(?:\s|{_COMMENT}|^\.[^\n]*)*", re.S | re.M)  # also `.mode box`
_PIECE = re.compile(rf"{_QUOTED}|{_COMMENT}|\w+|\S", re.S)
_SYNTAX_ERROR = re.compile(r"syntax error$|^incomplete input|^unrecognized token")


def main(paths: Sequence[str]) -> int:
    import sqlite3

    if paths[0] == "--check":
        return _check_syntax(paths[1:])
    *setup, query = paths
    scripts = [*(Path(path).read_text("utf-8") for path in setup), sys.stdin.read()]
    database, results = _open(scripts), 0
    schema = _schema(database)
    changes = database.total_changes
    for line, statement in _statements(Path(query).read_text("utf-8")):
        try:
            cursor = database.execute(statement)
            rows = [_row_text(row) for row in cursor]
        except sqlite3.Error as error:
            print(f"{query}:{line}: {error}", file=sys.stderr)
            return 1
        if cursor.description and not statement.upper().startswith("PRAGMA"):
            results += 1
            order = _order(database, statement, len(cursor.description), len(rows))
            print(f"-- result {results}{order}", *rows, sep="\n")
    if database.total_changes != changes or _schema(database) != schema:
        _print_changes(_tables(_open(scripts)), _tables(database))
    return 0


def _check_syntax(paths: Sequence[str]) -> int:
    """Report the first statement that SQLite cannot parse. No database is read."""
    import sqlite3

    database = sqlite3.connect(":memory:", isolation_level=None)
    for path in paths:
        for line, statement in _statements(Path(path).read_text("utf-8")):
            is_explained = statement.upper().startswith("EXPLAIN")
            try:
                database.execute(statement if is_explained else f"EXPLAIN {statement}")
            except sqlite3.Error as error:
                if _SYNTAX_ERROR.search(str(error)):
                    print(f"{path}:{line}: {error}", file=sys.stderr)
                    return 1
    return 0


def _open(scripts: Sequence[str]) -> Connection:
    import sqlite3

    database = sqlite3.connect(":memory:", isolation_level=None)
    files = [name for name in os.listdir() if name.lower().endswith(DATABASE_SUFFIXES)]
    files.sort(key=lambda name: (os.path.islink(name), name))  # a case's own before the data's
    for name in files[:1]:
        address = f"{Path(name).resolve().as_uri()}?immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as given:
            given.backup(database)
    for script in scripts:
        for _, statement in _statements(script):
            database.execute(statement)
    return database


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each statement, with its line. The commands of the sqlite3 shell are left out."""
    import sqlite3

    end, line = 0, 1
    while True:
        skipped = _BEFORE_A_STATEMENT.match(text, end)
        start = skipped.end() if skipped else end
        if start == len(text):
            return
        line += text.count("\n", end, start)
        end = text.find(";", start) + 1
        while end and not sqlite3.complete_statement(text[start:end]):
            end = text.find(";", end) + 1
        end = end or len(text)
        yield line, text[start:end]
        line += text.count("\n", start, end)


def _order(database: Connection, statement: str, columns: int, count: int) -> str:
    """The heading's words on order. Rows that ORDER BY leaves tied may come in any order.

    To find those, the query is run again with its ties broken upwards, and then downwards.
    """
    import sqlite3

    end = _end_of_order_by(statement)
    if end is None:
        return ""
    variants = []
    for direction in ("ASC", "DESC"):
        terms = "".join(f", {n} COLLATE BINARY {direction}" for n in range(1, columns + 1))
        try:
            rows = database.execute(f"{statement[:end]}{terms} {statement[end:]}")
        except sqlite3.Error:
            return ", in order"
        variants.append([_row_text(row) for row in rows])
    ties, start = [], 1
    surplus: Counter[str] = Counter()  # of the rows so far, those that one variant has more of
    for number, pair in enumerate(zip(*variants, strict=False), 1):
        for row, change in zip(pair, (1, -1), strict=True):
            surplus[row] += change
            if not surplus[row]:
                del surplus[row]
        if not surplus or number == count:
            if number > start:
                ties.append(f"{start}-{number}")
            start = number + 1
    return f", in order but for rows {' '.join(ties)}" if ties else ", in order"


def _end_of_order_by(statement: str) -> int | None:
    """Where the last term of a query's own ORDER BY ends, if it has one."""
    depth, end = 0, None
    for piece in _PIECE.finditer(statement):
        word = piece[0].upper()
        depth += (word == "(") - (word == ")")
        if depth == 0 and word == "RETURNING":  # such a statement must not be run again
            return None
        if depth == 0 and word in ("LIMIT", ";"):
            break
        if not word.startswith(("--", "/*")) and (end or (depth == 0 and word == "ORDER")):
            end = piece.end()
    return end


def _schema(database: Connection) -> list[tuple[str, str, str]]:
    return database.execute("SELECT type, name, sql FROM sqlite_master").fetchall()


def _tables(database: Connection) -> dict[str, list[str]]:
    """The rows of each table and view."""
    import sqlite3

    tables = {}
    for kind, name, _ in _schema(database):
        if kind in ("table", "view") and not name.startswith("sqlite_"):
            try:
                rows = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
                tables[_value_text(name.lower())] = sorted(map(_row_text, rows))
            except sqlite3.Error as error:  # a view's query is not checked until it is used
                tables[_value_text(name.lower())] = [_value_text(f"error: {error}")]
    return tables


def _print_changes(before: dict[str, list[str]], after: dict[str, list[str]]) -> None:
    for name in sorted({*before, *after}):
        if name not in after:
            print(f"-- dropped table {name}")
        elif name not in before:
            print(f"-- new table {name}", *after[name], sep="\n")
        elif before[name] != after[name]:
            print(f"-- table {name}", *after[name], sep="\n")


def _row_text(row: Sequence[object]) -> str:
    text = "|".join(map(_value_text, row))
    return f"\\{text}" if text.startswith("-- ") else text


def _value_text(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.{DIGITS}g}"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if value == "NULL":
        return "'NULL'"
    return str(value).replace("\\", "\\\\").replace("\n", "\\n").replace("|", "\\|")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""With no public case, a student still learns of a syntax error, and of nothing hidden."""

import pytest

from grader.kinds.program.guest import sql_rows
from tests.kinds.program.programs import graded, imported
from tests.samples import write

NUMBERS = {"a.in": "1\n", "b.in": "2\n"}
TABLES = {"a.sql": "CREATE TABLE t AS SELECT 1 AS n;", "b.sql": "CREATE TABLE t AS SELECT 2 AS n;"}
NODE_ECHO = "process.stdout.write(require('fs').readFileSync(0));"


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT n FROM t;\nSELECT n FORM t;", 'q.sql:2: near "t": syntax error\n'),
        ("SELECT n FROM", "q.sql:1: incomplete input\n"),
        ("SELECT n FROM t; DELETE FROM t; EXPLAIN SELECT 1;\n.mode box", ""),
    ],
)
def test_sql_is_parsed_with_no_database(tmp_path, monkeypatch, capsys, sql, said):
    monkeypatch.chdir(write(tmp_path, {"q.sql": sql}))
    assert sql_rows.main(["--check", "q.sql"]) == bool(said)
    assert capsys.readouterr().err == said


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("file", "io", "right", "broken", "note", "tool"),
    [
        ("q.sql", TABLES, "SELECT n FROM t;", "\nSELEC n;", "q.sql, line 2: SQL error", "SQLite"),
        pytest.param(
            *("q.js", NUMBERS, NODE_ECHO, "\nlet 1;", "q.js, line 2: SyntaxError", "node"),
            marks=pytest.mark.tool("node"),
        ),
        pytest.param(
            *("q.R", NUMBERS, 'cat(readLines("stdin"))', "\nx y", "q.R:2:3: unexpected", "Rscript"),
            marks=pytest.mark.tool("Rscript"),
        ),
    ],
)
def test_the_report_gives_the_error_and_the_tool(
    grader, tmp_path, file, io, right, broken, note, tool
):
    imported(grader, tmp_path, file, source=right, io=io)
    work = {f"right/{file}": right, f"broken/{file}": broken}
    results = graded(grader, tmp_path, work, "--sandbox", "local")
    assert not any(case["shown"] for case in results["broken"]["parts"][0]["cases"])
    assert (results["right"]["score"], results["broken"]["score"]) == (100, 0)
    report = (tmp_path / "marks/reports/broken.html").read_text()
    assert note in report and f"Your code was graded with {tool}." in report
    assert "notice" not in (tmp_path / "marks/reports/right.html").read_text().split("<body")[1]

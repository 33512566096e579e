"""SQL is marked by its rows, in order only where the reference orders them."""

import io
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from grader.kinds.program.guest import sql_rows
from grader.kinds.program.host.rows import difference
from grader.languages import SQL
from tests.kinds.program.programs import first_failure, graded, imported
from tests.samples import write

TABLE = "CREATE TABLE pets (name TEXT, age REAL);\nINSERT INTO pets VALUES "
PETS = TABLE + "('Rex', 3), ('Ivy', 1), ('Bo;b', 3), ('a|b', NULL);\nCREATE TABLE log AS SELECT 1;"
BY_AGE = "SELECT name FROM pets ORDER BY age"


@pytest.fixture
def printed(tmp_path, monkeypatch, capsys):
    def printed(sql, data=PETS):
        monkeypatch.chdir(write(tmp_path, {"q.sql": sql}))
        monkeypatch.setattr("sys.stdin", io.StringIO(data))
        sql_rows.main(["q.sql"])
        said = capsys.readouterr()
        return said.out + said.err

    return printed


@pytest.mark.parametrize(
    ("reference", "work", "fault"),
    [
        ("SELECT name FROM pets", "select name AS n from pets order by name desc;", ""),
        ("SELECT name FROM pets", ".headers on\n-- all\nSELECT name /* ; */ FROM pets; -- x", ""),
        (BY_AGE, f"{BY_AGE}, name", ""),
        (f"{BY_AGE} -- youngest first\nLIMIT 9;", f"{BY_AGE}, name DESC", ""),
        (BY_AGE, f"{BY_AGE} DESC", "wrong order"),
        (f"{BY_AGE}, name", f"{BY_AGE}, name DESC", "wrong order"),
        (f"SELECT * FROM ({BY_AGE})", f"{BY_AGE} DESC", ""),
        ("SELECT name FROM pets WHERE name != 'ORDER BY'", f"{BY_AGE} DESC", ""),
        ("SELECT age FROM pets", "SELECT DISTINCT age FROM pets", "lacks 1 row"),
        ("SELECT name FROM pets", "SELECT * FROM pets", "has 2 columns"),
        ("SELECT 0.3, 3", "SELECT 0.1 + 0.2, 3.0", ""),
        ("SELECT NULL", "SELECT ''", "lacks 1 row"),
        ("SELECT 1 WHERE 0", "SELECT ''", "1 row too many"),
        ("SELECT 1 WHERE 0", "-- nothing", "has 0 SELECTs"),
        (BY_AGE, f"CREATE VIEW v AS SELECT * FROM pets; {BY_AGE.replace('pets', 'v')}", ""),
        ("DELETE FROM pets WHERE age > 2", "DELETE FROM pets WHERE age = 3", ""),
        ("DELETE FROM pets WHERE age > 2", "DELETE FROM pets", "Table pets lacks 2 rows"),
        ("DELETE FROM pets", "DELETE FROM pets; DROP TABLE log", "changes the table log"),
        ("CREATE VIEW v AS SELECT 1", "CREATE VIEW w AS SELECT 1", "does not make the table v"),
    ],
)
def test_rows_are_compared(printed, reference, work, fault):
    found = difference(printed(reference), printed(work))
    assert fault in found and bool(fault) == bool(found)


@pytest.mark.parametrize("comment", ["# my answer", "#mine", "// my answer"])
def test_another_systems_comment_goes_to_a_person(printed, comment):
    assert SQL.doubt_about(printed(f"{comment}\n{BY_AGE}"))


def test_an_error_has_the_line_of_its_statement(printed):
    assert printed("-- a\nSELECT 1;\n\nSELECT nme\nFROM pets;").endswith(
        "q.sql:4: no such column: nme\n"
    )


@pytest.mark.lengthy
def test_each_file_of_queries_is_a_part_and_a_database_is_a_case(grader, tmp_path):
    queries = {"1.sql": BY_AGE, "2.sql": "SELECT count(*) FROM pets"}
    write(tmp_path, {"course.toml": 'title = "T"\nseed = 1\n', "io/README.md": ""})
    write(tmp_path / "mine", queries)
    with closing(sqlite3.connect(tmp_path / "io/pets.db")) as database:
        database.executescript(PETS)
    grader("new", "total", "--from", "io", "--solution", "mine", cwd=tmp_path)
    work = {"student-01/1.sql": BY_AGE, "student-01/2.sql": "SELECT count(age) FROM pets"}
    (result,) = graded(grader, tmp_path, work, "--sandbox", "local").values()
    assert [part["score"] for part in result["parts"]] == [50, 0]
    settings = tmp_path / "assignments/total/assignment.toml"
    settings.write_text(settings.read_text().replace("public = []", 'public = ["*"]'))
    grader("handout", "total", "--out", "given", cwd=tmp_path)
    folder = write(tmp_path / "given", queries)
    checked = subprocess.run([sys.executable, "check.py"], cwd=folder, capture_output=True)
    assert b"2 of 2 public cases pass" in checked.stdout


@pytest.mark.lengthy
@pytest.mark.docker
@pytest.mark.tool("sqlite3")
def test_a_class_gets_the_verdicts_of_the_sqlite_shell(grader, tmp_path):
    reference = "SELECT name FROM pets WHERE age > 2 ORDER BY name;"
    databases = {"a.sql": PETS, "b.sql": TABLE + "('Zed', 2), ('Al', 9);"}
    work = {
        "right": "select name from pets where not age <= 2 order by 1",
        "wrong": reference.replace(">", ">="),
        "broken": "\n" + reference.replace("SELECT", "SELEC"),
        "leaving": ".exit\n",
    }

    def natively(sql, data):
        shell = subprocess.run(["sqlite3"], input=f"{data}\n{sql}", capture_output=True, text=True)
        return shell.stdout

    imported(grader, tmp_path, "q.sql", source=reference, io=databases)
    results = graded(grader, tmp_path, {f"{name}/q.sql": sql for name, sql in work.items()})
    for name, sql in work.items():
        passed = [natively(sql, data) == natively(reference, data) for data in databases.values()]
        assert (results[name]["status"], results[name]["score"]) == ("graded", 50 * sum(passed))
    assert [results[name]["score"] for name in work] == [100, 50, 0, 0]
    assert first_failure(results["broken"])["verdict"] == "exception"

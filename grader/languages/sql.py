"""SQL, in the SQLite that Python has. The program kind's guest runs it, and prints the rows."""

import re
from collections.abc import Sequence

from grader.languages.language import Commands, Doubt, Fault, Language, Place

_ERROR = re.compile(r"^(.+\.sql):(\d{1,6}): (.*)", re.M)
_OTHER_SYSTEMS = (
    r"no such function: (YEAR|MONTH|DAY|NOW|CONCAT|GETDATE|NVL|LEN|DATEDIFF|STRING_AGG|TO_CHAR|IF)$"
    r'|near "(ILIKE|AUTO_INCREMENT|ALL|ANY|FETCH|INTERVAL|USE)"|unrecognized token: "[:#]"'
    r'|near "#|near "/"'  # a comment after # or //
    r"|RIGHT and FULL OUTER JOINs"
)


class Sql(Language):
    name, lexer = "SQL", "sql"
    suffixes = (".sql",)
    runner = "grader-sql"  # the word by which a command asks for that
    comparison = "rows"
    self_test = "SELECT word FROM words;\n"
    self_test_input = "CREATE TABLE words AS SELECT 'echo' AS word;\n"
    doubts = (Doubt(f"(?i){_OTHER_SYSTEMS}", "The SQL may be right in another database system."),)

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        """The other sources, such as a schema, are run first."""
        others = [name for name in sources if name != main]
        return Commands(run=" ".join([self.runner, *others, main]))

    def syntax_check(self, main: str, sources: Sequence[str]) -> list[str]:
        return [self.runner, "--check", *sources]

    def template(self, path: str, entry: str, is_main: bool) -> str:
        return "-- Write your SQL here.\n"

    def uncaught_exception(self, errors: str) -> Fault | None:
        if error := _ERROR.search(errors):
            return Fault(f"SQL error: {error[3]}", [Place(error[1], int(error[2]), "<file>")])
        return None


SQL = Sql()

"""Any language that has no module here. Its author gives the commands."""

from collections.abc import Sequence

from grader.languages.language import Commands, Language


class OtherLanguage(Language):
    lexer = "text"

    def __init__(self, suffix: str) -> None:
        self.name, self.suffixes = suffix, (suffix,)

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        return Commands()

    def template(self, path: str, entry: str, is_main: bool) -> str:
        return "\n"  # not even how it writes a comment is known

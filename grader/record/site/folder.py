"""Where a site's own files are, and how its databases are opened."""

from pathlib import Path

from grader.errors import InputError
from grader.record.database import Database

FORMAT_VERSION = 1


class SiteFolder:
    """`term.site/`, for `term.toml`. Making this object touches nothing on disk."""

    def __init__(self, term_file: Path) -> None:
        self.term_file = term_file
        self.root = term_file.with_name(f"{term_file.stem}.site")
        self.inbox = self.root / "inbox.sqlite"
        self.roster = self.root / "roster.csv"  # as the LMS gives it
        self.keys = self.root / "keys"  # no process that grades opens anything in here
        self.accounts = self.keys / "accounts.sqlite"
        self.lti_key = self.keys / "lti.pem"
        self.cache = self.root / ".cache"
        self.overview = self.cache / "overview.sqlite"

    def make(self) -> None:
        """Only the user who runs the site may read it, and git leaves it out."""
        for folder in (self.root, self.keys, self.cache):
            folder.mkdir(mode=0o700, exist_ok=True)
        (self.root / ".gitignore").write_text("*\n")


def open_database(path: Path, schema: str, is_durable: bool = True) -> Database:
    """Readers never wait for a writer. A durable commit has reached the disk when it returns."""
    database = Database(path)
    version = database.value("PRAGMA user_version")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} is from a newer grader than this one. Upgrade the grader.")
    database.query("PRAGMA journal_mode = WAL")
    database.query(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")
    if not version:
        with database.transaction():
            if not database.value("PRAGMA user_version"):
                for statement in schema.split(";"):
                    database.query(statement)
                database.query(f"PRAGMA user_version = {FORMAT_VERSION}")
    return database

"""Who may sign in: personal links, sessions, and the people whom the LMS has named.

Of a link or a session only a hash is stored, so a copy of this file lets nobody in.
"""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from grader.record.database import encode
from grader.record.settings import Setting
from grader.record.site.folder import SiteFolder, open_database

SESSION_SECONDS = 30 * 24 * 3600

_SCHEMA = """
CREATE TABLE setting (name TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE link (hash TEXT PRIMARY KEY, person TEXT NOT NULL, is_staff INTEGER NOT NULL);
CREATE TABLE session (
  hash TEXT PRIMARY KEY, person TEXT NOT NULL, is_staff INTEGER NOT NULL, ends REAL NOT NULL
);
CREATE INDEX session_by_end ON session (ends);
CREATE TABLE lms_user (
  id TEXT PRIMARY KEY, person TEXT NOT NULL, is_staff INTEGER NOT NULL, body TEXT NOT NULL,
  UNIQUE (person, is_staff)
)
"""


@dataclass(frozen=True)
class Account:
    """A student and a member of staff who have the same id are two accounts."""

    person: str
    is_staff: bool


@dataclass(frozen=True)
class LmsUser:
    id: str  # the LMS's own
    role: str  # instructor, marker or student; empty for anyone else
    name: str
    ids: Mapping[str, str]  # by kind, as in a roster
    person: str = ""  # who they are on the site

    @property
    def account(self) -> Account:
        return Account(self.person, self.role != "student")


@dataclass(frozen=True)
class LmsServices:
    """Where the LMS keeps the course's roster and gradebook, as a launch said."""

    course: str
    members_url: str = ""
    columns_url: str = ""
    scopes: tuple[str, ...] = ()


class Accounts:
    def __init__(self, folder: SiteFolder) -> None:
        self._database = open_database(folder.accounts, _SCHEMA)
        self.transaction, self.close = self._database.transaction, self._database.close
        self.public_url = Setting(self._database, "public url", str)
        self.lms_services = Setting(self._database, "lms services", LmsServices)

    def new_link(self, account: Account) -> str:
        """The link's token, which cannot be had again."""
        token = secrets.token_urlsafe(32)
        insert = "INSERT INTO link VALUES (?, ?, ?)"
        self._database.query(insert, _hash(token), account.person, account.is_staff)
        return token

    def owner_of_link(self, token: str) -> Account | None:
        return self._account("SELECT person, is_staff FROM link WHERE hash = ?", _hash(token))

    def invited(self) -> set[Account]:
        rows = self._database.query("SELECT DISTINCT person, is_staff FROM link")
        return {Account(person, bool(is_staff)) for person, is_staff in rows}

    def revoke(self, person: str) -> bool:
        """End all their links and sessions, and return whether there were any."""
        with self.transaction():
            links = self._database.query("DELETE FROM link WHERE person = ? RETURNING 1", person)
            ended = self._database.query("DELETE FROM session WHERE person = ? RETURNING 1", person)
            staff = "DELETE FROM lms_user WHERE person = ? AND is_staff RETURNING 1"
            return bool(self._database.query(staff, person) or links or ended)

    def new_session(self, account: Account) -> str:
        token, now = secrets.token_urlsafe(32), time.time()
        row = (_hash(token), account.person, account.is_staff, now + SESSION_SECONDS)
        with self.transaction():
            self._database.query("DELETE FROM session WHERE ends < ?", now)
            self._database.query("INSERT INTO session VALUES (?, ?, ?, ?)", *row)
        return token

    def owner_of_session(self, token: str) -> Account | None:
        query = "SELECT person, is_staff FROM session WHERE hash = ? AND ends > ?"
        return self._account(query, _hash(token), time.time())

    def end_session(self, token: str) -> None:
        self._database.query("DELETE FROM session WHERE hash = ?", _hash(token))

    def lms_user(self, id: str) -> LmsUser | None:
        body = self._database.value("SELECT body FROM lms_user WHERE id = ?", id)
        return None if body is None else self._database.decode(LmsUser, body)

    def lms_user_of(self, account: Account) -> LmsUser | None:
        query = "SELECT body FROM lms_user WHERE person = ? AND is_staff = ?"
        body = self._database.value(query, account.person, account.is_staff)
        return None if body is None else self._database.decode(LmsUser, body)

    def lms_users(self) -> list[LmsUser]:
        rows = self._database.query("SELECT body FROM lms_user ORDER BY person")
        return [self._database.decode(LmsUser, body) for (body,) in rows]

    def save_lms_user(self, user: LmsUser) -> None:
        row = (user.id, user.person, user.account.is_staff, encode(user))
        self._database.query("REPLACE INTO lms_user VALUES (?, ?, ?, ?)", *row)

    def forget_lms_user(self, id: str) -> None:
        self._database.query("DELETE FROM lms_user WHERE id = ?", id)

    def _account(self, query: str, *values: object) -> Account | None:
        rows = self._database.query(query, *values)
        return Account(rows[0][0], bool(rows[0][1])) if rows else None


def _hash(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()

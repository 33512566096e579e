"""Makes and revokes personal links. `grader invite` calls it."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from grader.errors import InputError
from grader.record.site.accounts import Account, Accounts
from grader.record.site.folder import SiteFolder
from grader.workflows.site.clerk import Clerk
from grader.workflows.site.site import staff_roles
from grader.workflows.site.standings import site_ids

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Invitation:
    person: str
    role: str
    link: str


def invite(
    term_file: Path,
    url: str,
    course: Path | None = None,
    only: Sequence[str] = (),
    only_new: bool = False,
) -> list[Invitation]:
    """A new link for everyone, for the people in `only`, or for those who have none."""
    origin = origin_of(url)
    with closing(Clerk(term_file, course)) as clerk:
        term = clerk.start()
    people = [(Account(id, True), role) for id, role in staff_roles(term.settings).items()]
    people += [(Account(id, False), "student") for id in site_ids(term.enrolment.members)]
    if unknown := set(only) - {account.person for account, _ in people}:
        raise InputError(f"{min(unknown)} is neither in the class nor among the [[staff]].")
    invitations = []
    with closing(Accounts(SiteFolder(term_file))) as accounts, accounts.transaction():
        remember_url(accounts, origin)
        invited = accounts.invited() if only_new else set()
        for account, role in people:
            if account not in invited and (not only or account.person in only):
                link = f"{origin}/in/{accounts.new_link(account)}"
                invitations.append(Invitation(account.person, role, link))
    return invitations


def revoke(term_file: Path, people: Sequence[str]) -> None:
    """End these people's links, and sign them out everywhere."""
    folder = SiteFolder(term_file)
    if not folder.accounts.exists():
        raise InputError(f"Nobody has been invited to the site of {term_file}.")
    with closing(Accounts(folder)) as accounts, accounts.transaction():
        for person in dict.fromkeys(people):
            if not accounts.revoke(person):
                raise InputError(f"{person} has no link and is not signed in. Nothing was revoked.")


def origin_of(url: str) -> str:
    """The address as a browser names it: in lower case, with no path and no default port."""
    try:
        parts = urlsplit(url.strip().lower())
        port = parts.port
    except ValueError:
        parts, port = urlsplit(""), None
    has_more = parts.path.strip("/") or parts.query or parts.fragment or parts.username
    if parts.scheme not in ("http", "https") or not parts.hostname or has_more:
        raise InputError(
            f"{url} is not an address such as https://marks.example.edu. "
            "The site needs a host name of its own, with no path."
        )
    if port == {"http": 80, "https": 443}[parts.scheme]:
        return f"{parts.scheme}://{parts.netloc.rpartition(':')[0]}"
    return f"{parts.scheme}://{parts.netloc}"


def remember_url(accounts: Accounts, origin: str) -> None:
    """The server answers under this name from now on. It always answers on this machine."""
    parts = urlsplit(origin)
    if parts.scheme == "https" or parts.hostname not in _LOOPBACK:
        accounts.public_url.set(origin)

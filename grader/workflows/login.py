"""Signs in to Moodle or Canvas, and keeps the token. `grader login` calls it."""

from collections.abc import Callable
from typing import Protocol

from grader.errors import InputError
from grader.intake.live import tokens
from grader.intake.live.addresses import site_of
from grader.intake.live.canvas import oauth
from grader.intake.live.canvas.api import is_canvas
from grader.intake.live.connection import Connection
from grader.intake.live.moodle.api import MoodleApi, is_moodle, token_for


class Ask(Protocol):
    def __call__(self, question: str, is_secret: bool = False) -> str: ...


def login(address: str, port: int, ask: Ask, open_page: Callable[[str], None]) -> str:
    """Return the site that the token is kept for."""
    connection = Connection(site_of(address))
    tokens.require_keyring()
    if is_moodle(connection):
        credentials = _sign_in_to_moodle(connection, ask)
    elif is_canvas(connection):
        client_id = ask("Id of the Canvas developer key").strip()
        secret = ask("Its secret", is_secret=True).strip()
        if not (client_id and secret):
            raise InputError(
                "Canvas needs a developer key. Ask its administrator for one with the redirect "
                f"URI http://127.0.0.1:{port}/."
            )
        credentials = oauth.sign_in(connection, client_id, secret, port, open_page)
    else:
        raise InputError(
            f"{connection.site} is neither a Moodle nor a Canvas. Give the address of its front "
            "page. For other systems, grade a download."
        )
    tokens.keep(connection.site, credentials)
    return connection.site


def _sign_in_to_moodle(connection: Connection, ask: Ask) -> tokens.Credentials:
    if username := ask("Moodle username (or nothing, to give a key)").strip():
        credentials = token_for(connection, username, ask("Password", is_secret=True))
    else:
        key = ask("Your key for the mobile web service", is_secret=True)
        credentials = tokens.Credentials(key.strip())
    MoodleApi(connection.site, credentials).site_info()  # which refuses a wrong key
    return credentials

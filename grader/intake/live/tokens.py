"""Keeps each site's token in the system's keyring. GRADER_TOKEN overrides it."""

import json
import os
from dataclasses import asdict, dataclass

import keyring
from keyring.errors import KeyringError

from grader.errors import InputError
from grader.intake.live.connection import NotSignedIn

VARIABLE = "GRADER_TOKEN"
_SERVICE = "grader"
_NO_KEYRING = (
    "This machine has no keyring that the grader can open, and a token is kept nowhere else. "
    f"Unlock or install one, or put a token in the environment variable {VARIABLE}."
)


@dataclass(frozen=True, repr=False)
class Credentials:
    token: str
    refresh_token: str = ""  # with the next two, it gets a new token by OAuth2
    client_id: str = ""
    client_secret: str = ""

    def __post_init__(self) -> None:
        if not (self.token.isascii() and self.token.isprintable()) or " " in self.token:
            raise NotSignedIn("The token holds a space or an odd character. Copy it again.")

    @property
    def secrets(self) -> tuple[str, ...]:
        return self.token, self.refresh_token, self.client_secret


def credentials_for(site: str) -> Credentials:
    if token := os.environ.get(VARIABLE, "").strip():
        return Credentials(token)
    try:
        return Credentials(**json.loads(keyring.get_password(_SERVICE, site) or ""))
    except (KeyringError, ValueError, TypeError):
        raise NotSignedIn(
            f"You are not signed in to {site}. Run `grader login {site}`, or set {VARIABLE}."
        ) from None


def refused_token(site: str) -> NotSignedIn:
    remedy = f"Run `grader login {site}`."
    if os.environ.get(VARIABLE, "").strip():
        remedy = f"Put a new one in {VARIABLE}, or unset that and run `grader login {site}`."
    return NotSignedIn(f"{site} refuses the token: it has expired, or is not this site's. {remedy}")


def require_keyring() -> None:
    """Refuse before a password is asked for, if its token could not be kept."""
    try:
        keyring.get_password(_SERVICE, "")
    except KeyringError:
        raise InputError(_NO_KEYRING) from None


def keep(site: str, credentials: Credentials) -> None:
    text = json.dumps(asdict(credentials))
    try:
        keyring.set_password(_SERVICE, site, text)
        is_kept = keyring.get_password(_SERVICE, site) == text
    except KeyringError:
        is_kept = False
    if not is_kept:
        raise InputError(_NO_KEYRING)

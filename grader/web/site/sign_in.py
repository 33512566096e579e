"""Signing in by a personal link or from an LMS, and signing out. There are no passwords."""

from flask import Blueprint, abort, current_app, redirect, request
from werkzeug.wrappers import Response

from grader.model.suite import digest
from grader.record.site.accounts import SESSION_SECONDS, Account
from grader.web.access import ANYONE, SIGNED_IN, STRANGER, Role, Visitor, allow
from grader.web.site.context import back, count_against, the_site
from grader.workflows.site.site import Site

WRONG_LINKS = "20/minute"  # from one address
SIGN_INS = "30/minute"  # by one person

TOO_MANY = "There have been too many attempts to sign in. Wait a minute, and try again."

sign_in = Blueprint("sign_in", __name__)


def cookie_name(site: Site) -> str:
    """Cookies do not tell ports apart, so each site's has a name of its own."""
    return f"grader-{digest(str(site.folder.root.resolve()))[:8]}"


def identify() -> Visitor:
    site = the_site()
    token = request.cookies.get(current_app.config["COOKIE"])
    account = site.accounts.owner_of_session(token) if token else None
    role = site.role_of(account) if account else ""
    return Visitor(account.person, Role(role)) if account and role else STRANGER


def is_https() -> bool:
    public = the_site().accounts.public_url.get()
    return request.is_secure or public == f"https://{request.host.lower()}"


def signed_in(account: Account, address: str = "/") -> Response:
    """A redirect that carries a new session."""
    count_against(SIGN_INS, "sign-in", repr(account), refusal=TOO_MANY)
    response = redirect(address, 303)
    response.set_cookie(
        current_app.config["COOKIE"],
        the_site().accounts.new_session(account),
        max_age=SESSION_SECONDS,
        secure=is_https(),
        httponly=True,
        samesite="Lax",  # a link in an email, and an LMS, are other sites
    )
    return response


@sign_in.get("/in/<token>")
@allow(*ANYONE)
def by_link(token: str) -> Response:
    account = the_site().accounts.owner_of_link(token)
    if account is None or not the_site().role_of(account):
        count_against(WRONG_LINKS, "wrong link", request.remote_addr or "", refusal=TOO_MANY)
        abort(403, "This link does not work. It may be cut short, or revoked. Ask for a new one.")
    return signed_in(account)


@sign_in.post("/out")
@allow(*SIGNED_IN)
def sign_out() -> Response:
    the_site().accounts.end_session(request.cookies[current_app.config["COOKIE"]])
    response = back("/", "You have signed out.")
    response.delete_cookie(current_app.config["COOKIE"])
    return response

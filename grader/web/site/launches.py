"""The three addresses that an LMS is given when the site is registered there as an LTI 1.3 tool."""

import threading
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, abort, current_app, jsonify, make_response, request
from jwt import PyJWTError
from pylti1p3.contrib.flask.message_launch import FlaskMessageLaunch
from pylti1p3.contrib.flask.oidc_login import FlaskOIDCLogin
from pylti1p3.contrib.flask.request import FlaskRequest
from pylti1p3.exception import LtiException, OIDCException
from pylti1p3.launch_data_storage.base import LaunchDataStorage
from werkzeug.wrappers import Response

from grader.errors import GraderFault, InputError
from grader.gradebook.term.settings import LtiTable
from grader.web.access import ANYONE, allow
from grader.web.site.context import count_against, show, the_site
from grader.web.site.sign_in import TOO_MANY, is_https, signed_in
from grader.workflows.site.lti.connection import TimedSession, public_key_set, tool_config
from grader.workflows.site.lti.people import CLAIM, admit, take_roster

LAUNCHES = "2000/minute"  # steps from one address, which may be a whole lecture hall's
NONCE_SECONDS = 300
CALLED_BY_THE_LMS = ("launches.login", "launches.launch")

launches = Blueprint("launches", __name__, url_prefix="/lti")


class Nonces(LaunchDataStorage[Any]):
    """The nonces of launches that have begun. Each serves once, so none can be replayed."""

    def __init__(self) -> None:
        self._ends: dict[str, float] = {}  # the oldest first
        self._lock = threading.Lock()

    def get_session_cookie_name(self) -> None:
        return None  # the library's state cookie ties a launch to its browser

    def can_set_keys_expiration(self) -> bool:
        return False

    def get_value(self, key: str) -> None:
        return None

    def set_value(self, key: str, value: Any, exp: int | None = None) -> None:
        with self._lock:
            now = time.monotonic()
            while self._ends and next(iter(self._ends.values())) < now:
                del self._ends[next(iter(self._ends))]
            self._ends[key] = now + NONCE_SECONDS

    def check_value(self, key: str) -> bool:
        with self._lock:
            return self._ends.pop(key, 0.0) > time.monotonic()


@launches.get("/keys")
@allow(*ANYONE)
def keys() -> Response:
    return jsonify(public_key_set(the_site().folder))


@launches.route("/login", methods=["GET", "POST"])
@allow(*ANYONE)
def login() -> Response:
    lti = _registration()
    if request.values.get("iss") != lti.issuer:
        abort(400, "This site is not registered with that LMS. Check `issuer` in the [lti] table.")
    if request.headers.get("Sec-Fetch-Dest") == "iframe":
        # A frame in another site may keep no cookie, so the launch goes on in a tab.
        response = make_response(show("new_tab", address=f"?{urlencode(request.values)}"))
        response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'self'"
        return response
    config, nonces = tool_config(lti, the_site().folder), current_app.config["NONCES"]
    begun = FlaskOIDCLogin(_request(), config, launch_data_storage=nonces)
    origin = the_site().accounts.public_url.get() or request.host_url.rstrip("/")
    try:
        return make_response(begun.redirect(f"{origin}/lti/launch"))
    except OIDCException as error:
        abort(400, f"The LMS's request is not complete: {error}.")


@launches.post("/launch")
@allow(*ANYONE)
def launch() -> Response:
    site = the_site()
    message = FlaskMessageLaunch(
        _request(),
        tool_config(_registration(), site.folder),
        launch_data_storage=current_app.config["NONCES"],
        requests_session=TimedSession(),
    )
    # An LMS's clock may be a little ahead. The library checks the audience by itself.
    message.set_jwt_verify_options({"verify_aud": False, "verify_iat": False})
    try:
        claims: Any = message.get_launch_data()
    # The library reads the token before it checks it, so a malformed one can raise almost anything.
    except (LtiException, PyJWTError, AttributeError, LookupError, TypeError) as error:
        reason = str(error)[:200].rstrip(".")
        abort(403, f"That launch could not be checked ({reason}). Open it from the LMS again.")
    try:
        account = admit(site, claims)
    except InputError as error:
        abort(403, str(error))
    if site.role_of(account) == "instructor":
        with suppress(InputError, GraderFault):  # the button on the Students page says why
            take_roster(site, account.person)
    assignment = claims.get(f"{CLAIM}custom", {}).get("assignment")
    is_listed = assignment in site.assignments()
    return signed_in(account, f"/a/{assignment}" if is_listed else "/")


def _registration() -> LtiTable:
    count_against(LAUNCHES, "launch", request.remote_addr or "", refusal=TOO_MANY)
    return the_site().settings.lti or abort(400, "The term file has no [lti] table.")


def _request() -> Any:
    return FlaskRequest(session={}, request_is_secure=is_https())  # type: ignore[no-untyped-call]

"""Signs in to Canvas by OAuth2: the browser comes back to a port on this machine with a code."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

from grader.errors import InputError
from grader.intake.live.canvas import replies
from grader.intake.live.connection import Connection, with_retries
from grader.intake.live.tokens import Credentials, refused_token

PATIENCE_SECONDS = 600  # for the person at the browser


def sign_in(
    connection: Connection, client_id: str, secret: str, port: int, show: Callable[[str], None]
) -> Credentials:
    """`show` is given the address to open in a browser."""
    state, received = secrets.token_urlsafe(), {}

    class Callback(BaseHTTPRequestHandler):
        timeout = 5  # a browser may open a connection and send nothing

        def do_GET(self) -> None:
            query = {key: each[0] for key, each in parse_qs(urlsplit(self.path).query).items()}
            if query.get("state") != state:
                self.send_error(404)
                return
            received.update(query)
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can close this page, and go back to the terminal.")

        def log_message(self, *_: object) -> None:
            """The address holds the code."""

    try:
        server = HTTPServer(("127.0.0.1", port), Callback)
    except OSError as error:
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Give --port.") from error
    with server:
        back = f"http://127.0.0.1:{server.server_port}/"
        query = {"client_id": client_id, "response_type": "code", "redirect_uri": back}
        show(f"{connection.site}/login/oauth2/auth?{urlencode({**query, 'state': state})}")
        server.timeout, deadline = 1, time.monotonic() + PATIENCE_SECONDS
        while not received and time.monotonic() < deadline:
            server.handle_request()
    if "code" not in received:
        raise InputError("Canvas was not told to let the grader in. Run `grader login` again.")
    client = Credentials("", "", client_id, secret)
    grant = {"grant_type": "authorization_code", "code": received["code"], "redirect_uri": back}
    if credentials := _exchange(connection, client, grant):
        return credentials
    raise InputError("Canvas refuses the developer key. Check its id and its secret.")


def refreshed(connection: Connection, old: Credentials) -> Credentials:
    """Canvas's tokens last an hour, and the refresh token until the user revokes it."""
    grant = {"grant_type": "refresh_token", "refresh_token": old.refresh_token}
    if old.refresh_token and (credentials := _exchange(connection, old, grant)):
        return credentials
    raise refused_token(connection.site)


def _exchange(
    connection: Connection, old: Credentials, grant: Mapping[str, str]
) -> Credentials | None:
    form = {"client_id": old.client_id, "client_secret": old.client_secret, **grant}
    url = f"{connection.site}/login/oauth2/token"
    reply = with_retries(lambda: connection.send("POST", url, data=form))
    if reply.status != 200:
        return None
    new = reply.parse(replies.Tokens)
    return replace(
        old, token=new.access_token, refresh_token=new.refresh_token or old.refresh_token
    )

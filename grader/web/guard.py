"""Refuses requests that another site made, and sets the headers that every answer carries.

Host is checked against DNS rebinding. Origin is checked against forged forms, whether they come
from another site or from another server on this machine.
"""

import re
from collections.abc import Callable, Collection

from flask import Flask, Response, request

# Any port, since an SSH tunnel may end on another than ours.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(
    app: Flask,
    public_origin: Callable[[], str] = str,
    called_from_elsewhere: Collection[str] = (),
) -> None:
    """`public_origin` gives the address of a proxy in front, such as https://marks.example.edu.

    `called_from_elsewhere` are the endpoints to which an LMS sends people, with no Origin check.
    """

    @app.before_request
    def refuse_other_sites() -> Response | None:
        host, public = request.headers.get("Host", ""), public_origin()
        ours = {public} if public else set()
        if not public or host.lower() != public.partition("://")[2]:
            if not _LOOPBACK.fullmatch(host):
                return _refuse("This page is not served under that name. Use your own link.")
            ours.add(f"http://{host}")
        if request.endpoint in called_from_elsewhere:
            return None
        origin = request.headers.get("Origin")
        if origin not in ours and (origin or request.method not in ("GET", "HEAD")):
            return _refuse("This request came from another page.")
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def _refuse(message: str) -> Response:
    return Response(message, 403, mimetype="text/plain")

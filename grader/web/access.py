"""Says who may use each route, and turns everyone else away.

A route names its roles with `@allow(...)`. One that names none is refused to everybody.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from flask import Flask, abort, g, request

View = TypeVar("View", bound=Callable[..., object])


class Role(StrEnum):
    INSTRUCTOR = "instructor"
    MARKER = "marker"
    STUDENT = "student"
    STRANGER = "stranger"  # not signed in


STAFF = (Role.INSTRUCTOR, Role.MARKER)
SIGNED_IN = (*STAFF, Role.STUDENT)
ANYONE = (*SIGNED_IN, Role.STRANGER)


@dataclass(frozen=True)
class Visitor:
    id: str
    role: Role


STRANGER = Visitor("", Role.STRANGER)


def allow(*roles: Role) -> Callable[[View], View]:
    """Put this under a route's decorator."""

    def declare(view: View) -> View:
        view.roles = frozenset(roles)  # type: ignore[attr-defined]
        return view

    return declare


def visitor() -> Visitor:
    """Whoever made the present request."""
    found: Visitor = g.get("visitor", STRANGER)
    return found


def enforce_roles(app: Flask, identify: Callable[[], Visitor]) -> None:
    """Before each request, refuse it unless its route allows whoever `identify` names."""

    @app.before_request
    def admit() -> None:
        g.visitor = identify()
        if request.endpoint is None:
            return  # Flask answers that there is no such page
        view = app.view_functions[request.endpoint]
        if g.visitor.role not in getattr(view, "roles", ()):
            abort(403)

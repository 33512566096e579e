"""Says who on the site each of the LMS's users is, and takes the class from the LMS.

A user is tied to one person at their first launch, or when the roster is taken, and stays so.
"""

import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pylti1p3.names_roles import NamesRolesProvisioningService

from grader.errors import InputError
from grader.files import write_atomically
from grader.gradebook.roster import id_key
from grader.gradebook.sheet import sheet_text
from grader.intake.download import file_name
from grader.model.suite import digest
from grader.model.text import counted, printable
from grader.record.site.accounts import Account, LmsServices, LmsUser
from grader.record.site.overview import SiteStudent, id_tag
from grader.workflows.site.lti.connection import Connector, calling_the_lms
from grader.workflows.site.site import Site

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_GRADEBOOK = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
# Only roles in the course count. Someone who teaches elsewhere at the institution is no instructor.
_COURSE_ROLE = re.compile(
    r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership(?:/\w+)?#)?(\w+)"
)
_KINDS = ("id", "username", "email")  # the hardest for a user to change comes first
_ENROLLING = threading.Lock()


def admit(site: Site, claims: Mapping[str, Any]) -> Account:
    """The account for a launch whose signature has been checked. Raises InputError to refuse it."""
    lti, course = site.settings.lti, str(claims.get(f"{CLAIM}context", {}).get("id", ""))
    if lti is None or lti.course is None:
        raise InputError(
            "This site is not tied to a course yet. If this is its course, the instructor adds "
            f'this line to the [lti] table of the term file: course = "{course}"'
        )
    if course != lti.course:
        raise InputError("This site belongs to another course.")
    _remember_services(site, course, claims)
    user = _as_user(
        {
            **claims,
            "user_id": claims.get("sub"),
            "roles": claims.get(f"{CLAIM}roles"),
            "lis_person_sourcedid": claims.get(f"{CLAIM}lis", {}).get("person_sourcedid"),
            "ext_user_username": claims.get(f"{CLAIM}ext", {}).get("user_username"),
        }
    )
    if not user.id or not user.role:
        raise InputError("The LMS lists you as neither a student nor staff of this course.")
    _enrol(site, [user])
    tied = site.accounts.lms_user(user.id)
    if tied is None or tied.role != user.role or not site.role_of(tied.account):
        raise InputError("You are not on this site's class list. Ask your instructor to add you.")
    return tied.account


def take_roster(site: Site, asked_by: str) -> str:
    """Read the course's members from the LMS, and say what came of it.

    Staff whom it no longer lists lose their role, but for the instructor who asked.
    """
    lti, services = site.settings.lti, site.accounts.lms_services.get()
    if lti is None or services is None or services.course != lti.course or not services.members_url:
        raise InputError("The LMS has not offered its roster. Open the site from the LMS first.")
    address: Any = {"context_memberships_url": services.members_url}
    with calling_the_lms():
        members = NamesRolesProvisioningService(Connector(lti, site.folder), address).get_members()
    active = [each for each in members if each.get("status", "Active") == "Active"]
    users = [user for user in map(_as_user, active) if user.id and user.role]
    strangers = _enrol(site, users)
    listed, left = {user.id for user in users}, []
    for user in site.accounts.lms_users():
        if user.id in listed or user.account == Account(asked_by, is_staff=True):
            continue
        if user.account.is_staff:
            site.accounts.forget_lms_user(user.id)
        elif site.role_of(user.account):
            left.append(user.person)
    said = f"The LMS lists {counted(sum(user.role == 'student' for user in users), 'student')}."
    if strangers:
        said += f" Not on the term's roster: {_some(user.name or user.id for user in strangers)}."
    if left:
        said += f" No longer in the LMS's course, so perhaps to withdraw: {_some(left)}."
    return said


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    if len(listed) <= 10:
        return ", ".join(listed)
    return f"{', '.join(listed[:10])} and {len(listed) - 10} more"


def _remember_services(site: Site, course: str, claims: Mapping[str, Any]) -> None:
    """A launch that leaves a service out does not take it away."""
    known = site.accounts.lms_services.get()
    services = known if known and known.course == course else LmsServices(course)
    if url := claims.get(_MEMBERS, {}).get("context_memberships_url"):
        services = replace(services, members_url=url)
    if url := claims.get(_GRADEBOOK, {}).get("lineitems"):
        services = replace(services, columns_url=url, scopes=tuple(claims[_GRADEBOOK]["scope"]))
    site.accounts.lms_services.set(services)


def _as_user(member: Mapping[str, Any]) -> LmsUser:
    def text(key: str) -> str:
        return " ".join(printable(str(member.get(key) or ""), 255).split())

    given = (text("lis_person_sourcedid"), text("ext_user_username"), text("email"))
    ids = {kind: id for kind, id in zip(_KINDS, given, strict=True) if id}
    name = text("name") or f"{text('given_name')} {text('family_name')}".strip()
    return LmsUser(text("user_id"), _role_among(member.get("roles") or ()), name, ids)


def _role_among(roles: Sequence[str]) -> str:
    names = {match[1] for match in map(_COURSE_ROLE.fullmatch, roles) if match}
    if names & {"TeachingAssistant", "Grader"}:  # an LMS sends these together with Instructor
        return "marker"
    if "Instructor" in names:
        return "instructor"
    return "student" if "Learner" in names else ""


def _enrol(site: Site, users: Sequence[LmsUser]) -> list[LmsUser]:
    """Tie each user to a person, and return those for whom there is none."""
    ours = f"{site.folder.root.name}/{site.folder.roster.name}"
    is_lms_class = site.settings.roster in (None, ours)
    strangers, has_news = [], False
    with _ENROLLING:
        with site.accounts.transaction():
            for user in users:
                known = site.accounts.lms_user(user.id)
                tied = _tie(site, user, known, is_lms_class)
                if tied is None:
                    strangers.append(user)
                elif tied != known:
                    site.accounts.save_lms_user(tied)
                    has_news |= tied.role == "student"
        if not (is_lms_class and has_news):
            return strangers
        _write_roster(site)
        if site.settings.roster is None:
            with site.term_file.editing() as document:
                document["roster"] = ours
    site.catch_up()
    return strangers


def _tie(site: Site, user: LmsUser, known: LmsUser | None, may_add: bool) -> LmsUser | None:
    """The user, with the person on the site whom they are, or None if there can be none.

    `known` is the user as last stored. With `may_add`, a student who is not on the roster joins it.
    """
    if known and known.account.is_staff == user.account.is_staff:
        return replace(known, role=user.role, name=user.name or known.name)
    if user.account.is_staff:
        listed = {id_key(table.id): table.id for table in site.settings.staff}
        found = [listed[id_key(id)] for id in _labels(user) if id_key(id) in listed]
        name = re.sub(r"[^\w .@'-]", "_", _first_label(user))[:50].lstrip(" .@'-")
        if found and not site.accounts.lms_user_of(Account(found[0], is_staff=True)):
            return replace(user, person=found[0])
        return _with_free_id(site, user, name or "staff")
    student = _student_for(site, user)
    if student is None:
        return _with_free_id(site, user, file_name(_first_label(user))) if may_add else None
    if site.accounts.lms_user_of(Account(student.id, is_staff=False)):
        return None  # another of the LMS's users is this student already
    return replace(user, person=student.id, ids={**user.ids, **student.ids})


def _labels(user: LmsUser) -> list[str]:
    return [user.ids[kind] for kind in ("username", "email", "id") if kind in user.ids]


def _first_label(user: LmsUser) -> str:
    return next(iter(_labels(user)), f"user-{digest(user.id)[:8]}")


def _with_free_id(site: Site, user: LmsUser, id: str) -> LmsUser:
    account = Account(id, user.account.is_staff)
    if site.role_of(account) or site.accounts.lms_user_of(account):
        id = f"{id}-{digest(user.id)[:6]}"
    return replace(user, person=id)


def _student_for(site: Site, user: LmsUser) -> SiteStudent | None:
    """The student who has one of the user's ids. A name is never used: a user can change it."""
    for kind in _KINDS:
        if kind not in user.ids:
            continue
        # An LMS's "sourced id" is a student number in one place, and a username in another.
        for roster_kind in dict.fromkeys((kind, "username")):
            found = site.overview.students(id_tag(roster_kind, user.ids[kind]), slice(0, 2))
            if len(found) == 1:
                return found[0]
    return None


def _write_roster(site: Site) -> None:
    """Write the class and the LMS's students as the roster. Only the instructor drops anyone."""
    people = {}
    for student in site.overview.students("all", slice(0, 1_000_000)):
        people[student.id] = (student.name, student.ids)
    for user in site.accounts.lms_users():
        if user.role == "student":
            people[user.person] = (user.name, user.ids)
    kinds = {"email": "Email", "id": "Student ID", "github": "GitHub username"}
    kinds |= {"canvas": "Canvas ID", "brightspace": "Brightspace ID"}
    rows = [["Username", "Name", *kinds.values()]]
    for id, (name, ids) in sorted(people.items()):
        rows.append([id, name, *(ids.get(kind, "") for kind in kinds)])
    write_atomically(site.folder.roster, sheet_text(rows))

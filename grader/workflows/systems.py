"""Connects to the system that an address names. To add one, give it a line here."""

from grader.errors import InputError
from grader.gradebook.live_class import repository_owners
from grader.gradebook.students import ClassList
from grader.intake.live.addresses import CanvasAddress, MoodleAddress, parse_address
from grader.intake.live.canvas.destination import CanvasDestination
from grader.intake.live.canvas.source import CanvasSource
from grader.intake.live.destination import Destination
from grader.intake.live.git import GitSource
from grader.intake.live.moodle.destination import MoodleDestination
from grader.intake.live.moodle.source import MoodleSource
from grader.intake.live.source import Source


def open_source(text: str, class_list: ClassList) -> Source:
    """Git needs the class list, to know whose repositories to look for."""
    address = parse_address(text)
    if isinstance(address, MoodleAddress):
        return MoodleSource(address)
    if isinstance(address, CanvasAddress):
        return CanvasSource(address)
    owners = repository_owners(class_list)
    if not any(owner.ids for owner in owners.values()) and not class_list.team_members:
        raise InputError(
            "A git+ source needs --roster FILE with a column headed Username or GitHub username."
        )
    return GitSource(address, owners)


def open_destination(text: str) -> Destination | None:
    """None for a system that has no gradebook."""
    address = parse_address(text)
    if isinstance(address, MoodleAddress):
        return MoodleDestination(address)
    if isinstance(address, CanvasAddress):
        return CanvasDestination(address)
    return None

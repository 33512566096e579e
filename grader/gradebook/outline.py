"""The assignment as far as marks and pages need it, so that those need no course."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.rubric import ManualPart
from grader.model.suite import HiddenResults


@dataclass(frozen=True)
class PartOutline:
    id: str
    title: str
    points: float
    cases: Mapping[str, str] = field(default_factory=dict)  # a hash of each one's input, by name


@dataclass(frozen=True)
class MistakeOutline:
    title: str
    hint: str


@dataclass(frozen=True)
class Outline:
    assignment: str
    title: str
    version: str  # a hash of the assignment's files that can bear on a mark
    seed: str
    wanted: WantedFiles
    parts: tuple[PartOutline, ...] = ()  # all of them, in the author's order
    manual: tuple[ManualPart, ...] = ()
    mistakes: Mapping[str, MistakeOutline] = field(default_factory=dict)
    hidden_results: HiddenResults = "verdicts"
    selector: str = ""  # a hash of `wanted`, and of the code that selects files by it
    course: str = ""  # its path from the output folder
    sandbox: str = "docker"
    is_carried: bool = False  # from an older folder, whose versions were named in another way

    @property
    def max_score(self) -> float:
        return round(sum(part.points for part in self.parts), 2)

    @property
    def runs_code(self) -> bool:
        return len(self.parts) > len(self.manual)

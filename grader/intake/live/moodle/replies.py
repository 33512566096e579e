"""The parts of Moodle's replies that the grader reads, under Moodle's own names."""

from pydantic import BaseModel

from grader.intake.live.connection import RemoteFile


class Numbered(BaseModel):
    id: int


class SiteInfo(BaseModel):
    userid: int
    fullname: str = ""


class Config(BaseModel):
    plugin: str
    subtype: str
    name: str
    value: str | None = None


class Assignment(BaseModel):
    id: int
    cmid: int
    name: str
    grade: float  # the maximum; below 0 for a scale
    duedate: int = 0
    cutoffdate: int = 0
    submissiondrafts: bool = False  # students must click Submit
    attemptreopenmethod: str = "none"
    maxattempts: int = -1
    teamsubmission: bool = False
    blindmarking: bool = False
    revealidentities: bool = False
    markingworkflow: bool = False
    gradepenalty: bool = False  # since Moodle 5
    configs: list[Config] = []

    @property
    def is_blind(self) -> bool:
        return self.blindmarking and not self.revealidentities

    def takes_feedback(self, plugin: str) -> bool:
        """`plugin` is "comments" or "file". What a plugin that is off is sent, it drops."""
        enabled = Config(plugin=plugin, subtype="assignfeedback", name="enabled", value="1")
        return enabled in self.configs


class Course(BaseModel):
    assignments: list[Assignment]


class Courses(BaseModel):
    courses: list[Course]


class Group(BaseModel):
    id: int
    name: str


class User(BaseModel):
    id: int
    fullname: str = ""
    recordid: int = -1  # their number under blind marking
    email: str = ""
    username: str = ""
    idnumber: str = ""
    groups: list[Group] = []
    groupid: int | None = None  # of their team in this assignment
    groupname: str = ""


class Dates(BaseModel):
    """With any override, but without an extension."""

    duedate: int = 0
    cutoffdate: int = 0


class File(BaseModel):
    filename: str
    filepath: str = "/"
    filesize: int
    fileurl: str
    timemodified: int = 0

    @property
    def remote(self) -> RemoteFile:
        return RemoteFile((self.filepath + self.filename).lstrip("/"), self.filesize, self.fileurl)


class FileArea(BaseModel):
    files: list[File] = []


class EditorField(BaseModel):
    text: str | None = None


class Plugin(BaseModel):
    type: str
    fileareas: list[FileArea] = []
    editorfields: list[EditorField] = []


class WithPlugins(BaseModel):
    plugins: list[Plugin] = []

    @property
    def files(self) -> list[File]:
        files = []
        for plugin in self.plugins:
            if plugin.type == "file":
                for area in plugin.fileareas:
                    files += area.files
        return files

    @property
    def comment(self) -> str:
        for plugin in self.plugins:
            if plugin.type == "comments" and plugin.editorfields:
                return plugin.editorfields[0].text or ""
        return ""


class Submission(WithPlugins):
    id: int
    userid: int  # 0 in a team's own row, which has the files
    groupid: int = 0
    attemptnumber: int = 0
    timemodified: int
    status: str


class Grade(BaseModel):
    userid: int
    attemptnumber: int = 0
    timemodified: int = 0
    grade: float | str | None = None

    @property
    def mark(self) -> float | None:
        """Moodle has -1 for none."""
        number = -1.0 if self.grade in (None, "") else float(self.grade or 0)
        return number if number >= 0 else None


class LastAttempt(BaseModel):
    submission: Submission | None = None
    teamsubmission: Submission | None = None
    submissiongroup: int | None = None
    gradingstatus: str = ""  # under a marking workflow, its state


class PreviousAttempt(BaseModel):
    attemptnumber: int = 0
    submission: Submission | None = None
    grade: Grade | None = None
    feedbackplugins: list[Plugin] = []

    @property
    def feedback(self) -> WithPlugins:
        return WithPlugins(plugins=self.feedbackplugins)


class Status(BaseModel):
    lastattempt: LastAttempt = LastAttempt()
    feedback: WithPlugins = WithPlugins()
    previousattempts: list[PreviousAttempt] = []

    @property
    def latest(self) -> Submission | None:
        return self.lastattempt.teamsubmission or self.lastattempt.submission

    @property
    def last_marked(self) -> PreviousAttempt | None:
        """The earlier attempt whose mark the gradebook shows until the latest has one."""
        marked = [
            each for each in self.previousattempts if each.grade and each.grade.mark is not None
        ]
        return max(marked, key=lambda each: each.attemptnumber, default=None)


class Flags(BaseModel):
    userid: int
    extensionduedate: int | None = None


class Rows(BaseModel):
    submissions: list[Submission] = []
    userflags: list[Flags] = []
    grades: list[Grade] = []


class Warning(BaseModel):
    warningcode: str = ""


class RowsByAssignment(BaseModel):
    assignments: list[Rows]
    warnings: list[Warning] = []


class Uploaded(BaseModel):
    itemid: int

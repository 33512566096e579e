"""The parts of Canvas's replies that the grader reads, under Canvas's own names."""

from pydantic import AwareDatetime, BaseModel


class Numbered(BaseModel):
    id: int


class Course(BaseModel):
    time_zone: str | None = None


class Assignment(BaseModel):
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    due_at: AwareDatetime | None = None
    lock_at: AwareDatetime | None = None
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = None
    anonymous_grading: bool | None = None
    anonymize_students: bool | None = None  # until the marks are posted
    post_manually: bool | None = None
    moderated_grading: bool | None = None
    grades_published: bool | None = None

    @property
    def is_blind(self) -> bool:
        if self.anonymize_students is None:
            return bool(self.anonymous_grading)
        return self.anonymize_students


class Override(BaseModel):
    student_ids: list[int] | None = None
    group_id: int | None = None
    course_section_id: int | None = None
    lock_at: AwareDatetime | None = None


class User(BaseModel):
    id: int
    name: str = ""
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None


class Enrollment(BaseModel):
    type: str = "StudentEnrollment"
    course_section_id: int | None = None
    user: User


class Group(BaseModel):
    id: int | None = None
    name: str | None = None


class Attachment(BaseModel):
    id: int
    display_name: str
    size: int | None = None
    url: str | None = None


class Version(BaseModel):
    attempt: int | None = None
    group: Group | None = None  # the student's at that time
    submitted_at: AwareDatetime | None = None
    attachments: list[Attachment] | None = None


class Comment(BaseModel):
    id: int
    author_id: int | None = None
    comment: str | None = None
    attachments: list[Attachment] | None = None


class Submission(Version):
    user_id: int
    cached_due_date: AwareDatetime | None = None
    excused: bool | None = None
    late: bool | None = None
    late_policy_status: str | None = None
    score: float | None = None
    entered_score: float | None = None
    points_deducted: float | None = None
    grader_id: int | None = None
    grade_matches_current_submission: bool | None = None
    submission_history: list[Version] = []
    submission_comments: list[Comment] = []

    @property
    def mark(self) -> float | None:
        """As a person entered it. What Canvas gave for missing work that has since come is none."""
        has_no_grader = "grader_id" in self.model_fields_set and self.grader_id is None
        if self.score is None or (has_no_grader and self.grade_matches_current_submission is False):
            return None
        if self.entered_score is None:
            return self.score + (self.points_deducted or 0)
        return self.entered_score


class LatePolicy(BaseModel):
    late_submission_deduction_enabled: bool = False


class LatePolicyReply(BaseModel):
    late_policy: LatePolicy | None = None


class UploadTicket(BaseModel):
    upload_url: str
    upload_params: dict[str, str | int | None] = {}


class Tokens(BaseModel):
    access_token: str
    refresh_token: str = ""

"""What the judge found for one student. This is the evidence, and all else is made from it."""

import dataclasses
import hashlib
import re
from dataclasses import dataclass, field
from typing import Any, Self

from agentmdp_grader.judge.lab import Verdict
from agentmdp_grader.lms.system import Identity

GRADED = "graded"
GRADER_ERROR = "grader error"  # the one status that is tried again on the next run
RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


@dataclass
class Record:
    identity: Identity
    lab: str
    lab_version: int
    grader_version: str
    seed: int
    file: str
    sha256: str
    submitted: str = ""  # the LMS's time, where it gives one
    late: bool | None = None  # the LMS's word, where it gives one
    download: str = ""  # where the file came from
    replaced: list[str] = field(default_factory=list)  # the files that this one took over from
    status: str = GRADED
    reason: str = ""
    notes: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    cell_errors: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    other_text: str = ""  # prose that the student added elsewhere

    @property
    def scores(self) -> dict[str, int]:
        """The automatic marks, by question."""
        scores: dict[str, int] = {}
        for verdict in self.verdicts:
            scores[verdict.question] = scores.get(verdict.question, 0) + verdict.earned
        return scores

    @property
    def score(self) -> int:
        return sum(verdict.earned for verdict in self.verdicts)

    @property
    def is_untouched(self) -> bool:
        """Only then is it safe to give the writing 0 unread, since it could be anywhere."""
        has_text = self.other_text or any(self.written.values())
        return (
            bool(self.verdicts)
            and not has_text
            and all(v.outcome == "to do" for v in self.verdicts)
        )

    @property
    def basis(self) -> tuple[object, ...]:
        """Everything that the marks depend on."""
        return self.sha256, self.lab, self.lab_version, self.grader_version, self.seed

    def as_data(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"identity": self.identity._asdict()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        verdicts = [Verdict(**v | {"failures": tuple(v["failures"])}) for v in data["verdicts"]]
        typed: dict[str, Any] = {"identity": Identity(**data["identity"]), "verdicts": verdicts}
        return cls(**data | typed)


def student_key(student: str) -> str:
    """A name for the student that no spreadsheet or file system will alter."""
    return "id-" + hashlib.sha256(student.encode()).hexdigest()[:10]


def file_stem(student: str) -> str:
    """The label itself where that is safe, and distinct even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", student) and not RESERVED_ON_WINDOWS.fullmatch(
        student
    ):
        return student
    readable = re.sub(r"[^\w-]+", "_", student)[:40].strip("_-") or "student"
    return f"{readable}~{student_key(student)[3:]}"

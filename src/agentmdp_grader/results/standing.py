"""One student's final marks: the judge's, with the instructor's on top."""

from dataclasses import dataclass
from datetime import datetime

from agentmdp_grader.judge.lab import Lab
from agentmdp_grader.lms.system import Identity
from agentmdp_grader.results.manual import Manual
from agentmdp_grader.results.records import GRADED, Record


@dataclass(frozen=True)
class Policy:
    due: datetime | None = None
    late_penalty: float = 0  # a percentage of the marks earned
    automatic_only: bool = False  # leave the written questions out of the total

    def out_of(self, lab: Lab) -> int:
        return lab.points + (0 if self.automatic_only else sum(q.points for q in lab.written))


@dataclass(frozen=True, slots=True)
class Standing:
    identity: Identity
    status: str
    score: int | None  # the automatic marks alone, whatever was overridden
    marks: dict[str, float | None]  # by question. None is still to be marked.
    overridden: list[str]
    late: bool | None
    penalty: float
    total: float | None

    @property
    def awaiting(self) -> list[str]:
        if self.status != GRADED or self.total is not None:
            return []
        return [name for name, mark in self.marks.items() if mark is None]


def standing(
    record: Record, manual: Manual, lab: Lab, policy: Policy, late: bool | None
) -> Standing:
    """`late` is the gradebook's word, which counts only if there is no other."""
    is_graded = record.status == GRADED
    marks: dict[str, float | None] = {q.name: record.scores.get(q.name) for q in lab.questions}
    overridden = [name for name in (*marks, "total") if name in manual.marks]
    for question in () if policy.automatic_only else lab.written:
        marks[question.name] = 0 if record.is_untouched else None
    marks |= {name: mark for name, mark in manual.marks.items() if name in marks}

    by_clock = None
    if policy.due and record.submitted:
        by_clock = datetime.fromisoformat(record.submitted) > policy.due
    late = next(
        (word for word in (manual.late, by_clock, record.late, late) if word is not None), None
    )

    penalty, total = 0.0, manual.marks.get("total")
    if total is None and None not in marks.values():
        earned = sum(filter(None, marks.values()))
        penalty = round(earned * policy.late_penalty / 100, 2) if late else 0
        total = earned - penalty
    score = record.score if is_graded else None
    return Standing(record.identity, record.status, score, marks, overridden, late, penalty, total)

"""What a lab is made of, and the one judge that marks it."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

from agentmdp_grader.judge.answering import PROSE_PROMPT
from agentmdp_grader.judge.answers import Answers, ToDoError, Transport, WrongError

PRACTICE_SEED = 0  # students' own checks use it, so a failing case stays put while they mend it


class Part(NamedTuple):
    """Earns all its points, unless `test` raises WrongError."""

    title: str
    points: int
    test: Callable[[Answers, Random], None]


class Question(NamedTuple):
    name: str
    title: str
    answer_names: tuple[str, ...]
    parts: tuple[Part, ...]
    withheld: tuple[str, ...] = ()  # functions of the course that would answer it outright

    @property
    def points(self) -> int:
        return sum(part.points for part in self.parts)


class Criterion(NamedTuple):
    points: int
    text: str


class WrittenQuestion(NamedTuple):
    name: str
    title: str
    answer_name: str
    rubric: tuple[Criterion, ...]

    @property
    def points(self) -> int:
        return sum(criterion.points for criterion in self.rubric)


class Lab(NamedTuple):
    name: str
    version: int  # raised whenever a change could move a mark
    questions: tuple[Question, ...]
    written: tuple[WrittenQuestion, ...]

    @property
    def points(self) -> int:
        """The automatic points."""
        return sum(question.points for question in self.questions)

    @property
    def answer_names(self) -> list[str]:
        automatic = [name for question in self.questions for name in question.answer_names]
        return automatic + [question.answer_name for question in self.written]


@dataclass(frozen=True)
class Verdict:
    """The mark for one part. The last five fields are WrongError's."""

    question: str
    part: str
    points: int
    outcome: Literal["right", "wrong", "to do"]
    problem: str = ""
    case: str = ""
    hint: str = ""
    misconception: str = ""
    failures: tuple[str, ...] = ()

    @property
    def earned(self) -> int:
        return self.points if self.outcome == "right" else 0


def secret_seed() -> int:
    """A seed for grading, whose cases no student can foresee."""
    return secrets.randbelow(10**15)


def judge(question: Question, transport: Transport, seed: int) -> list[Verdict]:
    """Mark each part on cases that depend on the seed alone."""
    answers, verdicts = Answers(transport, question.withheld), []
    for part in question.parts:
        about = (question.name, part.title, part.points)
        try:
            part.test(answers, Random(f"{seed} {question.name} {part.title}"))
        except ToDoError:
            verdicts.append(Verdict(*about, "to do"))
        except WrongError as wrong:
            verdicts.append(Verdict(*about, "wrong", **vars(wrong)))
        else:
            verdicts.append(Verdict(*about, "right"))
    return verdicts


def written_answer(question: WrittenQuestion, transport: Transport) -> str:
    """The student's text, or "" if there is none."""
    try:
        text = Answers(transport).value(question.answer_name)
    except (ToDoError, WrongError):
        return ""
    return text.replace(PROSE_PROMPT, "").strip() if isinstance(text, str) else ""

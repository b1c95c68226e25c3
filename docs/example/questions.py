"""The retries lab."""

from random import Random

from agentmdp_grader.judge.answers import Answers
from agentmdp_grader.judge.comparing import Misconception, compare
from agentmdp_grader.judge.lab import Criterion, Lab, Part, Question, WrittenQuestion


def some_try_works(chance: float, tries: int) -> float:
    return 1 - (1 - chance) ** tries


ADDING = Misconception(
    "Adds the chances",
    lambda chance, tries: chance * tries,
    "That can exceed 1. What is the chance that every try fails?",
)


def _any_number_of_tries(answers: Answers, rng: Random) -> None:
    # Every seed gets every number of tries, so that a mark does not depend on luck.
    cases = [(rng.randint(5, 60) / 100, tries) for tries in range(6)]
    compare(answers, some_try_works, cases, "Try it by hand for 0, 1 and 2 tries.", [ADDING])


SOME_TRY = Question(
    "q1",
    "Some try works",
    ("some_try_works",),
    (Part("Any number of tries", 2, _any_number_of_tries),),
)
TOO_HOPEFUL = WrittenQuestion(
    "q2",
    "When is that too hopeful?",
    "too_hopeful",
    (Criterion(1, "Names a cause that makes tries fail together."),),
)
LAB = Lab("retries", version=1, questions=(SOME_TRY,), written=(TOO_HOPEFUL,))

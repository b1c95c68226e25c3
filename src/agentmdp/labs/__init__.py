"""The labs. A lab notebook imports `checker`, and the contract lab also `replay`.

Importing this package loads no question, so students' code can run in a process that has never
held an expected value.
"""

from collections.abc import Callable
from typing import Any

from agentmdp.labs.course import COURSE

__all__ = ["checker"]


def checker(lab: str, namespace: dict[str, Any]) -> Callable[..., None]:
    """The `check` function for a notebook whose `globals()` are `namespace`.

    `check("q1")` reports on one question, and `check()` on all of them.
    """
    from agentmdp_grader.judge.in_notebook import make_check

    return make_check(COURSE.lab(lab), namespace)

"""This course, as the grader is told of it."""

from typing import Any, NamedTuple

from agentmdp import MDP, __version__
from agentmdp.sources import book_folder
from agentmdp_grader.course import Course
from agentmdp_grader.judge.codec import EXTENSIONS, Extension

COURSE = Course(
    package="agentmdp",
    version=__version__,
    questions="agentmdp.labs.questions",
    checker="agentmdp.labs.checker",
    handouts=str(book_folder() / "labs"),
    preloaded=("scipy.optimize", "scipy.special"),
    root_file="_toc.yml",
    own_folders=(
        "_build",
        "benchmarks",
        "docs",
        "lessons",
        "reference",
        "solutions",
        "src",
        "tests",
    ),
    lab_folders=("labs", "my-labs"),
    build_folder="_build",
)


class SentMDP(NamedTuple):
    """What reaches the judge of a student's MDP. It is checked afresh."""

    rows: Any
    start: Any
    gamma: Any


EXTENSIONS["mdp"] = Extension(MDP, lambda mdp: (mdp.rows(), mdp.start, mdp.gamma), SentMDP)

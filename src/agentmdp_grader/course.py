"""All that the grader is told of a course. It is plain data, to be sent between processes."""

import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from agentmdp_grader.judge.lab import Lab


@dataclass(frozen=True)
class Course:
    package: str  # what students import, and the key of the handouts' own metadata
    version: str
    questions: str  # a package, hidden from students' code, whose every module defines a `LAB`
    checker: str  # the function that gives a notebook its `check`, which is idle while it is marked
    handouts: str  # the folder of each lab's NAME.ipynb
    preloaded: tuple[str, ...] = ()  # slow modules that students use, imported once for a class
    # For students who hand in their whole copy of the course:
    root_file: str = ""  # the file that marks the top of one
    own_folders: tuple[str, ...] = ()  # where its files are the course's and not the student's
    lab_folders: tuple[str, ...] = ()  # where labs are done
    build_folder: str = ""  # where even its notebooks are the course's

    @property
    def lab_names(self) -> list[str]:
        return _lab_names(self.questions)

    @property
    def labs(self) -> list[Lab]:
        return [self.lab(name) for name in self.lab_names]

    def lab(self, name: str) -> Lab:
        """Only this lab's questions are loaded."""
        if name not in self.lab_names:
            listed = ", ".join(self.lab_names)
            raise ValueError(f"there is no lab called {name!r}: choose from {listed}")
        return _load(self.package, self.questions, name)

    def handout(self, lab_name: str) -> Path:
        return Path(self.handouts, f"{lab_name}.ipynb")


def package_folder(name: str) -> Path:
    return Path(import_module(name).__path__[0])


def package_files(folder: Path) -> list[Path]:
    """A package's code and data, as paths within it, without folders such as __pycache__."""
    inside = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return [path for path in inside if not any(part[0] in "_." for part in path.parts[:-1])]


@cache
def _lab_names(questions: str) -> list[str]:
    modules = pkgutil.iter_modules([str(package_folder(questions))])
    return [module.name.replace("_", "-") for module in modules]


@cache
def _load(package: str, questions: str, name: str) -> Lab:
    module = f"{questions}.{name.replace('-', '_')}"
    lab = getattr(import_module(module), "LAB", None)
    if not isinstance(lab, Lab) or lab.name != name:
        raise ValueError(f"{module} must define LAB, a Lab that is called {name!r}")
    # A question names what it withholds as the course's own package does.
    in_full = [
        question._replace(withheld=tuple(f"{package}.{short}" for short in question.withheld))
        for question in lab.questions
    ]
    return lab._replace(questions=tuple(in_full))

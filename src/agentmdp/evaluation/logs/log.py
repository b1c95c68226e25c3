"""What every reader hands over, and the choices that a user can make about reading."""

import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

Row: TypeAlias = tuple[int, tuple[str, ...]]  # its place in the file, and the cells asked for


@dataclass(frozen=True)
class Reading:
    """Each field is the flag of `agentmdp audit` that has its name."""

    task: Sequence[str] = ()
    trial: str | None = None
    success: str | None = None
    threshold: float | None = None
    where: Mapping[str, str] = field(default_factory=dict)
    pool: bool = False
    missing: Literal["skip", "fail"] = "skip"
    repeats: Literal["all", "first", "last"] = "all"


class Log(NamedTuple):
    """A table of text, whatever the file's format was."""

    path: Path
    names: list[str]  # of its columns
    rows: Callable[[Sequence[str | None]], Iterator[Row]]  # the column None is always empty
    place: Literal["line", "run"]  # what a row's number counts
    thousands: str = ","  # the mark that might group digits in this file


class LogError(ValueError):
    """The log cannot be used. `read_tally` adds the file's name."""


def quoted(text: str) -> str:
    """A cell or a name, short enough for a message."""
    short = reprlib.Repr()
    short.maxstring = 50
    return short.repr(text)


def listed(texts: Sequence[str], most: int = 4) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

"""Turning a log's rows into runs, while counting everything that is odd about them."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from agentmdp.evaluation.logs.columns import CRASH, ENDING, Columns
from agentmdp.evaluation.logs.log import Log, LogError, Reading, counted, listed, quoted
from agentmdp.evaluation.logs.outcomes import MISSING, read_outcome
from agentmdp_grader.files.text import plain

# Task, trial and whether it passed. The task is its domain, if any, and then its own cells.
Run: TypeAlias = tuple[tuple[str, ...], tuple[str, ...] | None, bool | None]
TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "overall"}
TOTALS |= {"summe", "gesamt", "gesamtergebnis", "mittelwert", "moyenne", "promedio"}


class Setting(NamedTuple):
    """What the cells beside a run's task, trial and outcome say about it."""

    is_wanted: bool
    agent: tuple[str, ...]
    domain: tuple[str, ...]
    never_ran: bool
    crashed: bool


class Runs:
    """Iterate once, and then read the notes."""

    def __init__(self, log: Log, columns: Columns, reading: Reading) -> None:
        self.log, self.columns, self.reading = log, columns, reading
        extras = [name for name in (ENDING, CRASH) if name in log.names]
        self._beside = [*columns.agents, *columns.domains, *columns.filters, *extras]
        self._values: dict[str, dict[str, None]] = {name: {} for name in self._beside}
        self._settings: dict[tuple[str, ...], Setting] = {}
        self._odd: Counter[str] = Counter()
        self._first: dict[str, int] = {}

    def __iter__(self) -> Iterator[Run]:
        columns, reading, settings = self.columns, self.reading, self._settings
        outcome_of = lru_cache(4096)(
            partial(read_outcome, threshold=reading.threshold, thousands=self.log.thousands)
        )
        if_missing = False if reading.missing == "fail" else None
        end = 2 + len(columns.task)
        wanted = [columns.outcome, columns.trial, *columns.task, *self._beside]
        for place, cells in self.log.rows(wanted):
            beside = cells[end:]
            setting = settings.get(beside) or settings.setdefault(beside, self._setting(beside))
            if not setting.is_wanted:
                continue
            task, trial = tuple(map(_tidy, cells[2:end])), cells[1].strip()
            if not any(task) or (task[0].lower() in TOTALS and self._is_summary(cells[0], trial)):
                if not any(task) and plain(cells[0]) not in MISSING:
                    raise LogError(f"{self.log.place} {place} has an outcome and no task")
                self._count("not a run", place)
                continue
            if task[0].lower() in TOTALS:
                self._count("like a total", place)
            try:
                passed, is_partial = outcome_of(cells[0])
            except LogError as error:
                where = f"{self.log.place} {place}, column {quoted(columns.outcome)}"
                raise LogError(f"{where}: {error}") from None
            if setting.never_ran or passed is None:
                self._count("never ran" if setting.never_ran else "missing", place)
                passed = if_missing
            elif is_partial or (setting.crashed and not passed):
                self._count("partial" if is_partial else "crashed", place)
            yield setting.domain + task, (trial, *setting.agent) if trial else None, passed
        self._check_selection()

    @property
    def domains(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(s.domain for s in self._settings.values() if s.is_wanted))

    def notes(self) -> Iterator[str]:
        unscored = "Left out. To count them as failures, use --missing fail."
        if self.reading.missing == "fail":
            unscored = "Counted as failures."
        for kind, noun, what, treatment in (
            ("not a run", "row", "had a total or no task", "Left out."),
            ("like a total", "run", "had a name like a total", "Counted: delete any that is one."),
            ("missing", "run", "had no outcome", unscored),
            ("never ran", "run", "ended in an infrastructure error", unscored),
            ("crashed", "run", "crashed", "Counted as failures, as tau-bench counts them."),
            ("partial", "run", "had a reward between 0 and 1", "Only 1 passes: see --threshold."),
        ):
            if count := self._odd[kind]:
                where = f"{'the first ' * (count > 1)}at {self.log.place} {self._first[kind]}"
                yield f"{counted(count, noun)} {what}, {where}. {treatment}"
        for name, values in self._mixed("agent", self.columns.agents):
            yield f"Pooled {len(values)} values of {quoted(name)} as one agent: {listed(values)}."
        for name, values in self._mixed("domain", self.columns.domains):
            yield (
                f"The mean is over the tasks of {len(values)} domains: {listed(values)}. "
                f"For one, use --where {name}=VALUE."
            )

    def _is_summary(self, outcome: str, trial: str) -> bool:
        """Of a row called Total or Mean, which could also be the name of a real task."""
        if self.columns.trial and not trial:
            return True
        try:
            return read_outcome(outcome, None, self.log.thousands).is_partial
        except LogError:
            return True

    def _count(self, kind: str, place: int) -> None:
        self._odd[kind] += 1
        self._first.setdefault(kind, place)

    def _setting(self, beside: tuple[str, ...]) -> Setting:
        cells = dict(zip(self._beside, map(_tidy, beside), strict=True))
        for name in self.columns.filters:
            self._values[name][cells[name]] = None
        return Setting(
            all(plain(cells[name]) == plain(v) for name, v in self.columns.filters.items()),
            tuple(cells[name] for name in self.columns.agents),
            tuple(cells[name] for name in self.columns.domains),
            cells.get(ENDING) == "infrastructure_error",
            bool(cells.get(CRASH)),
        )

    def _mixed(self, kind: str, names: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Each of these columns that has several values among the wanted runs."""
        wanted = [getattr(s, kind) for s in self._settings.values() if s.is_wanted]
        for name, cells in zip(names, zip(*wanted, strict=True), strict=False):
            if len(values := list(dict.fromkeys(cells))) > 1:
                yield name, values

    def _check_selection(self) -> None:
        if self._settings and not self.domains:
            offered = (
                f"{quoted(n)} has {listed(list(self._values[n]))}" for n in self.columns.filters
            )
            raise LogError(f"no run matches --where: {'; '.join(offered)}")
        for name, values in self._mixed("agent", self.columns.agents):
            if not self.reading.pool:
                raise LogError(
                    f"it mixes agents, since {quoted(name)} has {listed(values)}: "
                    f"choose one with --where {name}=VALUE, or use --pool"
                )


def _tidy(cell: str) -> str:
    return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).strip()

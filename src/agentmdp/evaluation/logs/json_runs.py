"""Reading runs from JSON: tau-bench's list, tau2-bench's results, or one object on each line."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from agentmdp.evaluation.logs.columns import is_grouping, is_task
from agentmdp.evaluation.logs.log import Log, LogError, Row, quoted
from agentmdp_grader.files.text import legible

MAX_FIELDS = 5000
SAMPLE = 1000  # runs in which to look for the fields' names
FIELD_DEPTH = 3
RUN_LISTS = ("simulations", "simulation_index", "runs", "results", "records", "data")
TRANSCRIPTS = ("traj", "messages", "ticks")
SPACE = re.compile(r"[\s\ufeff]*")


def read_json(path: Path, text: str) -> Log:
    runs = enumerate(chain.from_iterable(map(_runs_in, _documents(text))), start=1)
    sample = list(islice(runs, SAMPLE))
    if not sample:
        raise LogError("it has no runs")
    fields: dict[str, tuple[str, ...]] = {}
    for place, run in sample:
        fields.update((legible(".".join(keys)), keys) for keys in _fields(_as_run(place, run)))
        if len(fields) > MAX_FIELDS:
            raise LogError(f"its runs have over {MAX_FIELDS:,} fields, which is the limit")

    def rows(wanted: Sequence[str | None]) -> Iterator[Row]:
        paths = [None if name is None else fields[name] for name in wanted]
        known = {key for _, run in sample for key in run}
        for place, run in chain(sample, runs):
            if not known.issuperset(_as_run(place, run)):
                if late := next(filter(is_grouping, run.keys() - known), None):
                    raise LogError(f"the field {quoted(late)} begins only at run {place}")
                known.update(run)
            yield place, tuple([_text(run, keys) if keys else "" for keys in paths])

    return Log(path, list(fields), rows, "run")


def _documents(text: str) -> Iterator[Any]:
    """Each top-level value in turn. A JSON file has one, and JSON Lines has many."""
    decoder, position = json.JSONDecoder(object_pairs_hook=_object), 0
    while (space := SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            ended = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            cause = "it is cut short" if ended else error.msg.removesuffix(" at")
            where = f"line {error.lineno}, column {error.colno}"
            raise LogError(f"it is not valid JSON at {where}: {cause}") from None
        except LogError:
            raise
        except ValueError:
            raise LogError("it has a number with too many digits") from None
        yield document


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] is not value and found[key] != value:
                raise LogError(f"one object has two different values for {quoted(key)}")
    for key in TRANSCRIPTS:  # nearly all of a real log's size, so let go of them at once
        if key in found and isinstance(found[key], list):
            del found[key]
    return found


def _runs_in(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    for key in RUN_LISTS:
        if key in document and _is_list_of_runs(document, key):
            if domain := _text(document, ("info", "environment_info", "domain_name")):
                # In tau2-bench, a run's policy is the domain's rules and not the agent.
                return [run | {"domain": domain, "policy": None} for run in document[key]]
            return list(document[key])
    return [] if "simulations" in document else [document]


def _is_list_of_runs(document: dict[str, Any], key: str) -> bool:
    """A single run may hold a list called results too, but then it names its own task."""
    runs = document[key]
    if not isinstance(runs, list) or not runs or any(map(is_task, document)):
        return False
    return all(isinstance(run, dict) for run in runs)


def _as_run(place: int, run: Any) -> dict[str, Any]:
    if not isinstance(run, dict):
        raise LogError(f"run {place} is {quoted(json.dumps(run))}, and should be an object")
    return run


def _fields(value: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each plain value."""
    for key, inner in value.items():
        if isinstance(inner, dict) and len(above) + 1 < FIELD_DEPTH:
            yield from _fields(inner, (*above, key))
        elif not isinstance(inner, dict | list) and inner is not None:
            yield (*above, key)


def _text(value: Any, keys: tuple[str, ...]) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else legible(str(value))

"""A model's answers, kept so that pages run with no model.

A recording is gzipped JSON Lines. The first line has the format, the model, its revision and its
settings. Each further line has one call: the method, its arguments and its result.
"""

import gzip
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

FORMAT = 1
COURSE_RECORDINGS = Path(__file__).with_name("recorded")
SUFFIX = ".jsonl.gz"


class NotRecordedError(ValueError):
    pass


class RecordedModel:
    """Replays calls. It never guesses, so a prompt that differs by one character is refused."""

    def __init__(self, header: dict[str, Any], calls: list[dict[str, Any]]) -> None:
        self.name: str = header["model"]
        self.revision: str = header["revision"]
        self.settings: dict[str, Any] = header["settings"]
        self.results = {json.dumps([c["method"], c["arguments"]]): c["result"] for c in calls}

    def score(self, prompt: str, options: Sequence[str]) -> dict[str, float]:
        return dict(self._answer("score", [prompt, list(options)]))

    def sample(self, prompt: str, count: int, max_tokens: int, seed: int = 0) -> list[str]:
        return list(self._answer("sample", [prompt, count, max_tokens, seed]))

    def next_tokens(self, prompt: str) -> dict[str, float]:
        return dict(self._answer("next_tokens", [prompt]))

    def _answer(self, method: str, arguments: list[Any]) -> Any:
        key = json.dumps([method, arguments])
        if key not in self.results:
            self.results[key] = self._missing(method, arguments)
        return self.results[key]

    def _missing(self, method: str, arguments: list[Any]) -> Any:
        raise NotRecordedError(
            f"{self.name} was not recorded for {method} on the prompt that ends "
            f'{arguments[0][-120:]!r}. To ask it now, install the "model" extra and use '
            "HuggingFaceModel() in place of recorded_model(). To record it, add the call to "
            "agentmdp/models/book_calls.py and run `agentmdp record`."
        )


def recorded_model(folder: str | Path = COURSE_RECORDINGS) -> RecordedModel:
    """The model whose recordings are in `folder`: by default, the course's own."""
    recordings = [read_recording(path) for path in sorted(Path(folder).glob(f"*{SUFFIX}"))]
    if not recordings:
        raise ValueError(f"there are no recordings in {folder}: make them with `agentmdp record`")
    if any(header != recordings[0][0] for header, _ in recordings):
        raise ValueError(f"the recordings in {folder} are of different models or settings")
    return RecordedModel(recordings[0][0], [call for _, calls in recordings for call in calls])


def read_recording(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    try:
        lines = gzip.decompress(path.read_bytes()).splitlines()
        header, *calls = (json.loads(line) for line in lines if line.strip())
        is_newer = header["format"] > FORMAT
        is_whole = {"model", "revision", "settings"} <= header.keys() and all(
            {"method", "arguments", "result"} <= call.keys() for call in calls
        )
    except (
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
    ):
        is_newer = is_whole = False
    if is_newer:
        raise ValueError(f"{path} is in a newer format: upgrade agentmdp")
    if not is_whole:
        raise ValueError(f"{path} is damaged, or is not a recording")
    return header, calls

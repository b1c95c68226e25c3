"""Starting a worker as a fresh Python process, which every system can do."""

import contextlib
import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple, TypeAlias

import psutil

from agentmdp_grader.course import Course
from agentmdp_grader.sandbox.limits import Limits, family_of

# The rest of the environment may hold the instructor's keys.
INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT", "MPLCONFIGDIR")
HOME = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")  # Python finds --user installs by these
MARKER = "AGENTMDP_WORKER"
FIXED = {
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # so that a regrade sees sets in the same order
    "PYTHONUTF8": "1",
}


class Worker(NamedTuple):
    process: psutil.Process
    commands: IO[bytes]
    replies: IO[bytes]


# Leaving the context ends the worker and all that it started.
Launcher: TypeAlias = Callable[[Limits], contextlib.AbstractContextManager[Worker]]


def worker_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in (*INHERITED, *HOME) if name in os.environ} | FIXED


def as_json(settings: Any) -> str:
    return json.dumps(dataclasses.asdict(settings))


def python_running(module: str) -> list[str]:
    return [sys.executable, "-P", "-c", f"from {__package__}.{module} import main; main()"]


@contextlib.contextmanager
def fresh_process(course: Course, limits: Limits) -> Iterator[Worker]:
    with tempfile.TemporaryDirectory(prefix="agentmdp-", ignore_cleanup_errors=True) as scratch:
        child = psutil.Popen(
            [*python_running("worker"), as_json(course), as_json(limits)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=scratch,
            env=worker_environment() | {MARKER: scratch},
            start_new_session=True,
        )
        started = child.create_time()
        try:
            yield Worker(child, child.stdin, child.stdout)
        finally:
            kill(family_of(child))
            child.wait()
            while strays := _marked(scratch, since=started):
                kill(strays)


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _marked(mark: str, since: float) -> list[psutil.Process]:
    """Processes that a worker started, even those that have lost their parent."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.create_time() >= since and process.environ().get(MARKER) == mark:
                found.append(process)
    return found

"""The first transport: the judge calls the answers in the notebook's own process."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from agentmdp_grader.judge.answering import SECONDS, OutOfTimeError, respond
from agentmdp_grader.judge.answers import Transport
from agentmdp_grader.judge.lab import PRACTICE_SEED, Lab
from agentmdp_grader.judge.self_check import self_check


def make_check(lab: Lab, namespace: dict[str, Any]) -> Callable[..., None]:
    known = [question.name for question in lab.questions] + [text.name for text in lab.written]

    def check(*questions: str) -> None:
        """Report on the named questions, or on all of them."""
        for name in questions:
            if name not in known:
                raise ValueError(f"there is no question {name!r}: choose from {', '.join(known)}")
        print(self_check(lab, direct(namespace), PRACTICE_SEED, questions).text)

    return check


def direct(namespace: dict[str, Any], seconds: float = SECONDS) -> Transport:
    def transport(request: bytes) -> bytes:
        with _time_limit(seconds):
            return respond(namespace, request)

    return transport


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Limit processor time. Windows has no such timer, and there the student must interrupt."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def expire(number: int, frame: object) -> NoReturn:
        raise OutOfTimeError

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)  # again each second, in case it is caught
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)

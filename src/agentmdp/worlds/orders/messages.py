"""Requests and replies, as plain data. The same ones travel over HTTP and within a process."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

NO_HEADERS: Mapping[str, str] = MappingProxyType({})


class Request(NamedTuple):
    method: str
    path: str
    body: Any = None
    headers: Mapping[str, str] = NO_HEADERS

    def header(self, name: str) -> str | None:
        return next((v for k, v in self.headers.items() if k.lower() == name.lower()), None)


class Reply(NamedTuple):
    status: int
    body: Any = None
    headers: Mapping[str, str] = NO_HEADERS


Send: TypeAlias = Callable[[Request], Reply]

# A gateway gave up waiting. The service may have acted, may not have, or may be about to.
TIMED_OUT = Reply(504, {"error": "the gateway timed out"})


def refusal(status: int, reason: str, headers: Mapping[str, str] = NO_HEADERS) -> Reply:
    return Reply(status, {"error": reason}, headers)

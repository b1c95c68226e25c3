"""The service as a client meets it: with a gateway, a replica and a colleague.

The shop also keeps what no client can edit: the truth about each order, and evidence of every
request. Its clock ticks one second for each request, so a seed repeats a run exactly.
"""

import json
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import dataclass, fields
from random import Random
from typing import Any

from agentmdp.core.arguments import finite, whole
from agentmdp.worlds.orders.messages import TIMED_OUT, Reply, Request
from agentmdp.worlds.orders.service import Service

SCHEMA = """
CREATE TABLE truths (number INTEGER PRIMARY KEY, returned BOOLEAN, amount INTEGER, address TEXT);
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY, number INTEGER, method TEXT, path TEXT, request TEXT, fate TEXT,
    status INTEGER, reply TEXT, version_served TEXT, version_then TEXT, version_after TEXT
);
CREATE INDEX evidence_of_order ON evidence (number);
"""
FATES = ("ok", "lost request", "lost reply", "late request", "stale read", "second writer")
SOURCES = ("order", "warehouse")
OLD_COPY_AGE = 600  # seconds
P_RETURNED = 0.7


@dataclass(frozen=True)
class Faults:
    """The chance of each fault: for a request, or in the case of `disagreement` for an order."""

    lost_request: float = 0  # it never arrives
    lost_reply: float = 0  # it is carried out, and the answer never comes back
    late_request: float = 0  # it times out, and arrives just after the next write
    stale_read: float = 0  # a replica answers, with the order as it was before a correction
    second_writer: float = 0  # a colleague changes the address, just after the request
    disagreement: float = 0  # either the order or the warehouse is wrong about the return

    def __post_init__(self) -> None:
        for field in fields(self):
            finite(getattr(self, field.name), field.name, 0, 1)
        finite(sum(self.chances()), "the sum of the chances for a request", 0, 1 + 1e-9)

    def chances(self) -> list[float]:
        return [getattr(self, fate.replace(" ", "_")) for fate in FATES[1:]]


CALM = Faults()
STORMY = Faults(0.08, 0.08, 0.04, 0.08, 0.08, disagreement=0.06)


class Shop:
    """`new_order` starts an episode, and `send` answers a request."""

    def __init__(self, faults: Faults = CALM, seed: int = 0) -> None:
        self.database = sqlite3.connect(":memory:", check_same_thread=False)
        self._service, self._lock = Service(self.database), threading.RLock()
        self.database.executescript(SCHEMA)
        self._faults, self._seed, self._number = faults, whole(seed, "seed"), 0
        self._rng, self._script, self._late = Random(seed), list[str](), list[Request]()
        self._old_copy = TIMED_OUT

    def new_order(
        self,
        script: Sequence[str] = (),
        returned: bool | None = None,
        wrong_source: str | None = None,
        note: str | None = None,
    ) -> int:
        """The new order's number. `script` fixes the fates of the first requests."""
        if unknown := [fate for fate in script if fate not in FATES]:
            raise ValueError(f"script has {unknown[0]!r}: choose from {', '.join(FATES)}")
        with self._lock:
            self.deliver_late_requests()
            self._number, self._script = self._number + 1, list(script)
            number, rng = self._number, Random(f"{self._seed} {self._number}")
            returned = rng.random() < P_RETURNED if returned is None else returned
            if rng.random() < self._faults.disagreement:
                wrong_source = rng.choice(SOURCES)
            says = {source: returned != (source == wrong_source) for source in SOURCES}
            amount, address = rng.randrange(20, 200), f"{rng.randrange(1, 99)} Mill Lane"
            document = {
                "amount": amount + rng.randrange(5, 20),
                "card": str(rng.randrange(1000, 10_000)),
                "returned": says["order"],
                "address": address,
                "resolution": None,
                **({"note": note} if note else {}),
            }
            path = f"/orders/{number}"
            self._service.handle(Request("PUT", path, document))
            self._old_copy = self._service.handle(Request("GET", path))
            self._service.handle(Request("PUT", path, document | {"amount": amount}))
            self._insert("warehouse", number, json.dumps({"returned": says["warehouse"]}))
            self._insert("truths", number, returned, amount, address)
            self._rng = rng
            return number

    def send(self, request: Request, fate: str | None = None) -> Reply:
        with self._lock:
            fate = self._fate(request, fate)
            reply = self._deliver(request, fate)
            if request.method not in ("GET", "HEAD"):  # no number of reads will flush one out
                self.deliver_late_requests()
            if fate == "late request":
                self._late.append(request)
            if fate == "second writer":
                self.change_address()
            return TIMED_OUT if fate in ("lost request", "lost reply", "late request") else reply

    def order(self, number: int) -> dict[str, Any]:
        """The order as the database has it. It is empty if it has been deleted."""
        found = self._service.handle(Request("GET", f"/orders/{number}"))
        return dict(found.body) if found.status == 200 else {}

    def deliver_late_requests(self) -> None:
        with self._lock:
            while self._late:
                self._deliver(self._late.pop(0), "arrived late")

    def __del__(self) -> None:
        self.database.close()

    def _fate(self, request: Request, chosen: str | None) -> str:
        chances = self._faults.chances()
        (fate,) = self._rng.choices(FATES, [max(1 - sum(chances), 0), *chances])
        fate = chosen or (self._script.pop(0) if self._script else fate)
        may_be_stale = (
            (request.method, request.path) == ("GET", f"/orders/{self._number}")
            and self._number > 0
            and "no-cache" not in (request.header("Cache-Control") or "").lower()
        )
        return "ok" if fate == "stale read" and not may_be_stale else fate

    def _deliver(self, request: Request, fate: str) -> Reply:
        """Carry out the request if it is to arrive, and record what happened either way."""
        before = self._version(request.path)
        if fate in ("lost request", "late request"):
            reply = TIMED_OUT
        elif fate == "stale read":
            reply = self._old_copy._replace(
                headers={**self._old_copy.headers, "Age": str(OLD_COPY_AGE)}
            )
        else:
            reply = self._service.handle(request)
        sent = (request.method, ascii(request.path)[1:-1], json.dumps(request.body))
        answered = (reply.status, json.dumps(reply.body), reply.headers.get("ETag"))
        versions = (before, before if request.method == "GET" else self._version(request.path))
        entry = self._insert("evidence", None, self._number, *sent, fate, *answered, *versions)
        return reply._replace(headers={**reply.headers, "Evidence-Id": str(entry)})

    def _version(self, path: str) -> str | None:
        return self._service.handle(Request("GET", path)).headers.get("ETag")

    def change_address(self) -> None:
        """The colleague's write."""
        path, address = f"/orders/{self._number}", f"{self._rng.randrange(100, 999)} Quay Street"
        if (found := self._service.handle(Request("GET", path))).status == 200:
            self._service.handle(Request("PUT", path, found.body | {"address": address}))
            with self.database:
                moved = "UPDATE truths SET address = ? WHERE number = ?"
                self.database.execute(moved, (address, self._number))

    def _insert(self, table: str, *row: Any) -> int | None:
        with self.database:
            places = ", ".join("?" * len(row))
            return self.database.execute(f"INSERT INTO {table} VALUES ({places})", row).lastrowid

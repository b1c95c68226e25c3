"""Landlock, with which a process gives up access to files. It needs Linux 5.13 and no privilege."""

import contextlib
import os
import struct
from collections.abc import Iterable
from pathlib import Path

from agentmdp_grader.sandbox.linux.libc import call
from agentmdp_grader.sandbox.linux.paths import Readable

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
RIGHTS_IN_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # how many there are. Later versions have 16.
STOPS_TCP, STOPS_SIGNALS = 4, 6  # from these versions on


def version() -> int:
    """0 if there is no Landlock."""
    try:
        return call("syscall", CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(readable: Readable, writable: Iterable[Path]) -> None:
    known = version()
    everything = (1 << RIGHTS_IN_VERSION.get(known, 16)) - 1
    handled = struct.pack("QQQ", everything, 3 * (known >= STOPS_TCP), 3 * (known >= STOPS_SIGNALS))
    ruleset = call("syscall", CREATE_RULESET, handled, len(handled), 0)
    for paths, rights in (
        (readable.whole, EXECUTE | READ_FILE | READ_DIR),
        (readable.listed, READ_DIR),
        (writable, everything),
    ):
        for path in paths:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                _allow(ruleset, path, rights)
    call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: Path, rights: int) -> None:
    rights = rights if path.is_dir() else rights & FILE_RIGHTS
    opened = os.open(path, os.O_PATH)
    call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, opened), 0)
    os.close(opened)

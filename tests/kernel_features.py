"""What this kernel offers, found without the sandbox's code, so that a fault there is no skip."""

import ctypes
import ctypes.util
import subprocess
from functools import cache
from pathlib import Path


@cache
def offered():
    unshare = "unshare --map-root-user --pid --fork --net --ipc --mount mount -t tmpfs none /tmp"
    landlock_version = ctypes.CDLL(None).syscall(*map(ctypes.c_long, (444, 0, 0, 1)))
    has_filters = "Seccomp:" in Path("/proc/self/status").read_text()
    found = {
        "namespaces": subprocess.run(unshare.split(), capture_output=True).returncode == 0,
        "landlock": landlock_version > 0,
        "seccomp": has_filters and ctypes.util.find_library("seccomp"),
    }
    return {name for name, is_there in found.items() if is_there}

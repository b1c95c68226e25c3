"""Linux namespaces: a worker's own processes, network and mounts. Some systems forbid them."""

import os
from pathlib import Path

from agentmdp_grader.sandbox.linux.libc import call
from agentmdp_grader.sandbox.linux.paths import Readable

MOUNTS, IPC, USERS, PROCESSES, NETWORK = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
READ_ONLY, AT_RECURSIVE, MOUNT_SETATTR = 1, 0x8000, 442


def enter() -> None:
    """The next child of this process is the first in the new namespace, and takes it down too."""
    user, group = os.geteuid(), os.getegid()
    call("unshare", USERS | PROCESSES | NETWORK | IPC | MOUNTS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    call("mount", None, b"/", None, RECURSIVE | PRIVATE, None)


def mount_memory(folder: Path, megabytes: int) -> None:
    """Cover a folder with an empty one of a fixed size, which vanishes with the namespace."""
    options = f"size={megabytes}m,nr_inodes=10000".encode()
    call("mount", b"tmpfs", os.fsencode(folder), b"tmpfs", 0, options)


def change_root(root: Path, readable: Readable, scratch: Path) -> None:
    """Make `root` a file system of the readable paths alone. This stands in for Landlock."""
    for path in [*readable.whole, Path(os.devnull)]:
        target = root / path.relative_to("/")
        if not target.exists():  # it may be inside a folder that is already there
            (target if path.is_dir() else target.parent).mkdir(parents=True, exist_ok=True)
            if not path.is_dir():
                target.touch()
            call("mount", os.fsencode(path), os.fsencode(target), None, BIND | RECURSIVE, None)
            flags = READ_ONLY.to_bytes(32, "little")
            call("syscall", MOUNT_SETATTR, -1, os.fsencode(target), AT_RECURSIVE, flags, 32)
    for folder in scratch, Path("/dev/shm"):
        (root / folder.relative_to("/")).mkdir(parents=True, exist_ok=True)
    os.chroot(root)

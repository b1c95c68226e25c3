"""Refusing the system calls that the other mechanisms leave open, through libseccomp."""

import ctypes
import errno
from collections.abc import Iterable
from functools import cache

ALLOW, REFUSE = 0x7FFF0000, 0x50000 | errno.EPERM

ALWAYS = (
    # Every kind of network, and the sockets of the instructor's desktop and daemons.
    *("socket", "socketcall", "connect", "sendto", "sendmsg", "sendmmsg", "io_uring_setup"),
    # Changes to a file that Landlock does not cover.
    *("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "truncate"),
    *("utime", "utimes", "utimensat", "futimesat"),
    *("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"),
    # Ways into other processes, or back to privileges.
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd"),
    *("keyctl", "add_key", "request_key", "unshare", "setns", "setuid", "setreuid", "setresuid"),
)
NEWER_THAN_SOME_LIBSECCOMPS = (452, 463, 466)  # fchmodat2, setxattrat, removexattrat
SIGNALS = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "pidfd_send_signal")


@cache
def library() -> ctypes.CDLL | None:
    try:
        loaded = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None
    loaded.seccomp_init.restype = ctypes.c_void_p
    return loaded


def refuse(names: Iterable[str]) -> None:
    seccomp = library()
    if seccomp is None:
        raise OSError("libseccomp is not installed")
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    numbers = [seccomp.seccomp_syscall_resolve_name(name.encode()) for name in names]
    for number in (*numbers, *NEWER_THAN_SOME_LIBSECCOMPS):
        seccomp.seccomp_rule_add(rules, REFUSE, number, 0)  # fails for a call that does not exist
    if (result := seccomp.seccomp_load(rules)) < 0:
        raise OSError(-result, "the kernel refused the seccomp filter")

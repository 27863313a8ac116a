"""Confine this process and all that it starts, with Linux's resource limits, Landlock and seccomp."""

import ctypes
import errno
import mimetypes
import os
import signal
import site
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from nnkit.runtime.notebooks.shipped import PACKAGE
from nnkit.runtime.running.environment import python_path
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.limits import FILE_SIZE, MEMORY, PROCESSES
from nnkit.runtime.running.scratch import SHARED_PROGRAM, WORK

if TYPE_CHECKING:
    from py_landlock import Landlock

SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime", "/etc/fonts", "/dev/urandom"]
SYSTEM += ["/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/dev/random", "/dev/zero"]
SYSTEM += [
    "/etc/os-release",
    "/etc/timezone",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    *map(str, mimetypes.knownfiles),
]
IMPORTABLE = (".py", ".so", ".libs", ".dist-info")
# Ways to reach a network, to leave the process group that is killed at the end, or to leave something behind.
REFUSED = "connect io_uring_setup setsid setpgid unshare setns shmget shmat semget msgget mq_open add_key keyctl"
REFUSED += " request_key setpriority ioprio_set sched_setattr"
# Landlock does not guard a file's metadata. These report success and do nothing, so that copying a file still works.
IGNORED = "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat setxattr"
IGNORED += " lsetxattr fsetxattr removexattr lremovexattr fremovexattr setuid setreuid setresuid"
IGNORED += " setxattrat removexattrat file_setattr"
IGNORED += " sched_setscheduler"  # ZeroMQ calls this for its own threads, and aborts if it fails
# Ways to take room faster than it can be measured, or where it is not. Programs do without them if they are missing.
MISSING = "fallocate memfd_create memfd_secret"
# An old libseccomp lacks the names of newer calls. These have the same number on every architecture but Alpha and MIPS.
NUMBERS = {"io_uring_setup": 425, "memfd_secret": 447, "fchmodat2": 452}
NUMBERS |= {"setxattrat": 463, "removexattrat": 466, "file_setattr": 469}


@dataclass(frozen=True)
class Confinement:
    """What is the same for every submission: what it may read, if Landlock is there, and this user's threads.

    A process that `is_kernel` may listen on sockets that are files. Like any other, it can connect to nothing.
    """

    reading: "Landlock | None"
    threads: int
    is_kernel: bool = False


def prepare(hidden: list[Path], also_readable: Sequence[str] = (), *, is_kernel: bool = False) -> Confinement:
    """Load and work out what `confine` needs. Nothing in the `hidden` folders will be readable."""
    if sys.platform != "linux":
        return Confinement(None, 0)
    with suppress(ImportError, RuntimeError):  # `confine` reports it
        __import__("pyseccomp")
    user = os.getuid()
    processes = [process.info for process in psutil.process_iter(["uids", "num_threads"])]
    own = [process for process in processes if process["uids"] and process["uids"].real == user]
    threads = sum(process["num_threads"] or 0 for process in own)
    return Confinement(_reading_rules(hidden, also_readable), threads, is_kernel)


def confine(scratch: Path, confinement: Confinement) -> list[Guard]:
    """Allow writing only in `scratch`, and reading only programs. Returns the guards left off."""
    if sys.platform != "linux":
        return [Guard.LIMITS, Guard.FILES, Guard.SIGNALS, Guard.CALLS]
    _limit(scratch, confinement.threads)
    return [*_landlock(scratch, confinement.reading), *_seccomp(is_kernel=confinement.is_kernel)]


def lacks_memory() -> bool:
    """Does a limit that this process inherited leave it less memory than a submission may use?"""
    if sys.platform != "linux":
        return False
    import resource

    limits = [resource.getrlimit(resource.RLIMIT_AS)[1], resource.getrlimit(resource.RLIMIT_DATA)[0]]
    return any(limit != resource.RLIM_INFINITY and limit < _most_memory() for limit in limits)


def _most_memory() -> int:
    return psutil.Process().memory_info().vms + MEMORY


def _limit(scratch: Path, threads: int) -> None:
    import resource

    processes = threads + 4 * PROCESSES  # the count is the user's, and other students' code is running too
    if os.geteuid() == 0:
        # The kernel does not count root's processes. It counts by the real user, and opens files as the effective one.
        user = 2**30 + os.getpid()
        try:
            for folder in (scratch, scratch / WORK):
                os.chown(folder, user, 0)
                folder.chmod(SHARED_PROGRAM)
            os.umask(0o777 - SHARED_PROGRAM)
            os.setresuid(user, 0, 0)
            processes = PROCESSES
        except OSError:  # a container with few user ids
            pass
    header, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    ctypes.CDLL(None).capset(header, no_capabilities)
    for name, most in {"AS": _most_memory(), "FSIZE": FILE_SIZE, "NPROC": processes, "CORE": 0}.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        hard = resource.getrlimit(kind)[1]
        limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (limit, limit))


def _without(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Yield the path, or as much of it as can be allowed without allowing a hidden folder inside it."""
    if any(path in folder.parents for folder in hidden):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, hidden)
    elif path not in hidden and path.exists():
        yield path


def _readable(hidden: list[Path], also_readable: Sequence[str]) -> Iterator[Path]:
    """Yield what code may read: the system's programs, Python, its packages and nnkit."""
    roots: list[str | Path] = [*SYSTEM, *also_readable, *site.getsitepackages(), site.getusersitepackages(), PACKAGE]
    for prefix in (sys.prefix, sys.base_prefix):
        roots += [Path(prefix, part) for part in ("lib", "bin", "share", "pyvenv.cfg")]
    for root in roots:
        yield from _without(Path(root).resolve(), hidden)
    for module in _on_python_path():
        if not any(map(module.is_relative_to, hidden)):
            yield from _without(module, hidden)


def _on_python_path() -> Iterator[Path]:
    """The modules and packages in PYTHONPATH's folders, but not whatever else somebody keeps there."""
    for folder in python_path():
        with suppress(OSError):
            for path in folder.iterdir():
                if path.suffix in IMPORTABLE or os.path.exists(path / "__init__.py"):
                    yield path.resolve()


def _reading_rules(hidden: list[Path], also_readable: Sequence[str]) -> "Landlock | None":
    """Build rules that are not yet in force. Each forked child adds its own folders to its copy of them."""
    try:
        from py_landlock import AccessFs, Landlock, get_abi_version

        get_abi_version()
    except Exception:  # not installed, not in this kernel, or turned off
        return None
    rules = Landlock(strict=False)
    for path in dict.fromkeys(_readable(hidden, also_readable)):
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        rules.add_path_rule(path, access=AccessFs.READ_FILE | AccessFs.EXECUTE | listing)
    return rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)


def _landlock(scratch: Path, rules: "Landlock | None") -> list[Guard]:
    if rules is None:
        return [Guard.FILES, Guard.SIGNALS]
    from py_landlock import AccessFs, get_abi_version

    rules.add_path_rule("/proc/self", access=AccessFs.READ_FILE | AccessFs.READ_DIR)
    rules.allow_read_write(scratch).add_path_rule(
        scratch, access=AccessFs.REFER | AccessFs.EXECUTE | AccessFs.MAKE_SOCK
    ).apply()
    version = get_abi_version()
    off = []
    if version < 3:  # any file could be truncated
        off.append(Guard.FILES)
    if version < 6:
        off.append(Guard.SIGNALS)
    return off


def _seccomp(*, is_kernel: bool = False) -> list[Guard]:
    try:
        import pyseccomp as seccomp

        rules, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
        actions = {REFUSED: refuse, IGNORED: seccomp.ERRNO(0), MISSING: seccomp.ERRNO(errno.EOPNOTSUPP)}
        for names, action in actions.items():
            for name in names.split():
                number = seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)
                rules.add_rule(action, NUMBERS[name] if number == -1 else number)
        # Code that kills itself dies of another signal, so that it is not taken for code that was killed from outside.
        for fatal in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
            for target in (os.getpid(), 0, -os.getpid()):
                to_itself = seccomp.Arg(0, seccomp.MASKED_EQ, 2**32 - 1, target % 2**32)
                rules.add_rule(seccomp.KILL_PROCESS, "kill", to_itself, seccomp.Arg(1, seccomp.EQ, fatal))
            rules.add_rule(seccomp.KILL_PROCESS, "tgkill", seccomp.Arg(2, seccomp.EQ, fatal))
        for name in ("prlimit64", "sched_setaffinity"):
            rules.add_rule(refuse, name, seccomp.Arg(0, seccomp.NE, 0))  # on another process
        # One of a pair of datagram sockets could write to any local server.
        is_datagram = seccomp.Arg(1, seccomp.MASKED_EQ, socket.SOCK_DGRAM, socket.SOCK_DGRAM)
        rules.add_rule(refuse, "socketpair", is_datagram)
        if is_kernel:  # ZeroMQ asks for the network's addresses, and aborts on any other refusal than this
            for unwanted in (is_datagram, seccomp.Arg(0, seccomp.NE, socket.AF_UNIX)):
                rules.add_rule(seccomp.ERRNO(errno.EOPNOTSUPP), "socket", unwanted)
        else:
            rules.add_rule(refuse, "socket")
        rules.load()
    except (ImportError, RuntimeError, OSError):
        return [Guard.CALLS]
    return []

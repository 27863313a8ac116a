"""Count the cores that this process may use."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

THREAD_LIMITS = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS")]
THREAD_LIMITS.append("VECLIB_MAXIMUM_THREADS")
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def available() -> int:
    """Count the cores allowed by the affinity, a container's quota, the environment and NumPy's thread limit."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process():  # the user is sharing out the cores already
        return 1
    least = allowed(*THREAD_LIMITS)
    if least == 1:
        return 1
    try:
        return min([least, *(library["num_threads"] or least for library in _blas().info())])
    except ImportError:  # a standalone notebook may lack threadpoolctl
        return 1


def allowed(*variables: str) -> int:
    """Count the cores that the affinity, a container's quota, JupyterHub and these environment variables allow."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for name in [*variables, "CPU_LIMIT"]:  # the last is JupyterHub's
        with suppress(KeyError, ValueError, OverflowError):
            limits.append(math.ceil(float(os.environ[name].split(",")[0])))
    return min(limit for limit in [*limits, *_quotas()] if limit > 0)


def one_thread() -> AbstractContextManager[object]:
    """Keep NumPy to one thread, while other processes have the other cores."""
    return _blas().limit(limits=1)


@cache
def _blas() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _quotas() -> Iterator[int]:
    """Yield the cores' worth of time that Linux allows this process's control group, and those above it."""
    folders = [CGROUPS]
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text(encoding="utf-8").splitlines():
            if line.startswith("0::/"):
                own = Path(line.removeprefix("0::/"))
                folders += [CGROUPS / each for each in (own, *own.parents)]
    places = [[folder / "cpu.max"] for folder in folders]
    places.append([CGROUPS / "cpu/cpu.cfs_quota_us", CGROUPS / "cpu/cpu.cfs_period_us"])  # the older layout
    for files in places:
        with suppress(OSError, ValueError):  # no limit is written as "max", or as -1
            quota, period = " ".join(file.read_text(encoding="utf-8") for file in files).split()
            yield math.ceil(int(quota) / int(period))

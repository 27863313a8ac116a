"""Tell an error that this computer caused from one that the student's code did.

The text of an error is the student's to forge, so it counts only if what was seen from outside bears it out.
"""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from nnkit.runtime.running.limits import MEMORY, PROCESSES

FULL = 2**20  # with fewer bytes free than this, a write may have failed unseen
ROOMY = 2**30  # with more than this, no write within a submission's allowance can have failed

NO_SPACE = re.compile("No space left on device|not enough space on the disk")
NO_MEMORY = re.compile("MemoryError|(Cannot|can't) allocate memory|failed to map segment")
NO_PROCESS = re.compile("Resource temporarily unavailable|can't start new thread")
# A refusal that names no file: confined code cannot make the named semaphores that a pool of processes needs.
NO_SEMAPHORE = re.compile(r"^PermissionError: \[Errno 13\] Permission denied$", re.MULTILINE)


@dataclass
class Conditions:
    """What was seen while one sandbox ran. `short_of_memory` says that it could not be given its full memory."""

    folder: Path
    short_of_memory: bool = False
    least_free: float = float("inf")
    most_threads: int = 0

    def look(self, processes: list[int]) -> None:
        """Note the room on the disk, and the number of threads in the student's processes."""
        with suppress(FileNotFoundError):
            self.least_free = min(self.least_free, _free_space(self.folder))
        threads = 0
        for pid in processes:
            with suppress(psutil.Error):
                threads += psutil.Process(pid).num_threads()
        self.most_threads = max(self.most_threads, threads)

    def fault(self, errors: str) -> str | None:
        """Word what was wrong with the computer, if anything, given the errors that the student's code met."""
        met_a_full_disk = NO_SPACE.search(errors) and self.least_free < ROOMY
        if self.least_free < FULL or met_a_full_disk or "Disk quota exceeded" in errors:
            return f"the temporary folder, {self.folder.parent}, is full"
        if NO_MEMORY.search(errors) and (self.short_of_memory or _promises_too_little_memory()):
            return f"this computer could not give the code the {MEMORY // 2**30} GB of memory that it may use"
        if NO_PROCESS.search(errors) and self.most_threads < PROCESSES // 4:
            return "this computer could start no more processes"
        if NO_SEMAPHORE.search(errors):
            return "the code uses a pool or a lock from multiprocessing, which confined code cannot have"
        return None


def _free_space(folder: Path) -> int:
    if hasattr(os, "statvfs"):
        disk = os.statvfs(folder)
        if disk.f_files and not disk.f_favail:  # no room for another file, however small
            return 0
    return shutil.disk_usage(folder).free


def _promises_too_little_memory() -> bool:
    """Is Linux set to refuse memory that it cannot back, and is less left than a submission may use?"""
    try:
        if Path("/proc/sys/vm/overcommit_memory").read_text(encoding="ascii").strip() != "2":
            return False
        kilobytes = dict(re.findall(r"(\w+): +(\d+) kB", Path("/proc/meminfo").read_text(encoding="ascii")))
        return 1024 * (int(kilobytes["CommitLimit"]) - int(kilobytes["Committed_AS"])) < MEMORY
    except (OSError, KeyError):
        return False

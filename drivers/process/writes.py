"""How much a game has written, as the keeper measures it from outside."""

# The keeper forks for every launch, and stays smaller without pathlib.
import os
import time
from contextlib import suppress

_SECONDS_BETWEEN_WALKS = 0.1
# Walking a large folder takes no more than this share of a core.
_SHARE_OF_TIME = 0.1


def _used(mount: str) -> int:
    with suppress(OSError):
        status = os.statvfs(mount)
        return (status.f_blocks - status.f_bfree) * status.f_frsize
    return 0


def _changed_since(path: str, moment_ns: int) -> int:
    total, waiting = 0, [path]
    while waiting:
        with suppress(OSError):
            status = os.lstat(path := waiting.pop())
            total += status.st_blocks * 512 * (status.st_ctime_ns >= moment_ns)
            if os.path.isdir(path) and not os.path.islink(path):  # noqa: PTH112, PTH114
                waiting += [entry.path for entry in os.scandir(path)]
    return total


class Writes:
    """One episode's. Each group of `mounts` is one file system in memory. `copies` are on the disk."""

    def __init__(self, mounts: list[list[str]], copies: list[str]) -> None:
        self._mounts, self._copies = mounts, copies
        self._began = time.time_ns()
        self._next_walk, self._on_disk = time.monotonic() + _SECONDS_BETWEEN_WALKS, 0

    def total(self, inside: int | None) -> int:
        """`inside` is a process that sees the mounts."""
        if (now := time.monotonic()) >= self._next_walk:
            self._on_disk = sum(_changed_since(path, self._began) for path in self._copies)
            self._next_walk = now + max(_SECONDS_BETWEEN_WALKS, (time.monotonic() - now) / _SHARE_OF_TIME)
        groups = self._mounts if inside else ()
        return self._on_disk + sum(
            max(_used(f"/proc/{inside}/root{each}") for each in group) for group in groups
        )

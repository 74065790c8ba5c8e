"""Finds a process's descendants and their memory."""

# The keeper forks for every launch, and stays smaller without pathlib.
# ruff: noqa: PTH110, PTH208

import os
from pathlib import Path

HAS_PROC = os.path.exists("/proc/self/task")
LISTS_CHILDREN = os.path.exists(f"/proc/self/task/{os.getpid()}/children")
MARK = "PLAYTROUPE_EPISODE"
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


def read_proc(path: str) -> bytes:
    """Empty for a process that has gone."""
    try:
        file = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(file, 65536)
    except OSError:
        return b""
    finally:
        os.close(file)


def threads_of(pid: int) -> list[int]:
    try:
        return [int(name) for name in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []


def inner_id(task: str) -> int:
    """The id that the process or thread in this folder of /proc knows itself by."""
    for line in read_proc(f"{task}/status").splitlines():
        if line.startswith(b"NSpid:"):
            return int(line.split()[-1])
    return 0


def _children_by_parent() -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        if stat := read_proc(f"/proc/{name}/stat"):
            children.setdefault(int(stat.rpartition(b")")[2].split()[1]), []).append(int(name))
    return children


def descendants(root: int) -> list[int]:
    """Parents before their children."""
    table = None if LISTS_CHILDREN else _children_by_parent()
    found = [root]
    for pid in found:
        if table is not None:
            found += table.get(pid, [])
        else:
            for thread in threads_of(pid):
                found += map(int, read_proc(f"/proc/{pid}/task/{thread}/children").split())
    return found[1:]


def resident_bytes(pid: int) -> int:
    fields = read_proc(f"/proc/{pid}/statm").split()
    return int(fields[1]) * _PAGE_BYTES if fields else 0


def is_parked(pid: int) -> bool:
    """A parked engine shares nearly all of its memory with the one that plays."""
    return read_proc(f"/proc/{pid}/comm") == b"playtroupe-park\n"


def limit_passed(sizes: list[int], processes: int, memory: int) -> str | None:
    if len(sizes) > processes:
        return "processes"
    return "memory" if sum(sizes) > memory else None


def portable_descendants(root: int, mark: str | None = None) -> dict[int, int]:
    """Living descendants with their memory. `mark` finds daemons, which leave the tree, by environment."""
    import psutil

    found = {}
    related = set(psutil.Process(root).children(recursive=True))
    for process in psutil.process_iter() if mark else related:
        try:
            ours = process in related or process.environ().get(MARK) == mark
            if ours and process.status() != psutil.STATUS_ZOMBIE:
                found[process.pid] = process.memory_info().rss
        except (psutil.Error, OSError):
            continue
    return found


def has_network_socket(pid: int) -> bool:
    """The tables are those of its own network, which in a sandbox is not ours."""
    tables = (read_proc(f"/proc/{pid}/net/{name}") for name in ("tcp", "tcp6", "udp", "udp6"))
    sockets = {f"socket:[{row.split()[9].decode()}]" for table in tables for row in table.splitlines()[1:]}
    try:
        return any(str(each.readlink()) in sockets for each in Path(f"/proc/{pid}/fd").iterdir())
    except OSError:
        return False

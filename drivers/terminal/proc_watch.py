"""Exact settling: /proc says whether any thread of the game is running, and what the rest wait for."""

import os
from collections.abc import Mapping

from playtroupe.drivers.process import lineage, syscalls
from playtroupe.drivers.process.syscalls import Waiting
from playtroupe.drivers.terminal.watch import Rest

_ON_FILES = (Waiting.FILES, Waiting.FILES_TIMED, Waiting.FILES_BRIEFLY)
_ONLY_LISTENING = Rest(listening=True, may_be_writing=False)


class _Thread:
    """Its files stay open, which makes a look several times cheaper."""

    def __init__(self, pid: int, tid: int) -> None:
        self.pid, self.tid, self.task = pid, tid, f"/proc/{pid}/task/{tid}"
        self.files: list[int] = []
        try:
            self.schedstat = self._open(f"{self.task}/schedstat")
            self.stat = self._open(f"{self.task}/stat")
            self.siblings = self._open(f"/proc/{pid}/task")
            self.children = self._open(f"{self.task}/children") if lineage.LISTS_CHILDREN else None
            try:
                self.syscall: int | None = self._open(f"{self.task}/syscall")
            except PermissionError:
                self.syscall = None
            self.family = self.read_family()
        except OSError:
            self.close()
            raise
        self.inner_id = lineage.inner_id(self.task)
        self.last_counts = b""
        self.waiting = Waiting.NOT

    def _open(self, path: str) -> int:
        self.files.append(os.open(path, os.O_RDONLY))
        return self.files[-1]

    def read_family(self) -> tuple[int, bytes]:
        """Changes when it starts a thread or a process. With no list of children, any new process counts."""
        if self.children is None:
            return os.fstat(self.siblings).st_nlink, lineage.read_proc("/proc/loadavg").rpartition(b" ")[2]
        return os.fstat(self.siblings).st_nlink, os.pread(self.children, 4096, 0)

    def read_call(self) -> bytes:
        try:
            return b"" if self.syscall is None else os.pread(self.syscall, 256, 0)
        except PermissionError:
            return b""

    def close(self) -> None:
        for file in self.files:
            os.close(file)


class ProcWatch:
    def __init__(
        self, keeper: int, launched: int, wrappers: int, virtual_time: bool, copy: bool = False
    ) -> None:
        """With `copy`, what was launched is a parked game's copy, and no other of the keeper's processes counts."""
        self._copy = copy
        self.had_children = False
        self._keeper, self._launched, self._wrappers, self._virtual_time = (
            keeper,
            launched,
            wrappers,
            virtual_time,
        )
        self._threads: list[_Thread] = []
        self._leader: _Thread | None = None
        self._stale = True

    def begin_step(self) -> None:
        """Nothing here depends on time."""

    def _rescan(self) -> None:
        """Families are noted before the walk, so that the next look notices whatever starts during it."""
        known: dict[int, _Thread] = {}
        for thread in self._threads:
            try:
                os.pread(thread.schedstat, 64, 0)
                thread.family = thread.read_family()
                known[thread.tid] = thread
            except OSError:
                thread.close()
        self._threads, self._stale = [], False
        if self._copy:
            pids = [self._launched, *lineage.descendants(self._launched)]
        else:
            pids = lineage.descendants(self._keeper)[self._wrappers :]
        self.had_children |= len(pids) > 1
        for pid in pids:
            for tid in lineage.threads_of(pid):
                try:
                    self._stale |= tid not in known
                    self._threads.append(known.pop(tid) if tid in known else _Thread(pid, tid))
                except (FileNotFoundError, ProcessLookupError):
                    continue
        for thread in known.values():
            thread.close()
        # In the sandbox, the game is the second process of its namespace.
        leaders = (
            t for t in self._threads if (t.inner_id == 2 if self._wrappers else t.tid == self._launched)
        )
        self._leader = next(leaders, None)
        self._stale |= self._leader is None

    def rest(self) -> Rest | None:
        for _ in range(3):
            if not self._stale:
                break
            self._rescan()
        if self._stale:
            return None
        try:
            return self._look()
        except (ProcessLookupError, FileNotFoundError):
            self._stale = True
            return None

    def _look(self) -> Rest | None:
        """The counts before and after prove that no thread ran, and woke another, while we looked."""
        threads, pread = self._threads, os.pread
        before = [pread(thread.schedstat, 64, 0) for thread in threads]
        for thread, counts in zip(threads, before, strict=True):
            # The state comes first: a thread that is just being woken still shows the call that it slept in.
            state = pread(thread.stat, 96, 0).rpartition(b") ")[2][:1]
            if state in b"RD":
                return None
            if state in b"ZX":
                thread.waiting = Waiting.GONE
            elif counts != thread.last_counts:
                if (call := thread.read_call()) == b"running\n":
                    return None
                if thread.read_family() != thread.family:
                    self._stale = True
                    return None
                thread.waiting = syscalls.waiting(call, thread.task, self._virtual_time)
                if thread.waiting is Waiting.NOT:
                    return None
        if before != [pread(thread.schedstat, 64, 0) for thread in threads]:
            return None
        for thread, counts in zip(threads, before, strict=True):
            thread.last_counts = counts
        if len(threads) == 1 and threads[0].waiting is Waiting.KEYBOARD:
            return _ONLY_LISTENING
        return self._summary()

    def _summary(self) -> Rest | None:
        assert self._leader is not None
        if all(thread.waiting is Waiting.GONE for thread in self._threads if thread.pid == self._leader.pid):
            return None
        waits = {thread.waiting for thread in self._threads}
        polling = frozenset(thread.inner_id for thread in self._threads if thread.waiting in _ON_FILES)
        napping = Waiting.NAP in waits or Waiting.FILES_BRIEFLY in waits
        timed = napping or Waiting.FILES_TIMED in waits or Waiting.TIMED in waits
        return Rest(Waiting.KEYBOARD in waits, napping, timed, polling)

    def alone(self) -> tuple[int, int, Waiting] | None:
        """If the game is one thread: its id here, its id in the sandbox, and what it waited for at the last look."""
        if self._stale or len(self._threads) != 1:
            return None
        return self._threads[0].pid, self._threads[0].inner_id, self._threads[0].waiting

    def processor_seconds(self) -> float:
        self._rescan()
        counts = (lineage.read_proc(f"{thread.task}/schedstat") for thread in self._threads)
        return sum(int(count.split()[0]) for count in counts if count) / 1e9

    def last_process(self) -> int:
        return self._threads[-1].pid if self._threads else 0

    def threads(self) -> Mapping[int, tuple[int, int]]:
        return {t.inner_id: (t.pid, t.tid) for t in self._threads if t.waiting is not Waiting.GONE}

    def close(self) -> None:
        for thread in self._threads:
            thread.close()
        self._threads = []

"""Exact settling: /proc says whether any thread of the game is running, and what the rest wait for."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress

from playtroupe.drivers.process import lineage, syscalls
from playtroupe.drivers.process.syscalls import Waiting
from playtroupe.drivers.terminal.watch import Rest

_ON_FILES = (Waiting.FILES, Waiting.FILES_TIMED, Waiting.FILES_BRIEFLY)
_RESTS_TO_BE_IDLE = 8
_LOOKS_AT_A_BRIEF_CHILD, _BRIEF_FOR_EACH_LASTING_CHILD = 10, 4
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
        self.ran_at = sys.maxsize
        """The number of the last rest before which it had run."""

    def _open(self, path: str) -> int:
        self.files.append(os.open(path, os.O_RDONLY))
        return self.files[-1]

    def read_family(self) -> tuple[int, bytes]:
        """Changes when it starts a thread or a process. With no list of children, any new process counts."""
        if self.children is None:
            return os.fstat(self.siblings).st_nlink, lineage.read_proc("/proc/loadavg").rpartition(b" ")[2]
        return os.fstat(self.siblings).st_nlink, os.pread(self.children, 4096, 0)

    def read_state(self) -> bytes:
        return os.pread(self.stat, 96, 0).rpartition(b") ")[2][:1]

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
        self._rests = 0
        self._rest: Rest | None = None
        """What the threads' waits add up to, until one of them changes."""
        self._alive: dict[int, tuple[int, int]] | None = None
        self._adopter: int | None = None
        self._adopted = b""
        self._looks_at_a_child = 0
        self._brief_children = 2 * _BRIEF_FOR_EACH_LASTING_CHILD
        """Less a share for each that lasted. At 0, no child is waited for any more."""
        self._running: _Thread | None = None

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
        self._threads, self._stale, self._running = [], False, None
        self._rest, self._alive, self._looks_at_a_child = None, None, 0
        if self._copy:
            pids = [self._launched, *lineage.descendants(self._launched)]
        else:
            with suppress(OSError):
                self._adopted = self._read_adopted()
            everyone = lineage.descendants(self._keeper)
            if pids := everyone[self._wrappers :]:
                self._watch_adopter([self._keeper, *everyone])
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
        if self._running and self._running.read_state() in b"RD":
            return None
        self._running, lately = None, self._rests - _RESTS_TO_BE_IDLE
        # An idle thread's counts at the last rest serve as well. If they have changed, the next look knows.
        before = [
            pread(thread.schedstat, 64, 0) if thread.ran_at > lately else thread.last_counts
            for thread in threads
        ]
        for thread, counts in zip(threads, before, strict=True):
            # The state comes first: a thread that is just being woken still shows the call that it slept in.
            state = thread.read_state()
            if state in b"RD":
                self._running = thread if len(threads) > 1 else None
                return None
            if state in b"ZX":
                self._note(thread, Waiting.GONE)
            elif counts != thread.last_counts:
                if (call := thread.read_call()) == b"running\n":
                    return None
                if (family := thread.read_family()) != thread.family:
                    self._stale = not self._has_a_brief_child(thread.family, family)
                    return None
                self._note(thread, syscalls.waiting(call, thread.task, self._virtual_time))
                if thread.waiting is Waiting.NOT:
                    return None
        after = [pread(thread.schedstat, 64, 0) for thread in threads]
        is_at_rest = before == after
        for thread, counts in zip(threads, after, strict=True):
            if counts != thread.last_counts:
                thread.ran_at = self._rests
                if is_at_rest:
                    thread.last_counts = counts
        if not is_at_rest:
            return None
        if self._looks_at_a_child:
            self._brief_children += 1
            self._looks_at_a_child = 0
        if self._read_adopted() != self._adopted:
            self._stale = True
            return None
        self._rests += 1
        if len(threads) == 1 and threads[0].waiting is Waiting.KEYBOARD:
            return _ONLY_LISTENING
        self._rest = self._rest or self._summary()
        return self._rest

    def _note(self, thread: _Thread, waiting: Waiting) -> None:
        if waiting is not thread.waiting:
            thread.waiting, self._rest, self._alive = waiting, None, None

    def _has_a_brief_child(self, before: tuple[int, bytes], now: tuple[int, bytes]) -> bool:
        """A child such as `clear` is gone sooner than it could be found and forgotten, so it is given a moment."""
        is_a_new_child = lineage.LISTS_CHILDREN and now[0] == before[0] and now[1].startswith(before[1])
        if not (is_a_new_child and self._rests and self._brief_children > 0):
            return False
        self.had_children = True
        self._looks_at_a_child += 1
        if self._looks_at_a_child <= _LOOKS_AT_A_BRIEF_CHILD:
            return True
        self._brief_children -= _BRIEF_FOR_EACH_LASTING_CHILD
        return False

    def _read_adopted(self) -> bytes:
        """Changes when a child, which may never have been seen, leaves a process behind."""
        return b"" if self._adopter is None else os.pread(self._adopter, 4096, 0)

    def _watch_adopter(self, ancestors: list[int]) -> None:
        """Orphans go to the sandbox's first process, or else to the keeper."""
        if self._adopter is None and lineage.LISTS_CHILDREN:
            pid = ancestors[self._wrappers]
            with suppress(OSError):
                self._adopter = os.open(f"/proc/{pid}/task/{pid}/children", os.O_RDONLY)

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
        if self._alive is None:
            self._alive = {t.inner_id: (t.pid, t.tid) for t in self._threads if t.waiting is not Waiting.GONE}
        return self._alive

    def close(self) -> None:
        for thread in self._threads:
            thread.close()
        if self._adopter is not None:
            os.close(self._adopter)
        self._threads, self._running, self._alive, self._adopter = [], None, None, None

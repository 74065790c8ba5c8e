"""Turns what an agent wrote during a step into `Signals`."""

import zlib
from contextlib import suppress
from functools import partial
from typing import Any

from playtroupe.drivers.instruments.native.memory import Memory, Pages
from playtroupe.drivers.instruments.native.process_memory import ProcessMemory
from playtroupe.drivers.instruments.native.variables import Globals, Reading
from playtroupe.drivers.instruments.page import FIELD, Page, hit_of
from playtroupe.drivers.instruments.plan import WHY_LEFT_OUT, Plan, left_out
from playtroupe.drivers.instruments.state import STATE_ROW, screened_state, state_in
from playtroupe.model.actions import Cheat
from playtroupe.model.code.signals import (
    Caught,
    Compared,
    Comparison,
    Distance,
    FailedFrame,
    PlanState,
    Root,
    Scopes,
    Signals,
)
from playtroupe.model.code.source import LeftOut, file_and_line
from playtroupe.model.expressions import Value
from playtroupe.model.observation import Fault
from playtroupe.model.secrets import REDACTED, Secrets, is_named_as_secret
from playtroupe.model.text import harmless

_LONGEST_LOCAL, _MOST_REMEMBERED = 80, 50_000
_Record = Caught | Comparison | Distance | FailedFrame | LeftOut | str


def _value(text: str) -> Value:
    """The first letter is its type: text, a number or a truth value."""
    kind, body = text[:1], text[1:]
    if kind == "n":
        with suppress(ValueError):
            return int(body) if body.lstrip("-").isdecimal() else float(body)
    return body.lower() == "true" if kind == "b" else body


def _is_a_root(words: list[str]) -> bool:
    return len(words) == 4 and words[3].isdecimal() and len(words[3]) < 4


class Reader:
    """One serves all of a driver's episodes, so that what it has parsed once stays parsed."""

    def __init__(self, plan: Plan, secrets: Secrets) -> None:
        self._plan, self._secrets = plan, secrets
        self._in_the_source = {word for word, _ in plan.words}
        self._records: dict[str, _Record | None] = {}
        self._assignments: dict[str, tuple[str, Value | None]] = {}
        self._scopes_read = "", Scopes()
        self.begin_episode()

    def begin_episode(self) -> None:
        self._rows: set[str] = set()
        self._variables: dict[str, Value] = {}
        self._waits_at, self._scopes = "", Scopes()
        self._state: tuple[str, PlanState | None] = ("", None)
        """With the row that it was read from."""

    def saved(self) -> object:
        return self._rows, self._variables, self._waits_at, self._scopes, self._state

    def put_back(self, saved: Any) -> None:
        self._rows, self._variables, self._waits_at, self._scopes, self._state = saved

    def relayed(self, report: dict[str, Any]) -> Signals:
        """From an agent that shares no file with us, and answers along with the step."""
        counts, known = report["counts"], len(self._plan.probes)
        pairs = zip(counts[::2], counts[1::2], strict=False)
        hits = tuple(hit_of(probe, count) for probe, count in pairs if 0 <= probe < known)
        return self._signals(hits, report["log"], ["", *report["variables"]])._replace(work=sum(counts[1::2]))

    def frame_at(self, where: int) -> FailedFrame:
        file, line = file_and_line(where)
        around = (each for each in self._plan.files[file].functions if each.first <= line <= each.last)
        innermost = max(around, key=lambda each: each.first, default=None)
        return self._failure(file, line, innermost.name if innermost else "", [])

    def _signals(self, hits: tuple[int, ...], log: list[str], rows: list[str] | None) -> Signals:
        if rows and len(rows) > 1 and rows[1].startswith(STATE_ROW):
            self._read_state(rows.pop(1))
        elif hits:
            self._state = ("", None)
        changed, state = self._read_variables(rows) if rows else (), self._state[1]
        records = [self._records.get(text) or self._parse(text) for text in log]
        if not records:
            return Signals(
                hits, (), (), self._variables, changed, self._waits_at, scopes=self._scopes, state=state
            )
        return Signals(
            hits,
            tuple(each for each in records if type(each) is Comparison),
            tuple(each for each in records if type(each) is Distance),
            self._variables,
            changed,
            self._waits_at,
            tuple(each for each in records if type(each) is FailedFrame),
            left_out=tuple(each for each in records if type(each) is LeftOut),
            scopes=self._scopes,
            unset=tuple(each for each in records if type(each) is str),
            caught=tuple(each for each in records if type(each) is Caught),
            state=state,
        )

    def _read_state(self, row: str) -> None:
        if row != self._state[0]:
            state = state_in(row)
            self._state = row, state and screened_state(state, self._state[1], self._secrets)

    def frames_of(self, fault: Fault) -> tuple[FailedFrame, ...]:
        """Of a compiled game: its innermost line on the stack."""
        (program, base), place_of = self._plan.program, self._plan.place_of
        for depth, frame in enumerate(fault.frames if place_of else ()):
            name, _, offset = frame.rpartition("+")
            # The callers' addresses are those to return to, which may be on the next line.
            if (
                place_of
                and name == program
                and (where := place_of(base + int(offset, 16) - bool(depth))) >= 0
            ):
                return (self.frame_at(where),)
        return ()

    def _read_variables(self, rows: list[str]) -> tuple[str, ...]:
        self._waits_at, *rows = rows
        if rows and rows[0].startswith(FIELD):
            self._scopes = self._read_scopes(rows.pop(0))
        now = set(rows)
        if now == self._rows:
            return ()
        known, variables = self._assignments, dict(self._variables)
        for row in self._rows - now:
            variables.pop((known.get(row) or self._assignment(row))[0], None)
        pairs = (known.get(row) or self._assignment(row) for row in sorted(now - self._rows))
        new = {name: value for name, value in pairs if value is not None}
        self._rows, self._variables = now, variables | new
        return tuple(new)

    def _read_scopes(self, row: str) -> Scopes:
        """A row with no name: a line for each declaration, and one for each object."""
        if row != self._scopes_read[0]:
            declared, _, objects = row[1:].lower().partition(FIELD)
            roots = (line.split(" ") for line in declared.split("\n"))
            pairs = (line.partition(" ") for line in objects.split("\n"))
            scopes = Scopes(
                {each[0]: Root(each[1], each[2], int(each[3])) for each in roots if _is_a_root(each)},
                {self._name(path): identity for identity, _, path in pairs},
            )
            self._scopes_read = row, scopes
        return self._scopes_read[1]

    def _assignment(self, row: str) -> tuple[str, Value | None]:
        """A variable's name and value. One that holds a secret of the game's has none: a rule would misjudge it."""
        if len(self._assignments) > _MOST_REMEMBERED:
            self._assignments.clear()
        name, _, text = row.partition(FIELD)
        pair = self._assignments[row] = (self._name(name).lower(), self._shown(name, _value(text)))
        return pair

    def _shown(self, name: str, value: Value) -> Value | None:
        if isinstance(value, str) and is_named_as_secret(name, value):
            return REDACTED
        if self._secrets.are_in(value):
            return None
        return self._secrets.redacted(value) if isinstance(value, str) else value

    def _name(self, name: str) -> str:
        """What follows the first dot may be the key of a dictionary, and so a secret."""
        first, dot, rest = name.partition(".")
        return f"{first}.{self._secrets.redacted(rest)}" if dot else name

    def _gives_a_secret_away(self, compared: str | int) -> bool:
        """Bots type what their input is compared with, and a game may compare a secret piece by piece."""
        if isinstance(compared, int):
            return self._secrets.are_in(compared)
        is_a_piece = self._secrets.hold(compared) and compared not in self._in_the_source
        return is_a_piece or self._secrets.redacted(compared) != compared

    def _parse(self, text: str) -> _Record | None:
        if len(self._records) > _MOST_REMEMBERED:
            self._records.clear()
        record: _Record | None = None
        with suppress(ValueError, IndexError, OverflowError):
            match text.split(FIELD):
                case ["compared", site, ours, *theirs]:
                    record = self._comparison(int(site), ours, theirs)
                case ["parsed", site, ours] if parsed := self._comparison(int(site), ours, []):
                    record = parsed._replace(kind=Compared.NUMBER)
                case ["near", site, gap] if (where := self._plan.site(int(site))[0]) >= 0:
                    record = Distance(int(site), where, int(gap))
                case ["unset", name]:
                    record = harmless(name[:100])
                case ["caught", leaves_play, trace]:
                    record = Caught(self._secrets.redacted(trace), bool(leaves_play))
                case ["raised", file, line, function, *rows]:
                    record = self._failure(int(file), int(line), function, rows)
                case ["unmeasured", kind, name, size] if kind in WHY_LEFT_OUT:
                    record = left_out(kind, harmless(self._secrets.redacted(name)[:200]), max(0, int(size)))
        self._records[text] = record
        return record

    def _comparison(self, site: int, ours: str, theirs: list[str]) -> Comparison | None:
        where, kind = self._plan.site(site)
        kind = Compared.PATTERN if theirs and theirs[0][:1] == "p" else kind
        values = (int(each) if isinstance(each, float) else each for each in map(_value, (ours, *theirs)))
        own, *others = values
        if self._secrets.are_in(own):
            return None
        shown = tuple(each for each in others if not self._gives_a_secret_away(each))
        return Comparison(site, where, kind, own, shown)

    def _failure(self, file: int, line: int, function: str, rows: list[str]) -> FailedFrame:
        source = self._plan.files[file]
        shown = []
        for name, text in zip(rows[::2], rows[1::2], strict=False):
            value = self._assignment(f"{name}{FIELD}{text}")[1]
            if value is None:
                value = self._secrets.redacted(text[1:]) if text[:1] != "n" else REDACTED
            written = repr(value) if text[:1] == "s" and value != REDACTED else str(value)
            cut = written if len(written) <= _LONGEST_LOCAL else f"{written[: _LONGEST_LOCAL - 1]}…"
            shown.append((harmless(self._name(name)), harmless(cut)))
        written = "".join(source.text.split("\n")[line - 1 : line]).strip()
        text = self._secrets.redacted_in_source(written)
        return FailedFrame(source.path, line, harmless(function), harmless(text[:200]), tuple(shown))


class PageReader(Reader):
    """For an agent that writes to a shared file."""

    def __init__(self, page: Page, plan: Plan, secrets: Secrets) -> None:
        self._page, self._process = page, ProcessMemory()
        self._globals = Globals(plan.layout, self._process, self._shown)
        self._memory = Memory(self._process, self._globals.has_a_name)
        super().__init__(plan, secrets)

    def begin_episode(self) -> None:
        self._page.reset()
        self._cheats: tuple[Cheat, ...] = ()
        self._put_back_memory({}, Reading())
        super().begin_episode()

    def saved(self) -> object:
        return (
            self._page.saved(),
            (dict(self._memory.pages), self._globals.latest),
            super().saved(),
            self._cheats,
        )

    def put_back(self, saved: Any) -> None:
        page, memory, read, self._cheats = saved
        super().put_back(read)
        self._page.put_back(page)
        self._put_back_memory(*memory)

    def _put_back_memory(self, pages: Pages, reading: Reading) -> None:
        self._process.close()
        self._memory.pages = dict(pages)
        self._globals.put_back(reading)

    @property
    def is_native(self) -> bool:
        return self._plan.place_of is not None

    def begin_step(self, typed: str) -> None:
        self._page.begin_step(typed)
        self._hand_over_cheats()

    def begin_burst(self) -> None:
        self._page.begin_burst()
        self._hand_over_cheats()

    def cheat(self, cheat: Cheat, pid: int) -> bool:
        """Whether it can be done. A script's agent does it as the game gets its next input."""
        if self._plan.place_of:
            return self._globals.write(pid, cheat.name, cheat.value)
        self._cheats += (cheat,)
        if cheat.name in self._variables:
            self._variables = self._variables | {cheat.name: cheat.value}
            self._rows = {row for row in self._rows if self._assignment(row)[0] != cheat.name}
        return True

    def _hand_over_cheats(self) -> None:
        if self._cheats:
            self._page.put_cheats(self._cheats)
            self._cheats = ()

    def hits(self) -> tuple[int, ...]:
        return self._page.hits()

    def read(
        self, pid: int = 0, is_transcript: bool = False, printed: bytes = b"", heap: bool = True
    ) -> Signals:
        """`pid` is the game's, while it waits. The heap of one that draws a full screen is mostly that screen."""
        page = self._page
        page.read_header()
        signals = self._signals(page.hits(), page.log(), page.variables())
        if signals.state and page.has_run_since_state():
            signals = signals._replace(state=None)
        if not self._plan.place_of:
            return signals
        changed = self._globals.read(pid) if pid else ()
        reply = printed.partition(b"\n")[2] if is_transcript else printed
        gist = zlib.crc32(reply.translate(None, b"0123456789"))
        return signals._replace(
            variables=self._globals.latest.values,
            changed=changed,
            scopes=self._plan.layout.scopes,
            has_scratch=True,
            memory=self._memory.changes(pid, is_transcript, gist) if pid and heap else (),
            state=self._native_state(pid) if pid else None,
        )

    def _native_state(self, pid: int) -> PlanState | None:
        if not self._plan.read_state or (base := self._globals.base_of(pid)) is None:
            return None
        self._read_state(self._plan.read_state(partial(self._process.read, pid), base))
        return self._state[1]

    def close(self) -> None:
        self._process.close()
        self._page.close()

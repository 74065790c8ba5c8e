"""Makes a plan for a compiled game from its debug information, and from its source where that is at hand."""

import hashlib
import platform
import re
import struct
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from playtroupe.drivers.instruments.cache import Cache
from playtroupe.drivers.instruments.layout import layout_of
from playtroupe.drivers.instruments.native.state import State
from playtroupe.drivers.instruments.native.syntax import names_in
from playtroupe.drivers.instruments.plan import Plan, digest_of, shown_path
from playtroupe.model.code.source import Function, SourceFile, position
from playtroupe.model.game import Game

_SOURCE_SUFFIXES = frozenset(
    ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .inl .ipp .tcc .inc .def .rs .y .l .zig".split()
)
_LARGEST_SOURCE = 8 << 20
# An address further than this many bytes from a line's start is in a library that was linked in.
_LONGEST_STATEMENT = 400
_TESTS_A_VALUE = re.compile(r"\b(?:case|if|while|match)\b|=>|\|\||&&")
_LITERAL = re.compile(r"""'(.)'|"([\w' -]{1,24})"|(?:[=!<>]=|[<>]|\bcase) *(\d{1,9})\b""")
_BRANCH = struct.Struct("=2Q4b4x" + "q4b4x" * 2)
"""`struct branch` in `agent/page.h`."""
_TESTS_EQUALITY = (4, 5)
_NO_DEBUG_INFORMATION = (
    "{name} has no debug information. Build it with -g, or `cargo build` without --release"
)


def variables(env: dict[str, str], folder: str) -> dict[str, str]:
    preloads = filter(None, (f"{folder}/libplaytroupe-signals.so", env.get("LD_PRELOAD")))
    return {"LD_PRELOAD": ":".join(preloads), "PLAYTROUPE_PROGRAM": f"{folder}/program"}


def _source(recorded: str, game: Game) -> tuple[str, str]:
    """The file's path and text. A project may have been built somewhere else, so its ending is looked for too."""
    parts = Path(recorded).parts
    nearby = (
        root.joinpath(*parts[start:])
        for start in range(1, len(parts))
        for root in (game.folder, game.project)
    )
    # The names come from the game, so they may only lead to source files.
    for path in (game.folder / recorded, *nearby):
        with suppress(OSError):
            if (
                path.resolve().suffix in _SOURCE_SUFFIXES
                and path.is_file()
                and path.stat().st_size < _LARGEST_SOURCE
            ):
                return shown_path(str(path), str(game.folder)), path.read_text("utf-8-sig", "replace")
    return recorded, ""


def _tested_values(lines: list[str]) -> Iterator[tuple[str, int]]:
    """What the code tests for without calling the C library: the key in `case 'x':`, say."""
    for number, line in enumerate(lines, 1):
        for match in _LITERAL.finditer(line) if _TESTS_A_VALUE.search(line) else ():
            yield match[1] or match[2] or match[3], number


def _counted_line(line: int, lines: list[str], starts: set[int]) -> int:
    """As gcov does, it gives a function's opening brace to its name. Other brackets are no code of their own."""
    text = lines[line - 1].strip() if line <= len(lines) else "unknown"
    if text == "{" and line in starts:
        return next((each for each in range(line - 1, max(0, line - 9), -1) if "(" in lines[each - 1]), line)
    return line if text.strip("{}(); ") else 0


def _facts(
    running: Path, name: Path, cache: Cache, expressions: Mapping[str, str]
) -> tuple[dict[str, Any], str, int]:
    from playtroupe.drivers.instruments.native.debug_information import read, read_shapes

    with running.open("rb") as file:
        key, size = hashlib.file_digest(file, "sha256").hexdigest()[:16], file.tell()
        facts = cache.facts(key, partial(read, file, name))
        if facts["rows"] and expressions:
            wanted = {each for expression in expressions.values() for each in names_in(expression)}
            work = partial(read_shapes, file, name, wanted)
            facts["shapes"] = cache.facts(digest_of(f"{key} {sorted(wanted)}"), work)
    if facts["rows"]:
        cache.keep_only_used()
    else:
        # It is read again, since a debug file may be installed later.
        cache.keep_only({})
    return facts, key, size


def plan(running: Path, game: Game, folder: Path, cache: Cache) -> Plan:
    """`running` is the program's link in /proc, which also leads into a container."""
    name = running.readlink()
    facts, key, size = _facts(running, name, cache, game.config.state_expressions)
    planned, rows = Plan("native"), facts["rows"] if platform.machine() == "x86_64" else []
    if not rows:
        only_here = "lines of compiled games are counted only on x86-64"
        planned.missing = only_here if facts["rows"] else _NO_DEBUG_INFORMATION.format(name=name.name)
    by_file: dict[str, list[tuple[int, int]]] = defaultdict(list)
    functions: dict[str, set[Function]] = defaultdict(set)
    for address, file, line in rows:
        by_file[file].append((address, line))
    for file, *function in facts["functions"]:
        functions[file].add(Function(*function))
    probes: dict[int, set[int]] = defaultdict(set)
    for number, file in enumerate(sorted(by_file)):
        path, text = _source(file, game)
        lines, starts = text.split("\n") if text else [], {each.first for each in functions[file]}
        counted = {line: _counted_line(line, lines, starts) for _, line in by_file[file]}
        for address, line in by_file[file]:
            if counted[line]:
                probes[address].add(position(number, counted[line]))
        spans = sorted(
            (each._replace(first=counted[each.first] or each.first) for each in functions[file]),
            key=lambda f: (f.first, f),
        )
        executable = tuple(sorted(set(counted.values()) - {0}))
        planned.files.append(
            SourceFile(path, digest_of(text or f"{key} {file}"), text, executable, tuple(spans))
        )
        planned.words += [(word, position(number, line)) for word, line in _tested_values(lines)]
    planned.words += [(word, -1) for word in facts["words"]]
    addresses = sorted(probes)
    planned.probes = [tuple(sorted(probes[address])) for address in addresses]

    def place_of(address: int) -> int:
        at = bisect(addresses, address) - 1
        return planned.probes[at][0] if at >= 0 and address - addresses[at] < _LONGEST_STATEMENT else -1

    planned.place_of, planned.program = place_of, (name.name, facts["base"])
    planned.layout = layout_of(facts["variables"], size, facts["entry"])
    if "shapes" in facts:
        planned.read_state = State(game.config.state_expressions, facts["shapes"]).row
    # An address has room for one breakpoint, and a line's comes first.
    branches = [each for each in facts["branches"] if each[0] not in probes]
    planned.orderings = {address for address, _, _, test, *_ in branches if test not in _TESTS_EQUALITY}
    numbers = (size, facts["entry"], len(addresses), len(branches), *addresses)
    (folder / "program").write_bytes(
        struct.pack(f"={len(numbers)}Q", *numbers) + b"".join(_BRANCH.pack(*each) for each in branches)
    )
    return planned

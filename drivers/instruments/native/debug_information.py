"""Reads what a program is made of, from the program or from its separate debug file."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from elftools.common.exceptions import DWARFError, ELFError
from elftools.dwarf.structs import DWARFStructs
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Section
from zstandard import ZstdDecompressor

from playtroupe.drivers.instruments.native.branches import Disassembler
from playtroupe.drivers.instruments.native.declarations import Declared, Unit
from playtroupe.drivers.instruments.native.shapes import Shapes
from playtroupe.drivers.instruments.native.symbols import plain_name

_LIBRARY = re.compile(
    r"^/(?:rustc|rust/deps|usr/include|usr/lib)/|/\.cargo/(?:registry|git)/|/\.rustup/|/<|/sysdeps/"
)
_STRING = re.compile(rb"(?<=\0)[A-Za-z][A-Za-z'-]{1,15}(?: [A-Za-z]{1,12})?(?=\0)")
_DEBUG_FILES = Path("/usr/lib/debug/.build-id")
_MOST_WORDS = 3000
_ZSTD = 2
_LINKED_TOGETHER = "<artificial>"
"""The name of the unit in which GCC's -flto puts the code of every file."""
_RUST = 0x1C
_MOST_BYTES_OF_DECLARATIONS = 8 << 20
_EXECUTABLE, _WRITABLE, _READABLE = 1, 2, 4
_UNREADABLE = (DWARFError, ELFError, LookupError, NotImplementedError, TypeError, ValueError)
_STARTS_64_BITS = b"\xff" * 4


class _ZstdSection(Section):
    def data(self) -> bytes:
        header = self.structs.Elf_Chdr.sizeof()
        self.stream.seek(self["sh_offset"] + header)
        packed = self.stream.read(self["sh_size"] - header)
        return ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(self.data_size)


class _DebugFile(ELFFile):
    """It also reads sections that are compressed with zstd, which pyelftools refuses."""

    def get_section_by_name(self, name: str) -> Any:
        section = super().get_section_by_name(name)
        if section and section.compressed:
            self.stream.seek(section["sh_offset"])
            if self.structs.Elf_word("type").parse_stream(self.stream) == _ZSTD:
                return _ZstdSection(section.header, section.name, self)
        return section


def _debug_file(program: Any, path: Path) -> Path | None:
    notes = program.get_section_by_name(".note.gnu.build-id")
    build_ids = [note["n_desc"] for note in notes.iter_notes()] if notes else []
    places = [_DEBUG_FILES / each[:2] / f"{each[2:]}.debug" for each in build_ids]
    if link := program.get_section_by_name(".gnu_debuglink"):
        places.append(path.with_name(Path(os.fsdecode(link.data().partition(b"\0")[0]) or "none").name))
    return next(filter(Path.is_file, places), None)


def _line_table(dwarf: Any, unit: Any) -> Any:
    """pyelftools takes the table's format from its unit, but the assembler writes 32 bits under a unit of 64."""
    if not (offset := unit.get_top_DIE().attributes.get("DW_AT_stmt_list")):
        return None
    (stream := dwarf.debug_line_sec.stream).seek(offset.value)
    bits, own = 64 if stream.read(4) == _STARTS_64_BITS else 32, unit.structs
    unit.structs = DWARFStructs(own.little_endian, bits, own.address_size, own.dwarf_version)
    try:
        return dwarf.line_program_for_CU(unit)
    finally:
        unit.structs = own


def _own_units(dwarf: Any) -> Iterator[tuple[Any, Any, list[str | None]]]:
    """Each with its line table, and its files by number. A library's file is None."""
    for unit in dwarf.iter_CUs():
        attributes = unit.get_top_DIE().attributes
        folder, name = (
            os.fsdecode(value)
            if isinstance(value := getattr(attributes.get(each), "value", b""), bytes)
            else ""
            for each in ("DW_AT_comp_dir", "DW_AT_name")
        )
        is_a_library = name != _LINKED_TOGETHER and _LIBRARY.search(os.path.join(folder, name))  # noqa: PTH118
        if is_a_library or not (table := _line_table(dwarf, unit)):
            continue
        # Before version 5, the lists leave out the unit's own folder and file.
        implied = [None] if table["version"] < 5 else []
        folders = [os.fsdecode(each or b"") for each in (*implied, *table["include_directory"])]
        files = [
            each and os.path.normpath(Path(folder, folders[each.dir_index], os.fsdecode(each.name)))
            for each in (*implied, *table["file_entry"])
        ]
        yield unit, table, [file if file and not _LIBRARY.search(file) else None for file in files]


def _rows(dwarf: Any) -> Iterator[tuple[int, str, int]]:
    """Each address at which a statement starts, with its file and line."""
    for _, table, files in _own_units(dwarf):
        discarded = None
        for state in (entry.state for entry in table.get_entries() if entry.state):
            # Code that the linker threw away is left at address 0, and runs on into real addresses.
            discarded = not state.address if discarded is None else discarded
            if state.end_sequence:
                discarded = None
            elif state.is_stmt and state.line and not discarded and (file := files[state.file]):
                yield state.address, file, state.line


def _variables(dwarf: Any, data: list[range]) -> list[Declared]:
    """Those in `data`. The linker leaves others at an address of no meaning."""
    found: dict[int, Declared] = {}
    room = _MOST_BYTES_OF_DECLARATIONS
    for unit, _, files in _own_units(dwarf):
        language = unit.get_top_DIE().attributes.get("DW_AT_language")
        if room < 0 or (language and language.value == _RUST):
            continue
        room -= unit.size
        # Types that cannot be read cost the unit its variables, and not the game its lines.
        with suppress(*_UNREADABLE):
            for each in Unit(unit, files).variables():
                if all(any(field.address in part for part in data) for field in each.fields):
                    found.setdefault(each.fields[0].address, each)
    return list(found.values())


def _functions(
    debug: Any, rows: list[tuple[int, str, int]]
) -> Iterator[tuple[range, tuple[str, str, int, int]]]:
    """The addresses of each, with its file, name, first line and last line."""
    symbols = debug.get_section_by_name(".symtab")
    for symbol in symbols.iter_symbols() if symbols else ():
        start, end = symbol["st_value"], symbol["st_value"] + symbol["st_size"]
        inside = rows[bisect_left(rows, (start,)) : bisect_left(rows, (end,))]
        if inside and symbol["st_info"]["type"] == "STT_FUNC":
            _, file, first = inside[0]
            last = max(line for _, each, line in inside if each == file)
            yield range(start, end), (file, plain_name(symbol.name), first, last)


def _branches(program: Any, functions: set[range]) -> list[list[int]]:
    text, disassembler = program.get_section_by_name(".text"), Disassembler()
    if not text or program["e_machine"] != "EM_X86_64":
        return []
    code, start = text.data(), text["sh_addr"]
    found = {
        branch[0]: branch
        for each in functions
        if each.start >= start
        for branch in disassembler.branches(code[each.start - start : each.stop - start], each.start)
    }
    return sorted(found.values())


def _segments(program: Any, flag: int) -> list[range]:
    loaded = (each for each in program.iter_segments("PT_LOAD") if each["p_flags"] & flag)
    return [range(each["p_vaddr"], each["p_vaddr"] + each["p_memsz"]) for each in loaded]


@contextmanager
def _opened_debug_file(program: Any, path: Path) -> Iterator[Any]:
    separate = None if program.get_section_by_name(".debug_line") else _debug_file(program, path)
    with separate.open("rb") if separate else os.fdopen(os.dup(program.stream.fileno()), "rb") as file:
        yield _DebugFile(file)


def read_shapes(stream: BinaryIO, path: Path, wanted: set[str]) -> dict[str, Any]:
    """The globals and the enums' constants of these names, with every type that the globals lead to."""
    program, shapes = ELFFile(stream), Shapes(wanted)
    with _opened_debug_file(program, path) as debug:
        dwarf = debug.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
        units = [Unit(unit, files) for unit, _, files in _own_units(dwarf)]
        for unit in units:
            with suppress(*_UNREADABLE):
                shapes.add(unit)
        for unit in units:
            if wanted - shapes.constants.keys() - {name for _, name, _ in shapes.globals.values()}:
                with suppress(*_UNREADABLE):
                    shapes.add_constants(unit)
    data = _segments(program, _READABLE)
    found = [(at, *each) for at, each in shapes.globals.items() if at and any(at in part for part in data)]
    return {"globals": found, "constants": shapes.constants, "types": shapes.types}


def read(stream: BinaryIO, path: Path) -> dict[str, Any]:
    program: Any = ELFFile(stream)
    data = [section.data() for section in map(program.get_section_by_name, (".rodata", ".data")) if section]
    words = list(dict.fromkeys(word.decode() for each in data for word in _STRING.findall(each)))[
        :_MOST_WORDS
    ]
    facts = {
        "entry": program["e_entry"],
        "base": next(program.iter_segments("PT_LOAD"))["p_vaddr"],
        "words": words,
        "rows": [],
        "functions": [],
        "variables": [],
        "branches": [],
    }
    with _opened_debug_file(program, path) as debug:
        if not debug.get_section_by_name(".debug_line"):
            return facts
        code = _segments(program, _EXECUTABLE)
        dwarf = debug.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
        rows = sorted({row for row in _rows(dwarf) if any(row[0] in part for part in code)})
        functions = list(_functions(debug, rows))
        return facts | {
            "rows": rows,
            "functions": [function for _, function in functions],
            "variables": _variables(dwarf, _segments(program, _WRITABLE)),
            "branches": _branches(program, {addresses for addresses, _ in functions}),
        }

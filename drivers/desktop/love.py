"""Finds a LÖVE game's source, and lends the game its rewritten files."""

import hashlib
import os
import zipfile
import zlib
from contextlib import suppress
from itertools import islice
from pathlib import Path

from playtroupe.drivers.instruments.insertions import CannotRewrite
from playtroupe.drivers.instruments.lua.rewriting import Rewriter, is_a_library
from playtroupe.drivers.instruments.plan import Plan, shown_path
from playtroupe.drivers.process import lineage
from playtroupe.model.code.source import LeftOut
from playtroupe.model.game import Game

_MOST_FILES, _LARGEST_FILE = 5000, 4 << 20


def _files_in(source: Path) -> dict[str, bytes]:
    if source.is_dir():
        paths = (path for path in source.rglob("*.lua") if path.is_file() and not path.is_symlink())
        return {
            str(path.relative_to(source)): path.read_bytes()
            for path in sorted(islice(paths, _MOST_FILES))
            if path.stat().st_size <= _LARGEST_FILE
        }
    with zipfile.ZipFile(source) as archive:
        entries = (each for each in archive.infolist() if each.filename.endswith(".lua"))
        small = islice((each for each in entries if each.file_size <= _LARGEST_FILE), _MOST_FILES)
        return {each.filename: archive.read(each) for each in sorted(small, key=lambda each: each.filename)}


class Love:
    def __init__(self, files: dict[str, bytes], folder: str, game: Game) -> None:
        """`folder` is what the files' names are shown under."""
        self._files, self._folder, self._expressions = files, folder, game.config.state_expressions
        self.build = hashlib.sha256(
            b"".join(hashlib.sha256(each).digest() for each in files.values())
        ).hexdigest()[:16]

    def _lend(self, folder: Path, plan: Plan | None) -> None:
        """`agent/languages.c` finds each twin by its name."""
        folder.mkdir()
        for name, source in self._files.items():
            path, has_probes = os.path.normpath(Path(self._folder, name)), plan and not is_a_library(name)
            first = (len(plan.probes), len(plan.sites)) if plan and has_probes else None
            rewriter = Rewriter(source, first, is_main=name == "main.lua")
            try:
                twin = rewriter.rewrite()
            except CannotRewrite as error:
                twin = rewriter.unchanged()
                if plan and has_probes:
                    plan.left_out.append(LeftOut(path, str(error), len(source)))
            else:
                if plan and rewriter.probes:
                    text = source.decode("utf-8-sig", "replace")
                    plan.add(
                        path,
                        text,
                        rewriter.probes,
                        rewriter.sites,
                        rewriter.functions,
                        rewriter.words.items(),
                    )
                elif plan and not has_probes:
                    plan.libraries.append(path)
            (folder / f"{len(source)}-{zlib.adler32(source)}").write_bytes(twin)

    def plan(self, lent: Path) -> Plan:
        self._lend(lent / "probed-lua", plan := Plan("Lua"))
        names = (os.path.relpath(file.path, self._folder or ".") for file in plan.files)
        rows = ("\x1f".join(each) for each in self._expressions.items())
        (lent / "lua-files").write_text("\x1e".join(names))
        (lent / "lua-state").write_text("\x1e".join(rows))
        return plan

    def variables(self, lent: Path, inside: str, probed: bool) -> dict[str, str]:
        if not (probed or (lent / "lua").exists()):
            self._lend(lent / "lua", None)
        # With no sound device, LÖVE plays on in silence, and starts no thread for it.
        return {"PLAYTROUPE_LUA": f"{inside}/{'probed-lua' if probed else 'lua'}", "ALSOFT_DRIVERS": "none"}


def love_in(processes: list[int], game: Game) -> Love | None:
    """Its source is read as the game sees it, so that a command line can name nothing that the sandbox hides."""
    for pid in reversed(processes):
        with suppress(OSError):
            if b"/libluajit" not in Path(f"/proc/{pid}/maps").read_bytes():
                continue
            start = Path(f"/proc/{pid}/cwd").readlink()
            words = os.fsdecode(lineage.read_proc(f"/proc/{pid}/cmdline")).split("\0")[1:]
            for word in (str(Path(f"/proc/{pid}/exe").readlink()), *filter(None, words)):
                path = Path(os.path.normpath(start / word))
                with suppress(OSError, zipfile.BadZipFile, zlib.error):
                    if "main.lua" in (files := _files_in(Path(f"/proc/{pid}/root{path}"))):
                        return Love(files, shown_path(str(path), str(start)), game)
    return None

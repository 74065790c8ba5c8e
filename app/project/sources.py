"""The files of a game that a model may be shown, without their secrets."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from playtroupe.model.errors import InputError
from playtroupe.model.game import KEPT_FOLDER, Game
from playtroupe.model.plan import PLAN_NAME
from playtroupe.model.secrets import REDACTED, is_named_as_secret, redacted_source, secrets_of
from playtroupe.model.text import harmless
from playtroupe.project.games import demo_folder

MOST_FILES, LARGEST_FILE_BYTES, MOST_BYTES = 5000, 1 << 20, 30 << 20
_CODE = frozenset(
    ".py .js .mjs .cjs .jsx .ts .tsx .vue .svelte .html .gd .c .h .cc .cpp .cxx .hh .hpp .cs .java .kt .scala .go .rs"
    " .rb .lua .pl .php .sh .swift .zig .nim .hs .ml .lisp .el .clj .ex .pas .bas .inf .ni .zil .ink .twee .rpy".split()
)
_TEXT = frozenset(".md .rst .txt .json .csv .yaml .yml .tscn .tres .godot".split())
# Git gives these the last word, whatever a project's own patterns say.
_NEVER = (
    *(".*", "node_modules", "venv", "site-packages", "__pycache__", "vendor", "addons", KEPT_FOLDER),
    *(f"*{PLAN_NAME}", "*.min.*", "*lock.json", "*lock.yaml", "package.json", "tsconfig*.json"),
)
_WITHHELD = re.compile(
    r"secret|credential|passw|api.?key|private.?key|service.?account|\benv\b|\b(?:keys?|tokens?|auth)\.(?:txt|json|ya?ml)"
    r"|\blicen[sc]e|\bcopying\b",
    re.IGNORECASE,
)
_UNQUOTED = re.compile(r"""\b(\w{1,60})( {0,9}[:=] {0,9})([^\s"'`,]{1,400})""")
_TESTS = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|docs?|examples?|tools)[/_.-]", re.IGNORECASE)
_LONGEST_MEAN_LINE = 300


def is_code(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _CODE


def is_the_game(path: str) -> bool:
    """And not its tests, its tools or its data."""
    return is_code(path) and not _TESTS.search(path)


def _not_ignored(folder: Path, top: Path) -> list[str]:
    """An empty repository lists them, so that no setting of the project's is run, and tracking makes no exception."""
    private = top / ".git" / "info" / "exclude"
    excluded = [f"--exclude={each}" for each in _NEVER]
    if private.is_file():
        excluded.append(f"--exclude-from={private}")
    with tempfile.TemporaryDirectory() as empty:
        git = ["git", f"--git-dir={empty}", f"--work-tree={top}"]
        try:
            subprocess.run([*git, "init", "--quiet"], capture_output=True, check=True)
            listing = [*git, "ls-files", "-z", "--others", "--exclude-standard", *excluded]
            found = subprocess.run(listing, cwd=folder, capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            raise InputError(
                "The planner needs git to tell which files are ignored, and git did not run.", "Install git."
            ) from None
    return sorted(filter(None, os.fsdecode(found).split("\0")))


def _is_wanted(folder: Path, name: str) -> bool:
    path = folder / name
    is_text = path.suffix.lower() in _CODE | _TEXT or path.name.lower() == "readme"
    if not is_text or _WITHHELD.search(name) or harmless(name) != name or path.is_symlink():
        return False
    return path.is_file() and 0 < path.stat().st_size <= LARGEST_FILE_BYTES


class Sources:
    def __init__(self, game: Game) -> None:
        self._game = game
        target = demo_folder(game.demo) if game.demo else game.folder / game.config.target
        names: list[str] = []
        above = [game.project] if game.folder.is_relative_to(game.project) and not game.demo else []
        # A build's folder is often ignored, and its source then lies beside it.
        for self.folder in (target if target.is_dir() else game.folder, game.folder, *above):
            if any(map(is_code, names := self._names())):
                break
        if len(names) > MOST_FILES or sum((self.folder / each).stat().st_size for each in names) > MOST_BYTES:
            raise InputError(
                f"{self.folder} has over {MOST_FILES:,} source files, or over {MOST_BYTES >> 20} MB of them.",
                "Run this from the game's own folder.",
            )
        self.files = dict(self._read(names))
        """The text of each, by its path from `folder`."""

    def _names(self) -> list[str]:
        folder = self.folder = self.folder.resolve()
        if Path.home().resolve().is_relative_to(folder):
            return []
        tops = (
            ()
            if self._game.demo
            else (each for each in (folder, *folder.parents) if (each / ".git").exists())
        )
        project = self._game.project.resolve()
        outermost = project if folder.is_relative_to(project) and not self._game.demo else folder
        return [
            each for each in _not_ignored(folder, next(iter(tops), outermost)) if _is_wanted(folder, each)
        ]

    def _read(self, names: list[str]) -> Iterator[tuple[str, str]]:
        for name in names:
            try:
                text = (self.folder / name).read_text(encoding="utf-8-sig", errors="replace")
            except OSError:
                continue
            if "\0" not in text and len(text) <= _LONGEST_MEAN_LINE * (text.count("\n") + 1):
                yield name, self.cleaned(name, text)

    def cleaned(self, name: str, text: str) -> str:
        """Every line keeps its number."""

        def hide(match: re.Match[str]) -> str:
            return f"{match[1]}{match[2]}{REDACTED}" if is_named_as_secret(match[1], match[3]) else match[0]

        config = self._game.config
        text = redacted_source(config.secrets.hidden_in_source(text), *secrets_of(config.env))
        return text if is_code(name) and not name.endswith(".sh") else _UNQUOTED.sub(hide, text)

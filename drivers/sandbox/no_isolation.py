"""A game where there is no sandbox."""

from pathlib import Path

from playtroupe.drivers.process.copies import Copy, remove
from playtroupe.drivers.process.program import named_files
from playtroupe.drivers.process.runtimes import hoisted_modules, runtime_paths, runtime_variables
from playtroupe.drivers.sandbox.isolation import (
    LENT_FOLDER,
    SIGNALS_FILE,
    Preload,
    Staged,
    exit_from,
    game_paths,
    preloading,
)
from playtroupe.model.game import Game
from playtroupe.model.observation import Exit


class NoIsolation:
    """The game still runs in a copy of its folder with an empty home, so that its saves are safe."""

    description = "none, on a temporary copy"
    wrappers = 0
    shields_signals = False

    def __init__(
        self, game: Game, command: list[str], env: dict[str, str], scratch: Path, kept: Path | None = None
    ) -> None:
        self._scratch = scratch
        self.lent = (str(scratch / LENT_FOLDER), str(scratch / SIGNALS_FILE))
        paths = game_paths(game, command, runtime_paths(Path(command[0]), env))
        paths = [path for path in paths if path != kept]
        self._copies = []
        for path in paths:
            (parent := scratch / f"copy-{len(list(scratch.glob('copy-*')))}").mkdir()
            self._copies.append(Copy(path.resolve(), parent / path.name, frozenset({scratch})))
        self._places = {path: copy.path for path, copy in zip(paths, self._copies, strict=True)}
        self.resets, self.folders = True, [*self._places.values(), scratch / "home", scratch / "tmp"]
        self._cwd = game.folder if kept == game.folder else self._moved(game.folder) or scratch / "home"
        if (modules := hoisted_modules(game.folder)) and self._cwd.is_relative_to(scratch):
            (self._cwd.parent / "node_modules").symlink_to(modules[0])
        self._command = [self._word(word, game.folder) for word in command]

    def _moved(self, path: Path) -> Path | None:
        return next(
            (new / path.relative_to(old) for old, new in self._places.items() if path.is_relative_to(old)),
            None,
        )

    def _word(self, word: str, folder: Path) -> str:
        for path in named_files([word], folder):
            if word.startswith(("/", "..")) or not self._moved(folder):
                return str(self._moved(path) or path)
        return word

    def prepare(self, arguments: list[str], env: dict[str, str], preload: Preload | None) -> Staged:
        for copy in self._copies if self.resets else ():
            copy.restore()
        fresh = {"HOME": self._scratch / "home", "TMPDIR": self._scratch / "tmp"}
        for folder in fresh.values() if self.resets else ():
            remove(folder)
            folder.mkdir()
        env = runtime_variables() | {name: str(folder) for name, folder in fresh.items()} | env
        if preload:
            # The loader splits its list at spaces, which our installation's path may have.
            link = self._scratch / "libplaytroupe.so"
            if not link.is_symlink():
                link.symlink_to(preload.library)
            env |= preloading(env, str(link), str(preload.page))
        written = [*map(str, (*self._places.values(), *fresh.values()))]
        return Staged([*self._command, *arguments], str(self._cwd), env, copies=written)

    def exit(self, status: int) -> Exit:
        return exit_from(status)

"""The lines that have run in each edition of each file, with a way to each, and each job's coverage."""

import hashlib
import json
import secrets
import zlib
from collections.abc import Iterable, Mapping

from playtroupe.model.code.source import Function, SourceFile
from playtroupe.model.formats.replay_format import parse_replay, replay_text
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.coverage import Coverage, FileCoverage
from playtroupe.store.damage import decoding, readable
from playtroupe.store.store import Store

UNUSED_SOURCES = (
    "DELETE FROM sources WHERE id NOT IN (SELECT source FROM job_coverage UNION SELECT source FROM reached)"
)


def _id(file: SourceFile) -> str:
    return hashlib.sha256(f"{file.path} {file.digest} {file.lines}".encode(errors="replace")).hexdigest()[:16]


def _file(packed: bytes) -> SourceFile:
    path, digest, text, lines, functions = json.loads(zlib.decompress(packed))
    return SourceFile(path, digest, text, tuple(lines), tuple(map(Function._make, functions)))


class Coverages:
    def __init__(self, store: Store, game: Game) -> None:
        self._store, self._game = store, game

    def lines_run(self, file: SourceFile) -> frozenset[int]:
        rows = self._store.read(
            "SELECT line FROM reached WHERE game = ? AND source = ?", self._game.key, _id(file)
        )
        return frozenset(line for (line,) in rows)

    def files(self) -> list[SourceFile]:
        """As they were when the game was last played."""
        query = "SELECT file FROM sources WHERE id IN (SELECT source FROM reached WHERE game = ?)"
        return readable(_file, (packed for (packed,) in self._store.read(query, self._game.key)))

    def way_to(self, file: SourceFile, line: int) -> Replay | None:
        rows = self._store.read(
            "SELECT replay, steps FROM reached JOIN ways ON id = way WHERE game = ? AND source = ? AND line = ?",
            *(self._game.key, _id(file), line),
        )
        for packed, steps in rows:
            with decoding(what := f"the way to {file.path}:{line}"):
                return parse_replay(json.loads(zlib.decompress(packed)), what).replay.until(steps)
        return None

    def save(
        self,
        job: str,
        coverage: Coverage,
        ways: Iterable[tuple[Replay, Mapping[tuple[int, int], int]]],
        anew: bool,
    ) -> None:
        """`ways` has each replay's steps to its lines, by file number and line. `anew` forgets earlier jobs' lines."""
        game, ids = self._game.key, [_id(file.source) for file in coverage.files]
        outdated = "DELETE FROM reached WHERE game = ? AND source NOT IN (SELECT value FROM json_each(?))"
        statements: list[tuple[str, tuple[object, ...]]] = [
            (outdated, (game, json.dumps([] if anew else ids)))
        ]
        for source, file in zip(ids, coverage.files, strict=True):
            lines = json.dumps([sorted(file.lines_run), file.changed, *sorted(file.cheated)])
            statements += [
                (
                    "INSERT OR REPLACE INTO sources VALUES (?, ?)",
                    (source, zlib.compress(json.dumps(file.source).encode())),
                ),
                ("INSERT OR REPLACE INTO job_coverage VALUES (?, ?, ?)", (job, source, lines)),
            ]
        # This job's way is taken even if it is longer: an older one may no longer work.
        for replay, lengths in ways:
            way, packed = secrets.token_hex(8), zlib.compress(replay_text(replay, self._game).encode(), 1)
            statements.append(("INSERT INTO ways VALUES (?, ?)", (way, packed)))
            statements += [
                ("INSERT OR REPLACE INTO reached VALUES (?, ?, ?, ?, ?)", (game, ids[file], line, way, steps))
                for (file, line), steps in lengths.items()
            ]
        self._store.write(
            *statements,
            ("DELETE FROM ways WHERE id NOT IN (SELECT way FROM reached)", ()),
            (UNUSED_SOURCES, ()),
        )

    def of_job(self, job: str) -> tuple[FileCoverage, ...]:
        rows = self._store.read(
            "SELECT file, lines FROM job_coverage c JOIN sources ON id = source WHERE job = ? ORDER BY c.rowid",
            job,
        )
        files = ((_file(packed), json.loads(lines)) for packed, lines in rows)
        with decoding(f"the coverage of job {job}"):
            return tuple(
                FileCoverage(file, frozenset(run), tuple(changed), frozenset(cheated))
                for file, (run, changed, *cheated) in files
            )

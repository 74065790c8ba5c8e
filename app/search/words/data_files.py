"""The words in a game's data files, such as a word list or a JSON of items."""

import re
from pathlib import Path

from playtroupe.model.code.source import Code
from playtroupe.model.config import Config
from playtroupe.oracles.game_files import GameFiles

_DATA = frozenset(".txt .json .yaml .yml .csv .tsv .xml .dat .lst .words".split())
_NOT_THE_GAMES = re.compile(
    r"licen[sc]e|copying|readme|change|requirements|package|lock|cmake|tsconfig|test", re.I
)
_PRIVATE = re.compile(r"secret|credential|token|passw|private|auth|config|setting", re.IGNORECASE)
_WORD = re.compile(r"(?<![\w@/.+-])(?:[A-Z]?[a-z]{2,15}|[A-Z]{3,15})(?![\w@/+-])")
_MOST_FILES, _MOST_TEXT, _MOST_WORDS = 200, 300_000, 5000


def words_in_data(config: Config, code: Code) -> list[str]:
    """Each file gives its share, so that one long list does not crowd out the others."""
    files, sources = GameFiles(config.folder), {file.path for file in code.files}
    paths = [path for path in files.paths() if _is_data(path) and path not in sources][:_MOST_FILES]
    words: dict[str, None] = {}
    for done, path in enumerate(paths):
        rows = files.text(path)[:_MOST_TEXT].split("\n")
        text = "\n".join(row for row in rows if not _PRIVATE.search(row))
        found = [word for word in dict.fromkeys(_WORD.findall(text)) if not config.secrets.hold(word)]
        share = (_MOST_WORDS - len(words)) // (len(paths) - done)
        words |= dict.fromkeys(word.lower() for word in found[:: 1 + len(found) // share])
    return list(words)


def _is_data(path: str) -> bool:
    name = Path(path)
    is_meant = not (_NOT_THE_GAMES.search(path) or _PRIVATE.search(path) or name.name.startswith("."))
    return name.suffix.lower() in _DATA and is_meant

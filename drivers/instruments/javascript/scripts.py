"""What Node and a page share: telling a library from the game's own script, and adding a script to a plan."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from playtroupe.drivers.instruments.plan import digest_of

_LIBRARY = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|vendors?|third.?party|externals?|\.vite|@\w+)/"
    r"|^\W*(?:webpack/|\x00)|/webpack/(?:runtime|bootstrap)"
    r"|(?:^|/)(?:phaser|pixi|three|babylon|playcanvas|jquery|howler|matter|gsap|p5|ink|kaplay|vue|react|lodash)"
    r"(?:[.-](?:min|module|core|esm|full|dom|global|production|\d[\d.]*))*\.[cm]?js$"
    r"|(?:^|/)(?:ammo|basis|box2d|draco|havok|jolt|rapier|sql-wasm|sqlite)[\w.-]*\.(?:wasm|js)$",
    re.IGNORECASE,
)
_MINIFIED_NAME = re.compile(r"[.-]min\.[cm]?js$")
_NAME_OF_A_GAME = re.compile(
    r"(?:^|/)(?:game|main|app|index|bundle)(?:[.-][\w.-]*)?\.[cm]?js$", re.IGNORECASE
)
_SCRIPT_NAME = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$")
# Bundlers name each module that they take in, unless they minify.
_HOLDS_LIBRARIES = re.compile(r'^[ \t]*(?://(?:#region)? |/\*{3}/ ")[\w./]*node_modules/', re.MULTILINE)
# A bundle that has been minified has no lines to speak of.
_LONGEST_MEAN_LINE, _MOST_STATEMENTS_IN_A_LINE = 300, 15
# A minified script of more bytes mostly holds an engine, which probes would only slow down.
_LARGEST_PACKED_GAME = 100_000
# A field that follows a call may be a variable, as in `locals_of("main").turn`.
_WORD, _FIELD = re.compile(r"[\w$]+"), re.compile(r"(?<=[\w$\]])\??\.[\w$]+")
_NO_MAP = "it is minified and has no source map; build it with source maps on"
_MIXED = "it is a bundle with libraries in it and has no source map; build it with source maps on"


def is_library(path: str) -> bool:
    return bool(_LIBRARY.search(path))


def is_named_as_a_game(path: str) -> bool:
    return bool(_NAME_OF_A_GAME.search(path))


def is_named_as_a_library(path: str) -> bool:
    """It is only a guess: a game is minified under such a name too."""
    return bool(_MINIFIED_NAME.search(path)) and not is_named_as_a_game(path)


def is_own_source(path: str) -> bool:
    """Of a file that a source map names."""
    return bool(_SCRIPT_NAME.search(path.partition("?")[0])) and not is_library(path)


def is_minified(text: str) -> bool:
    return len(text) > _LONGEST_MEAN_LINE * (text.count("\n") + 10)


def wanted_in(text: str, expressions: Mapping[str, str]) -> frozenset[str] | None:
    """The words of a plan's `STATE` that are in a script, so that a change to the others does not rewrite it."""
    if not expressions:
        return None
    words = (word for each in expressions.values() for word in _WORD.findall(_FIELD.sub("", each)))
    return frozenset(word for word in words if word in text)


def key_of(content: str, wanted: frozenset[str] | None) -> str:
    """Of a script's entry in the cache, and of its hooks."""
    return digest_of(content if wanted is None else f"{content} {sorted(wanted)}")[:10]


def facts_of(
    text: str,
    key: str,
    source_map: str = "",
    is_own: Callable[[str], bool] = is_own_source,
    *,
    suffix: str = ".js",
    page: str | None = None,
    wanted: frozenset[str] | None = None,
) -> dict[str, Any]:
    """What `rewrite` gives, with `sources` and `origins` from any map. It is empty for a library.

    `error` says why the script gives no coverage. It may have probes all the same, which guide the bots.
    """
    # Only a script that is not in the cache needs the parser.
    from playtroupe.drivers.instruments.insertions import CannotRewrite
    from playtroupe.drivers.instruments.javascript.rewriting import rewrite
    from playtroupe.drivers.instruments.javascript.source_maps import SourceMap

    try:
        origins = SourceMap(source_map, text, is_own) if source_map else None
    except ValueError:
        origins = None
    if origins and not origins.sources:
        return {}
    if not origins and is_minified(text) and len(text) > _LARGEST_PACKED_GAME:
        return {"error": _NO_MAP}
    try:
        facts = rewrite(text, key, origins, suffix=suffix, page=page, wanted=wanted)
    except CannotRewrite as error:
        return {"error": str(error)}
    if origins:
        return facts | {"sources": list(origins.sources.items()), "origins": origins.lines()}
    statements = [lines[0] for lines in facts["probes"] if lines]
    if is_minified(text) or len(statements) > _MOST_STATEMENTS_IN_A_LINE * (len(set(statements)) + 1):
        return facts | {"error": _NO_MAP}
    return facts | {"error": _MIXED} if _HOLDS_LIBRARIES.search(text) else facts

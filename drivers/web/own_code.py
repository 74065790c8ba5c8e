"""Finds the game's own scripts among those that a page loads, and leaves out engines and libraries."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from playtroupe.drivers.web.site import Site

_LIBRARY_PATH = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|vendors?|libs?|libraries|third.?party|externals?|\.vite|@\w+)/"
    r"|[.-]min\.[cm]?js$|^\W*(?:webpack/|\x00)|/webpack/(?:runtime|bootstrap)"
    r"|(?:^|/)(?:phaser|pixi|three|babylon|playcanvas|jquery|howler|matter|gsap|p5|ink|kaplay|vue|react|lodash)"
    r"(?:[.-](?:module|core|esm|full|dom|global|\d[\d.]*))*\.[cm]?js$",
    re.IGNORECASE,
)
_SCRIPT_NAME = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$")
_BANNER = re.compile(r"\s*/\*(?:!|[^/]{0,400}@license)")
_NAMED_SCRIPT = re.compile(r"""["'`]([\w./-]{1,200}\.m?js)["'`]""")
_INLINE = re.compile(r"<!--.*?-->|<script\b([^>]*)>(.*?)</script", re.IGNORECASE | re.DOTALL)
_NOT_RUN = re.compile(r"""\bsrc\s*=|\btype\s*=\s*(?!["']?(?:module|\w+/javascript))""", re.IGNORECASE)
_MAP_ADDRESS = re.compile(r"//[#@] sourceMappingURL=(\S+)\s*$")
_MOST_SCRIPTS, _FOLDERS_ABOVE = 2000, 2


class Script(NamedTuple):
    url: str
    text: str
    page: str = ""
    """For the scripts inside a page: that page. `text` is then the page with all else blanked."""
    source_map: str = ""
    map_url: str = ""


def is_own_path(path: str) -> bool:
    return bool(_SCRIPT_NAME.search(path.partition("?")[0])) and not _LIBRARY_PATH.search(path)


def _blank(text: str) -> str:
    return re.sub(rb"[^\n]", b" ", text.encode(errors="replace")).decode()


def _inline_scripts(page: str) -> str:
    parts, done = [], 0
    for found in _INLINE.finditer(page):
        if found[2] and not _NOT_RUN.search(found[1]) and not _BANNER.match(found[2]):
            parts += [_blank(page[done : found.start(2)]), found[2]]
            done = found.end(2)
    # One script may end with no semicolon, and the next begin on the same line.
    parts[2::2] = [f" ;{gap[2:]}" for gap in parts[2::2]]
    return "".join(parts)


def own_scripts(site: Site, pages: Iterable[str], scripts: Iterable[str]) -> Iterator[Script]:
    """Those that the page has loaded, and those that these name. A bundle counts if it has a source map."""
    waiting = sorted(scripts)

    def follow(url: str, text: str) -> None:
        named = {urljoin(url, name) for name in _NAMED_SCRIPT.findall(text)}
        waiting.extend(sorted(named - {each.partition("?")[0] for each in waiting}))

    for url in pages:
        if (page := site.read(url)) and (text := _inline_scripts(page)).strip():
            yield Script(url, text, page)
            follow(url, text)
    for url in waiting:
        if len(waiting) > _MOST_SCRIPTS or (text := site.read(url) or "") == "":
            continue
        address = _MAP_ADDRESS.search(text)
        map_url = urljoin(url, address[1]) if address else f"{url}.map"
        source_map = site.read(map_url) or ""
        if not source_map.lstrip(")]}' \n").startswith("{"):
            source_map = ""
        library = _LIBRARY_PATH.search(urlsplit(url).path)
        if library and not (source_map and library[0].endswith("min.js")):
            continue
        if source_map or not _BANNER.match(text):
            yield Script(url, text, "", source_map, url if map_url.startswith("data:") else map_url)
            follow(url, text)


def source_path(site: Site, map_url: str, name: str) -> Path | None:
    """Where a source that a map names is on this machine, if it is."""
    beside = site.file_of(map_url)
    plain = re.sub(r"^\w+://[^/]*/", "", name)
    folders = [beside.parent, *beside.parents[1 : 1 + _FOLDERS_ABOVE]] if beside else []
    return next((path for each in folders if (path := Path(os.path.normpath(each / plain))).is_file()), None)

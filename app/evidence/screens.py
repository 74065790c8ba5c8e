"""Screen hashes: what they leave out, and where a replay first departs from them."""

import difflib
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from playtroupe.evidence.replaying import Frame, Outcome
from playtroupe.model.patterns import masked
from playtroupe.model.replay import Region, Replay
from playtroupe.model.styled import styled_rows

_ROW_END = 9999
_WORD = re.compile(r"\S+")


class Divergence(NamedTuple):
    step: int
    """0 is the first screen; N is the screen after action N."""
    diff: str


def _steady_rows(text: str, regions: Sequence[Region], patterns: tuple[str, ...]) -> list[str]:
    rows = text.split("\n")
    for row, start, end in regions:
        if row < len(rows):
            line = rows[row]
            rows[row] = (line[:start].ljust(start) + " " * len(line[start:end]) + line[end:]).rstrip()
    return masked(patterns, "\n".join(rows).rstrip("\n")).split("\n")


def screen_hash(frame: Frame, regions: Sequence[Region], patterns: tuple[str, ...]) -> str:
    """Covers colours too, in a form that does not depend on the emulator, except in volatile rows."""
    steady, rows = _steady_rows(frame.text, regions, patterns), frame.text.split("\n")
    volatile = {region.row for region in regions} | {
        y for y, row in enumerate(rows) if steady[y : y + 1] != [row]
    }
    digest = hashlib.sha256("\n".join(steady).encode(errors="replace"))
    for y, runs in enumerate(styled_rows(frame.styled)[: len(rows)]):
        x = 0
        for text, style in runs if y not in volatile else ():
            shown = text if "reverse" in style.attributes else text.strip(" ")
            if shown and (style.foreground is not None or style.background is not None or style.attributes):
                digest.update(f"{y},{x + text.index(shown)},{len(shown)}{style.sgr()}".encode())
            x += len(text)
    return digest.hexdigest()[:8]


def _differing_words(row: int, ours: str, theirs: str) -> list[Region]:
    """Whole words, so that a clock whose seconds differed also covers its minutes."""
    columns = [x for x, (a, b) in enumerate(zip_longest(ours, theirs, fillvalue=" ")) if a != b]
    words = [word.span() for line in (ours, theirs) for word in _WORD.finditer(line)]
    spans = [(start, end) for start, end in words if any(start <= x < end for x in columns)]
    if spans and len(ours) != len(theirs):
        return [Region(row, min(spans)[0], _ROW_END)]
    return [Region(row, *span) for span in spans]


def volatile_regions(runs: Sequence[Sequence[Frame]]) -> tuple[Region, ...]:
    """What differs between plays of the same actions."""
    found: set[Region] = set()
    for other in runs[1:]:
        for ours, theirs in zip(runs[0], other, strict=False):
            if ours.text != theirs.text:
                for row, (a, b) in enumerate(
                    zip_longest(ours.text.split("\n"), theirs.text.split("\n"), fillvalue="")
                ):
                    found.update(_differing_words(row, a, b) if a != b else ())
    merged: list[Region] = []
    for region in sorted(found):
        if merged and merged[-1].row == region.row and region.start <= merged[-1].end + 1:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, region.end))
        else:
            merged.append(region)
    return tuple(merged)


def recorded(replay: Replay, outcomes: Sequence[Outcome], patterns: tuple[str, ...]) -> Replay:
    """The replay with the screens that these plays of it showed."""
    first = outcomes[0]
    regions = volatile_regions([outcome.frames for outcome in outcomes])
    captions = tuple(frame.caption for frame in first.frames[1:])
    return replace(
        replay,
        actions=first.actions,
        build=first.build,
        hashes=tuple(screen_hash(frame, regions, patterns) for frame in first.frames),
        screens=tuple(frame.text for frame in first.frames),
        volatile=regions,
        captions=captions if any(map(any, captions)) else (),
    )


def first_divergence(replay: Replay, frames: Sequence[Frame], patterns: tuple[str, ...]) -> Divergence | None:
    for step, expected in enumerate(replay.hashes):
        if step >= len(frames):
            return Divergence(step, "The game had ended before this step.")
        if expected and screen_hash(frames[step], replay.volatile, patterns) != expected:
            return Divergence(step, _diff(replay, step, frames[step].text, patterns))
    return None


def _diff(replay: Replay, step: int, text: str, patterns: tuple[str, ...]) -> str:
    if step >= len(replay.screens):
        return "The recorded screen was not kept, so there is no diff."
    before, after = (_steady_rows(each, replay.volatile, patterns) for each in (replay.screens[step], text))
    lines = difflib.unified_diff(before, after, "recorded", "now", lineterm="", n=1)
    return "\n".join(lines) or "The text is the same; its colours differ."

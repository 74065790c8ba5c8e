"""The two themes, and the tones that text is written in. A tone never says anything that words do not."""

from functools import lru_cache

from rich.style import Style
from textual.theme import Theme

DARK, LIGHT = "playtroupe-dark", "playtroupe-light"

_TONE_NAMES = ("muted", "good", "warn", "bad", "key", "info")
_TONES = {
    DARK: dict(
        zip(_TONE_NAMES, ("#8d96a8", "#7fd68f", "#f0c674", "#ff8787", "#f5a962", "#7cc4f5"), strict=True)
    ),
    LIGHT: dict(
        zip(_TONE_NAMES, ("#5d6575", "#1a7032", "#855c00", "#bd1f2d", "#a34a00", "#0b5cad"), strict=True)
    ),
}
_GROUNDS = {
    DARK: {"line": "#454d60", "cursor": "#34425f", "resting": "#262c3a"},
    LIGHT: {"line": "#aab0bd", "cursor": "#cfdff7", "resting": "#e6e8ee"},
}
# Textual reads the style sheet before a theme is chosen.
VARIABLES = _TONES[DARK] | _GROUNDS[DARK]


def _theme(name: str, foreground: str, background: str, surface: str, panel: str) -> Theme:
    tones = _TONES[name]
    return Theme(
        name,
        primary=tones["info"],
        accent=tones["key"],
        success=tones["good"],
        warning=tones["warn"],
        error=tones["bad"],
        foreground=foreground,
        background=background,
        surface=surface,
        panel=panel,
        dark=name == DARK,
        variables=tones | _GROUNDS[name],
    )


THEMES = (
    _theme(DARK, "#dde2ec", "#14171f", "#1c202b", "#262c3a"),
    _theme(LIGHT, "#1e222b", "#fafaf8", "#f0f0ee", "#e2e4ea"),
)


@lru_cache(maxsize=256)
def rich_style(theme: str, tone: str) -> Style:
    """`tone` is words such as `bold bad` or `on cursor`."""
    colours = _TONES.get(theme, _TONES[DARK]) | _GROUNDS.get(theme, _GROUNDS[DARK])
    return Style.parse(" ".join(colours.get(word, word) for word in tone.split()) or "none")


def css_style(tone: str) -> str:
    return " ".join(f"${word}" if word in VARIABLES else word for word in tone.split())

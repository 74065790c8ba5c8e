"""Text from a game, made fit for a widget: never markup, never an escape code."""

from rich.text import Text

from playtroupe.model.text import harmless


def plain(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)

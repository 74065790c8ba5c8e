"""A container that only arranges its children."""

from textual.containers import Container
from textual.geometry import Region
from textual.strip import Strip


class Group(Container):
    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual would paint every line of it, under the children, at each repaint. The screen fills any gaps."""
        return []

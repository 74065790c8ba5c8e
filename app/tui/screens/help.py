"""The `?` screen and the command palette. Both are read from the key bindings, so neither can fall behind."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from playtroupe.tui.widgets.page import GAP, Para, say, section
from playtroupe.tui.widgets.rows import Rows

_KEY_COLUMNS = 14
_GETTING_ABOUT = (
    "Tab moves between boxes. In a list or a text, ↑ ↓ or k j move by a row, and PgUp, PgDn, Home and End go "
    "further. The mouse works on tabs, rows, hints, buttons and the step slider, and a double click is Enter."
)


def _own_bindings(node: DOMNode) -> list[Binding]:
    ours = [
        kind for kind in type(node).__mro__ if kind.__module__.startswith("playtroupe.") and kind is not Rows
    ]
    return [each for kind in ours for each in vars(kind).get("BINDINGS", ()) if each.description]


def _chain(screen: Screen[Any]) -> list[DOMNode]:
    """The parts that have keys of their own, from the focus outwards."""
    return [node for node in (screen.focused or screen).ancestors_with_self if hasattr(node, "HEADING")]


def _keys(screen: Screen[Any], binding: Binding) -> str:
    keys = (screen.app.get_key_display(Binding(key, "")) for key in binding.key.split(","))
    return binding.key_display or " ".join(keys)


def help_text(screen: Screen[Any]) -> list[Para]:
    paras: list[Para] = []
    for node in _chain(screen):
        keys = [
            Para(
                [(binding.tooltip or binding.description, "")],
                (f"{_keys(screen, binding):<{_KEY_COLUMNS}}", "bold"),
            )
            for binding in _own_bindings(node)
        ]
        about = [say(text, "muted")] if (text := getattr(node, "ABOUT", "")) else []
        paras += section(getattr(node, "HEADING", ""), about + [GAP] * bool(about) + keys)
    return [*paras[1:], *section("Getting about", [say(_GETTING_ABOUT)])]


class Commands(Provider):
    """Whatever a key can do at the moment."""

    def _commands(self) -> Iterator[tuple[str, str, "partial[Any]"]]:
        for node in _chain(self.screen):
            for binding in _own_bindings(node):
                action, target = (
                    binding.action.removeprefix("app."),
                    self.app if "app." in binding.action else node,
                )
                if action != "command_palette" and target.check_action(action.partition("(")[0], ()):
                    run = partial(self.app.run_action, action, target)
                    yield binding.tooltip or binding.description, _keys(self.screen, binding), run

    async def discover(self) -> Hits:
        for name, keys, run in self._commands():
            yield DiscoveryHit(Content.assemble(name, (f"  {keys}", "dim")), run, text=name)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, keys, run in self._commands():
            if score := matcher.match(name):
                yield Hit(
                    score, Content.assemble(matcher.highlight(name), (f"  {keys}", "dim")), run, text=name
                )

"""Tells whether a prompt wants a whole line, where the terminal's mode does not say."""

from playtroupe.model.actions import Action, Key
from playtroupe.perception.view import View
from playtroupe.search.world import World


def is_echo(before: View, action: Action | None, view: View) -> bool:
    """The key was only shown after the prompt."""
    if not (isinstance(action, Key) and len(action.name) == 1 and before.prompt):
        return False
    (x, y), rows = before.seen.cursor, view.seen.text.split("\n")
    if view.seen.cursor != (x + 1, y) or y >= len(rows) or rows[y][x : x + 1].lower() != action.name.lower():
        return False
    return len(view.seen.output) < len(rows[y]) + 20


class LineInput:
    def __init__(self, world: World) -> None:
        self._counts = world.counts

    def learn(self, before: View, was_echoed: bool) -> None:
        """Of a letter or digit that had an effect at a prompt."""
        for name in (f"echoes at {before.question_id}", "echoes"):
            self._counts.add(name, 1 if was_echoed else -1)

    def is_wanted(self, view: View) -> bool:
        if view.seen.reads_lines or not view.prompt:
            return view.seen.reads_lines
        if balance := self._counts[f"echoes at {view.question_id}"]:
            return balance > 0
        if not view.transcript or view.paging:
            return False
        # A bare ">" at the end of a transcript is a command line, unless keys have been seen to work at prompts.
        is_bare = view.prompt.text.strip() in (">", ">>", ">>>", "$")
        return self._counts["echoes"] >= (0 if is_bare else 2)

"""What a screen offers by label, and which of that an input picks."""

from playtroupe.model.actions import ENTER, Action, Key, Text, Use
from playtroupe.model.keys import key_name
from playtroupe.model.observation import Observation
from playtroupe.perception.language import YES_OR_NO
from playtroupe.perception.view import View

_LONGEST_LABEL = 60
_CHOOSING_KEYS = (ENTER, Key("Space"))


def _answer(seen: Observation, key: str) -> Action | None:
    try:
        return Text(key) if seen.reads_lines else Key(key_name(key))
    except ValueError:
        return None


def choices(view: View) -> dict[str, tuple[Action, ...]]:
    """What the screen offers, by label, with the inputs that pick each."""
    seen = view.seen
    offers = view.options or [hint for line in view.prose for hint in line.key_hints if hint.label]
    found: dict[str, tuple[Action, ...]] = {}
    if menu := view.menu:
        for index, item in enumerate(menu.items):
            moves = [Key("Down")] * (index - menu.selected) + [Key("Up")] * (menu.selected - index)
            found[item[:_LONGEST_LABEL]] = (*moves, ENTER)
    for offer in offers:
        if answer := _answer(seen, offer.key):
            found.setdefault(offer.label[:_LONGEST_LABEL], (answer,))
    return found | {control.name: (Use(control.name),) for control in seen.controls}


def label_of(action: Action, view: View) -> str:
    """Of the option that this input picks. A control's label is in the action itself."""
    if isinstance(action, Use):
        return ""
    picks = (ENTER,) if action in _CHOOSING_KEYS and view.menu else (action,)
    spelling = str(picks[0]).lower()
    offered = choices(view).items()
    return next(
        (label for label, inputs in offered if [str(each).lower() for each in inputs] == [spelling]), ""
    )


def meaning_of(action: Action | None, view: View) -> str:
    """What the player has asked for: the label that it picks, the question that it agrees to, or its own words."""
    if isinstance(action, Use):
        return action.control
    if not isinstance(action, Key | Text):
        return ""
    said = (action.text if isinstance(action, Text) else action.name).strip()
    if said.lower() in ("y", "yes"):
        asking = [line.text for line in (*view.prose, view.question) if YES_OR_NO.search(line.text)]
        if asking:
            return asking[-1]
    return label_of(action, view) or (said if isinstance(action, Text) else "")

"""A replay's steps in the game's words."""

from itertools import groupby
from typing import NamedTuple

from playtroupe.model.actions import Action, Click, Drag, Key, Point, Text, Use, repeated, times_of
from playtroupe.model.replay import Caption, Replay
from playtroupe.model.size import STANDARD_SIZE, WINDOW_SIZE

_MOST_STEPS_SHOWN, _LONGEST_TEXT = 14, 40
_CLICKS = {
    "left": "click",
    "right": "right-click",
    "middle": "middle-click",
    "wheel-up": "scroll up over",
    "wheel-down": "scroll down over",
}


class Step(NamedTuple):
    action: Action
    """Made once."""
    caption: Caption
    times: int

    @property
    def words(self) -> str:
        once = _words(self.action, self.caption)
        return once if self.times == 1 else f"{once} ×{self.times}"

    @property
    def keys(self) -> str:
        """What picks the option that its words name, unless they have it."""
        if self.caption.label and isinstance(self.action, Key | Text) and not _is_a_hinted_key(self.action):
            return _input(self.action)
        return ""


def _is_a_hinted_key(action: Action) -> bool:
    """A hint's words, such as “use it”, say too little without their key."""
    return isinstance(action, Key) and action.name not in ("Enter", "Space") and not action.name.isdecimal()


def _input(action: Action) -> str:
    if not isinstance(action, Text):
        return str(action)
    text = action.text
    if not text and action.enter:
        return "Enter"
    if len(text) > _LONGEST_TEXT or not text.isprintable():
        return str(action).removesuffix(" Enter")
    return f'"{text}"' if action.enter else f'type "{text}"'


def _words(action: Action, caption: Caption) -> str:
    label = caption.label
    match action:
        case Use(control, 0):
            return label or control
        case Use(control, hold_ms):
            return f"hold {label or control} for {hold_ms} ms"
        case Key(_, hold_ms) if label and hold_ms:
            return f"{action} ({label})"
        case Key(name) if label and _is_a_hinted_key(action):
            return f"{label} ({name})"
        case Click(button=button) if label:
            return f"{_CLICKS[button]} {label}"
        case Drag(touch=touch) if label:
            return f"{'swipe from' if touch else 'drag'} {label}"
        case Point() if label:
            return f"point at {label}"
    return label or f"{caption.asked} {_input(action)}".lstrip()


def each_step(replay: Replay) -> list[Step]:
    """One an action. A replay from before there were captions may still know the options that it chose."""
    captions = replay.captions or tuple(Caption(mark.chose) for mark in replay.waymarks)
    if len(captions) != len(replay.actions):
        captions = (Caption(),) * len(replay.actions)
    return [
        Step(repeated(action, 1), caption, times_of(action))
        for action, caption in zip(replay.actions, captions, strict=True)
    ]


def steps_of(replay: Replay) -> list[Step]:
    """With each run of equal steps as one."""
    runs = groupby(each_step(replay), lambda step: (step.action, step.caption))
    return [Step(*same, sum(step.times for step in run)) for same, run in runs]


def steps_line(replay: Replay) -> str:
    steps = [step.words for step in steps_of(replay)]
    if len(steps) > _MOST_STEPS_SHOWN:
        steps = [*steps[: _MOST_STEPS_SHOWN // 2], "…", *steps[-_MOST_STEPS_SHOWN // 2 :]]
    size = "" if replay.setup.size in (STANDARD_SIZE, WINDOW_SIZE) else f"on a {replay.setup.size} screen: "
    return size + (" → ".join(steps) or "just start the game")

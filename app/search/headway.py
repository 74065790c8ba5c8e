"""Notices play that never gets past one prompt or a loading screen, from the screens alone."""

import re
from dataclasses import dataclass, field

from playtroupe.model.actions import Action, Text
from playtroupe.model.observation import Observation
from playtroupe.model.obstacle import Obstacle
from playtroupe.oracles.masking import OVERLONG, as_title
from playtroupe.perception.language import LOADING, QUITTING
from playtroupe.perception.lines import read_line
from playtroupe.perception.view import View

_MOST_SCREENS, _FEW_SCREENS = 24, 6
_INPUTS_TO_BE_STUCK = 20
# Bots repeat themselves at a prompt that seems to want one kind of answer, such as a name.
_FEWER_INPUTS, _STEPS_WITH_FEWER_INPUTS = 8, 60
_LONGEST_LOADING_SCREEN = 200
_LOADING, _REFUSED = "\0loading", "\0refused"
_WAY_IN = 'If it wants a certain answer, put that in the config: opening = [{ line = "ANSWER" }].'


@dataclass(slots=True)
class _Prompt:
    screen: str
    words: str
    steps: int = 0
    inputs: set[Action] = field(default_factory=set)
    replies: set[str] = field(default_factory=set)
    passed: bool = False

    @property
    def takes_nothing(self) -> bool:
        """One unchanging reply counts as a refusal only where a question is asked again."""
        accepted = self.replies - {_REFUSED}
        needed = _FEWER_INPUTS if self.steps >= _STEPS_WITH_FEWER_INPUTS else _INPUTS_TO_BE_STUCK
        tried = len(self.inputs) >= needed
        return tried and not self.passed and len(accepted) <= bool(self.words)


class Headway:
    """It stops looking once play has shown more than a few screens, which is at once in most games."""

    def __init__(self) -> None:
        self._prompts: dict[str, _Prompt] = {}
        self._screens: set[str] = set()
        self._here: _Prompt | None = None
        self._expected: Obstacle | None = None
        self._free = False

    def see(self, action: Action | None, seen: Observation) -> None:
        if self._free:
            return
        typed = action.text.strip() if isinstance(action, Text) else ""
        if seen.over:
            # The prompt took one of the answers that it names, and the game went on to its end.
            if (
                self._here
                and typed.lower() in read_line(self._here.words).answers
                and not QUITTING.search(typed)
            ):
                self._here.passed = True
            return
        self._expected = self._expected or seen.obstacle
        if len(typed) >= OVERLONG or not (typed.isascii() and typed.isprintable()):
            return  # Its echo garbles the reply.
        if action and seen.reads_lines and not seen.surface and not isinstance(action, Text):
            return
        view = View(seen, action)
        screen = self._screen(view, typed)
        name = view.question.template if view.transcript else screen
        words = view.question.prose if view.prompt else next((line.prose for line in view.prose), "")
        before, self._here = self._here, self._prompts.setdefault(name, _Prompt(seen.text, words))
        if before and action:
            before.steps += 1
            before.passed |= before is not self._here
            before.replies.add(screen)
            if len(before.inputs) < _INPUTS_TO_BE_STUCK:
                before.inputs.add(action)
                before.screen = before.screen if before.passed or before.steps > 1 else seen.text
        self._screens.add(screen)
        if max(len(self._screens), len(self._prompts)) > _MOST_SCREENS:
            self._free, self._prompts, self._screens, self._here = True, {}, set(), None

    def resume(self) -> None:
        """Play goes on from a snapshot, so the last prompt is not the one that the next input answers."""
        self._here = None

    def _screen(self, view: View, typed: str) -> str:
        seen = view.seen
        bare = not (seen.controls or seen.reads_lines) and len(seen.text.strip()) < _LONGEST_LOADING_SCREEN
        if bare and LOADING.search(seen.text):
            return _LOADING
        if not view.transcript:
            text = f"{seen.styled} {seen.picture}"
        elif len(view.prose) <= 2 and any(line.rejects for line in view.prose):
            return _REFUSED
        else:
            text = "\n".join(line.text for line in (*view.lines, view.question))
        if text in self._screens or not typed:
            return text
        return re.sub(rf"(?<!\w){re.escape(typed)}(?!\w)", "", text)

    def add(self, other: "Headway") -> None:
        """Takes in another worker's."""
        self._free |= other._free
        self._expected = self._expected or other._expected
        self._screens |= other._screens
        for name, theirs in other._prompts.items():
            ours = self._prompts.setdefault(name, _Prompt(theirs.screen, theirs.words))
            ours.steps += theirs.steps
            ours.inputs |= theirs.inputs
            ours.replies |= theirs.replies
            ours.passed |= theirs.passed

    def obstacle(self) -> Obstacle | None:
        if self._free or not self._prompts:
            return None
        name, busiest = max(self._prompts.items(), key=lambda each: each[1].steps)
        if self._expected and len(self._screens) <= _FEW_SCREENS:
            return self._expected._replace(screen=busiest.screen)
        if name == _LOADING and not busiest.passed:
            return Obstacle(
                "play never got past a loading screen",
                "Check that it loads with no network. If it is only slow, put a wait in the config: "
                "opening = [{ wait = 60000 }].",
                busiest.screen,
            )
        if busiest.takes_nothing and 2 * busiest.steps >= sum(each.steps for each in self._prompts.values()):
            where = f"“{as_title(busiest.words)[:60]}”" if busiest.words else "its first prompt"
            return Obstacle(f"play never got past {where}", _WAY_IN, busiest.screen)
        return None

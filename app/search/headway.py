"""Notices play that never gets past one prompt, a loading screen or its first input, from the screens alone."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from playtroupe.model.actions import ENTER, Action, Key, Text
from playtroupe.model.observation import Observation
from playtroupe.model.obstacle import Obstacle
from playtroupe.oracles.masking import OVERLONG, as_title
from playtroupe.perception.language import LOADING, QUITTING
from playtroupe.perception.lines import read_line
from playtroupe.perception.view import View, view_of

_MOST_SCREENS, _FEW_SCREENS = 24, 6
_INPUTS_TO_BE_STUCK = 20
# Bots repeat themselves at a prompt that seems to want one kind of answer, such as a name.
_FEWER_INPUTS, _STEPS_WITH_FEWER_INPUTS = 8, 60
_FEWEST_FAILURES = 3
_LONGEST_LOADING_SCREEN = 200
_LOADING, _REFUSED = "\0loading", "\0refused"
_WAY_IN = 'If it wants a certain answer, put that in the config: opening = [{ line = "ANSWER" }].'
_SEE_WHY = "Its last screen may say what it lacks."


@dataclass(slots=True)
class _Prompt:
    screen: str
    words: str
    steps: int = 0
    inputs: set[Action] = field(default_factory=set)
    replies: set[str] = field(default_factory=set)
    passed: bool = False
    endings: int = 0
    """How many answers ended the game. `steps` counts the others."""
    exit_codes: set[int | None] = field(default_factory=set)
    last_words: set[frozenset[str]] = field(default_factory=set)
    last_screen: str = ""

    @property
    def name(self) -> str:
        return f"“{as_title(self.words)[:60]}”" if self.words else "its first prompt"

    @property
    def ends_alike(self) -> bool:
        """A word is missing from a reply where the answer was that word, and was taken for its echo."""
        if self.endings < _INPUTS_TO_BE_STUCK:
            return False
        return frozenset().union(*self.last_words) in self.last_words

    @property
    def takes_nothing(self) -> bool:
        """One unchanging reply counts as a refusal only where a question is asked again."""
        accepted = self.replies - {_REFUSED}
        needed = _FEWER_INPUTS if self.steps >= _STEPS_WITH_FEWER_INPUTS else _INPUTS_TO_BE_STUCK
        tried = len(self.inputs) >= needed
        return tried and not self.passed and len(accepted) <= bool(self.words)


def _ends_any_game(action: Action) -> bool:
    return isinstance(action, Key) and action.name.startswith("Ctrl+")


def _is_plain(typed: str) -> bool:
    """The echo of any other answer garbles the reply."""
    return len(typed) < OVERLONG and typed.isascii() and typed.isprintable()


def _without(typed: str, text: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(typed)}(?!\w)", "", text) if typed else text


class Headway:
    """It stops looking once play has shown more than a few screens, which is at once in most games."""

    def __init__(self) -> None:
        self._prompts: dict[str, _Prompt] = {}
        self._screens: set[str] = set()
        self._here: _Prompt | None = None
        self._asking: _Prompt | None = None
        """Unlike `_here`, it is known to be the prompt that the next input answers."""
        self._expected: Obstacle | None = None
        self._free = self._reads_lines = False

    def see(self, action: Action | None, seen: Observation) -> None:
        if self._free:
            return
        typed = action.text.strip() if isinstance(action, Text) else ""
        is_a_key_in_a_line = bool(action) and self._reads_lines and not isinstance(action, Text)
        if seen.over:
            if self._asking and action and (action == ENTER or not is_a_key_in_a_line):
                self._note_ending(self._asking, action, typed, seen)
            # The prompt took one of the answers that it names, and the game went on to its end.
            if (
                self._here
                and typed.lower() in read_line(self._here.words).answers
                and not QUITTING.search(typed)
            ):
                self._here.passed = True
            return
        self._expected = self._expected or seen.obstacle
        self._reads_lines, self._asking = seen.reads_lines and not seen.surface, None
        is_echoed = bool(action) and self._reads_lines and not isinstance(action, Text)
        if not _is_plain(typed) or (is_echoed and action != ENTER):
            return
        view = view_of(seen, action)
        screen = self._screen(view, typed)
        name = view.question.template if view.transcript else screen
        words = view.question.prose if view.prompt else next((line.prose for line in view.prose), "")
        if is_echoed:  # What was typed before this Enter is not known, so the reply cannot be compared.
            self._asking = self._prompts.setdefault(name, _Prompt(seen.text, words))
            self._stop_if_free()
            return
        before, self._here = self._here, self._prompts.setdefault(name, _Prompt(seen.text, words))
        self._asking = self._here
        if before and action:
            before.steps += 1
            before.passed |= before is not self._here
            before.replies.add(screen)
            if len(before.inputs) < _INPUTS_TO_BE_STUCK:
                before.inputs.add(action)
                before.screen = before.screen if before.passed or before.steps > 1 else seen.text
        self._screens.add(screen)
        self._stop_if_free()

    def _stop_if_free(self) -> None:
        if max(len(self._screens), len(self._prompts)) > _MOST_SCREENS:
            self._free, self._prompts, self._screens, self._here = True, {}, set(), None

    def _note_ending(self, prompt: _Prompt, action: Action, typed: str, seen: Observation) -> None:
        if _ends_any_game(action) or QUITTING.search(typed) or not _is_plain(typed):
            return
        prompt.endings += 1
        prompt.exit_codes.add(seen.exit.code if seen.exit else None)
        prompt.last_screen = prompt.last_screen or seen.text
        if len(prompt.last_words) < _MOST_SCREENS:
            prompt.last_words.add(frozenset(re.findall(r"\w+", _without(typed, seen.output))))

    def resume(self, seen: Observation) -> None:
        """Play goes on from a snapshot, so the last prompt is not the one that the next input answers."""
        self._here = self._asking = None
        if not self._free:
            view, self._reads_lines = View(seen, None), seen.reads_lines and not seen.surface
            self._asking = self._prompts.get(
                view.question.template if view.transcript else self._screen(view, "")
            )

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
        return text if text in self._screens else _without(typed, text)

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
            ours.endings += theirs.endings
            ours.exit_codes |= theirs.exit_codes
            ours.last_words |= theirs.last_words
            ours.last_screen = ours.last_screen or theirs.last_screen

    def _dead_end(self) -> _Prompt | None:
        """The prompt that all play comes to with no choice on the way, and where every answer ends the game."""
        if self._free:
            return None
        ending = [each for each in self._prompts.values() if each.endings]
        has_choices = any(len(each.replies - {_REFUSED}) > 1 for each in self._prompts.values())
        if len(ending) != 1 or has_choices or ending[0].replies - {_REFUSED}:
            return None
        return ending[0]

    def fails_at_once(self, normal_exit_codes: Collection[int]) -> Obstacle | None:
        """Set if the game ends with an error at the first input that it takes, whatever that is."""
        prompt = self._dead_end()
        if not prompt or prompt.endings < _FEWEST_FAILURES or prompt.exit_codes & {0, *normal_exit_codes}:
            return None
        return Obstacle(f"the game fails at every answer to {prompt.name}", _SEE_WHY, prompt.last_screen)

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
            return Obstacle(f"play never got past {busiest.name}", _WAY_IN, busiest.screen)
        last = self._dead_end()
        if last and last.ends_alike:
            cause = f"the game ends in the same way at every answer to {last.name}"
            return Obstacle(cause, f"{_SEE_WHY} {_WAY_IN}", last.last_screen)
        return None

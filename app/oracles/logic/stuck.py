"""A prompt that refuses all that it asks for and has no way back, and a player who has left the world."""

import re
from collections import deque

from playtroupe.model.actions import Action, Hold, Text, Wait
from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.logic.amounts import asks_an_amount
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.oracles.ruling import HELD, Ruling, not_checked
from playtroupe.perception.hints import number_range
from playtroupe.perception.language import MONEY
from playtroupe.perception.lines import Line, template_of
from playtroupe.perception.values import values_in
from playtroupe.perception.view import View

_REFUSALS_TO_SUSPECT, _WIDEST_RANGE, _LONGEST_REFUSAL = 6, 40, 2
_NONSENSE = "zzqx"
_HOW_MUCH = re.compile(r"\b(?:how much|amount|bet|wager|stake)\b", re.IGNORECASE)
_WAYS_BACK = ("", *"0 -1 back cancel b c x n undo pass skip exit q quit".split())
_FALL_MS, _FAR_BELOW = 10_000, 2000


def _own_words(line: Line, now: Reading) -> str:
    return re.sub(rf"(?i)(?<!\w){re.escape(now.typed)}(?!\w)", "0", line.text) if now.typed else line.text


def _reply(now: Reading) -> str:
    """Less what it quotes back, which would make each refusal differ."""
    return "\n".join(
        template_of(_own_words(line, now)) for line in now.fresh if line is not now.view.question
    )


def _left_the_question(now: Reading) -> Ruling:
    if now.seen.exit or now.view.question_id != now.before.question_id:
        return HELD
    return not_checked("None of its answers gets past that question.")


class StuckPrompts(Oracle):
    """Only where the game names a range of numbers, since only then can every answer be tried."""

    def __init__(self, launch: Launch) -> None:
        self._refused: set[str] = set()
        self._range: tuple[int, int] | None = None
        self._left: deque[str] | None = None
        self._replies: dict[str, str] = {}
        self._cleared = False

    def examine(self, step: Step) -> list[Symptom]:
        now, self.probe = step.reading, None
        if not isinstance(now.action, Text) or not now.seen.reads_lines or not self._asks_again(now):
            self._refused, self._range, self._left, self._replies, self._cleared = (
                set(),
                None,
                None,
                {},
                False,
            )
            return []
        texts = (
            line.text if now.typed.isdecimal() else _own_words(line, now)
            for line in (now.view.question, *now.fresh)
        )
        self._range = self._range or next(filter(None, map(number_range, texts)), None)
        self._refused.add(now.typed)
        self._replies[now.typed] = _reply(now)
        if self._cleared or len(self._refused) < _REFUSALS_TO_SUSPECT or not self._range:
            return []
        low, high = self._range
        asked = [str(each) for each in range(low, min(high, low + _WIDEST_RANGE) + 1)]
        if self._left is None:
            self._left = deque(each for each in (_NONSENSE, *asked, *_WAYS_BACK) if each not in self._refused)
        if self._left and high - low <= _WIDEST_RANGE:
            self.probe = Text(self._left.popleft())
            return []
        self._cleared = True
        # If numbers get the answer that nonsense gets, it wants something else, such as two of them.
        if self._left or any(self._replies.get(each) == self._replies.get(_NONSENSE) for each in asked):
            return []
        question = now.view.question.template
        tried = f"{low} to {high}, and {len(_WAYS_BACK)} ways to cancel, all bring the question back"
        title = f"“{now.view.question.text.strip()}” refuses every answer, and has no way back."
        return [suspicion(Kind.SOFTLOCK, "stuck prompt", question, title, "Some answer is taken", tried)]

    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        return _left_the_question(step.reading) if expected.identity.endswith("stuck prompt") else None

    def _asks_again(self, now: Reading) -> bool:
        if now.view.question_id != now.before.question_id or not now.view.question.prose:
            return False
        said = [line for line in now.fresh if line is not now.view.question]
        shown = () if now.view.transcript else {line.picture for line in now.before.lines}
        drawn = [line for line in now.view.lines if not line.prose and line.picture not in shown]
        explains = all(line.refuses or number_range(line.text) for line in said)
        return len(said) <= _LONGEST_REFUSAL and explains and not any(line.picture.strip() for line in drawn)


def _asks_how_much(view: View) -> bool:
    """“What will you buy?” has other answers, which cannot all be tried."""
    return asks_an_amount(view) and bool(_HOW_MUCH.search(view.question.prose or view.prose[-1].prose))


class BrokePlayers(Oracle):
    """A player with no money is asked for an amount, and neither nothing nor any way back is taken."""

    def __init__(self, launch: Launch) -> None:
        self._is_broke = False
        self._asked = ""
        self._left: deque[str] = deque()

    def examine(self, step: Step) -> list[Symptom]:
        now, self.probe = step.reading, None
        money = [value for name, value in now.values.items() if MONEY.search(name)]
        self._is_broke = not any(money) if money else self._is_broke
        if self._asked and not (self._is_broke and self._is_refused(now)):
            self._asked = ""
        elif self._asked and not self._left:
            asked, self._asked, self._is_broke = self._asked, "", False
            title = f"With no money left, “{asked}” refuses every answer, and has no way back."
            tried = f"0, 1 and {len(_WAYS_BACK) - 1} ways to cancel are all refused"
            return [suspicion(Kind.SOFTLOCK, "no money", "an amount", title, "Some answer is taken", tried)]
        elif self._is_broke and not self._asked and _asks_how_much(now.view) and not self._left:
            self._asked = ((now.view.question.prose and now.view.question) or now.view.prose[-1]).text.strip()
            self._left = deque(("1", *_WAYS_BACK))
        if self._asked:
            self.probe = Text(self._left.popleft())
        return []

    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        return _left_the_question(step.reading) if expected.identity.endswith("no money") else None

    def _is_refused(self, now: Reading) -> bool:
        lines = [*now.fresh, *[now.view.question] * bool(now.view.question.prose)]
        if not (isinstance(now.action, Text) and now.seen.reads_lines) or now.seen.over or now.view.options:
            return False
        if lines and (last := lines[-1]).text.strip().endswith(("?", ":", ">")):
            return asks_an_amount(now.view) and (
                last.text.strip() == self._asked or any(each.refuses for each in lines)
            )
        return all(each.refuses or values_in(each.text) for each in lines)


class LostPlayers(Oracle):
    """For drivers that do not know the ground. It goes by the scene's things instead."""

    def __init__(self, launch: Launch) -> None:
        self._step_ms = launch.step_ms
        self._depth, self._falling_ms, self._wording = 0.0, 0, ""

    def _ms(self, action: Action | None) -> int:
        """The fall may have begun at the very end of a long step, so its first step counts as a usual one."""
        return action.ms if isinstance(action, Hold | Wait) and self._falling_ms else self._step_ms

    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        if not expected.identity.endswith("lost player"):
            return None
        is_seen = step.seen.scene and len(step.seen.scene.player) == 2
        return (
            HELD if is_seen and not self._falling_ms else not_checked("The player was not seen to be safe.")
        )

    def examine(self, step: Step) -> list[Symptom]:
        now, scene = step.reading, step.seen.scene
        if not scene or len(scene.player) != 2 or scene.knows_of_a_fall:
            return []
        depth, others = (
            scene.player[1],
            [each.position[1] for each in scene.things if len(each.position) == 2],
        )
        wording = "\n".join(line.template for line in now.view.prose)
        falls = (
            depth > self._depth and wording == self._wording and others and depth > max(others) + _FAR_BELOW
        )
        before, self._falling_ms = self._falling_ms, self._falling_ms + self._ms(now.action) if falls else 0
        self._depth, self._wording = depth, wording
        if not before < _FALL_MS <= self._falling_ms or now.values != now.values_before:
            return []
        title, ending = (
            "The player falls out of the world, and nothing brings it back.",
            "A death, or a way back",
        )
        return [
            suspicion(
                Kind.SOFTLOCK,
                "lost player",
                scene.name or "the game",
                title,
                ending,
                "Still falling after 10 s",
            )
        ]

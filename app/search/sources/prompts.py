"""What a prompt needs before anything else is worth trying: the end of a line or of its own text, or a name."""

from playtroupe.model.actions import ENTER, Text, Use, Wait
from playtroupe.perception.language import ASKS_NAME, LANGUAGE_NAME
from playtroupe.search import tuning
from playtroupe.search.bot import Bot, plain
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step
from playtroupe.search.words.common import NAMES, WAITS_MS


class Prompts(Source):
    name = "names"

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._named_at = ""

    def owes(self, step: Step) -> list[Move] | None:
        bot, view, counts = self._bot, step.view, self._bot.world.counts
        if step.was_echoed:
            return [Move(ENTER, "ends the line that the game is collecting")]
        if step.is_printing and bot.virtual_clock:
            return [Move(Wait(WAITS_MS[3]), "waits for the text to end")]
        if not step.wants_line or step.options or view.asks_yes_or_no or view.paging:
            return None
        tries = counts[f"names at {step.prompt}"]
        asked = counts.add(f"asked at {step.prompt}") // tuning.TOURNAMENT - 1 if tries else 0
        is_due = tries**3 <= asked and not (view.question.answers or view.question.numbers)
        if not (
            is_due or (self._takes_a_name(step) and not step.idle and bot.chance.random() > tuning.SOMETIMES)
        ):
            return None
        counts.add(f"names at {step.prompt}")
        # Where the game asks again at once, it may want another name.
        earlier = sum(move.label[1:] in NAMES for _, move in step.history.moves) + step.idle
        return [plain(Text(NAMES[earlier % len(NAMES)]), "gives a name, or learns how the game refuses")]

    def _takes_a_name(self, step: Step) -> bool:
        if note := self._bot.world.notes[f"name at {step.prompt} {step.question}"]:
            return note == "taken"
        return bool(step.view.question.prose and ASKS_NAME.search(step.view.question.prose))

    def distorts(self, before: Step, step: Step) -> bool:
        """Under an odd name, or in another language, every line looks new and none of it is worth learning."""
        if isinstance(step.action, Use):
            return bool(LANGUAGE_NAME.fullmatch(step.action.control)) and len(step.said) > 2
        if not step.typed or step.typed in NAMES or step.site == before.site:
            return False
        return not (before.options or before.view.asks_yes_or_no) and self._takes_a_name(before)

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        notes = self._bot.world.notes
        if step.typed in NAMES:
            self._named_at = f"name at {before.prompt} {before.question}"
            if step.site == before.site and not step.had_effect and not notes[self._named_at]:
                notes.put(self._named_at, "refused")
                self._named_at = ""
        elif gain and self._named_at and any(name in line for name in NAMES for line in step.told):
            notes.put(self._named_at, "taken")
            self._named_at = ""

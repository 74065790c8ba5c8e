"""Moves that have paid before: again at the same prompt, along known ways, and round and round."""

from collections.abc import Iterator

from playtroupe.model.actions import Text, repeated
from playtroupe.search import tuning
from playtroupe.search.bandit import draw
from playtroupe.search.bot import Bot, action_of, label_of
from playtroupe.search.features import PLACE
from playtroupe.search.paths import Paths
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

_LONGEST_KEPT, _MOST_EXITS = 41, 24
_AGAIN = "does what has found something before"


def kept_at(bot: Bot, step: Step) -> str | None:
    """The label of one, drawn by its record at this prompt, less the words that have turned out not to matter."""
    if not (labels := bot.world.lists[f"moves {step.prompt}"]):
        return None
    label = bot.at_prompt.among_many(labels, bot.chance)
    while " " in label and bot.world.notes[f"idle tail {label}"]:
        label = label.rpartition(" ")[0]
    return label


class Kept(Source):
    """The corpus: each key or line that has once found something new at a prompt."""

    name, prior = "kept", tuning.FAVOUR

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if not move or move.control or not step.action or step.is_nonsense:
            return
        label, world = label_of(step.action), self._bot.world
        if step.has_idle_tail and move.reason == _AGAIN:
            world.notes.put(f"idle tail {label}", "yes")
        if not gain or not (step.had_effect or (step.typed and gain >= tuning.USUAL)):
            return
        if label[0] not in ">^" or len(label) > _LONGEST_KEPT or (move.is_odd and label != ">"):
            return
        if not step.has_idle_tail:
            world.lists.add(f"moves {before.prompt}", label)
        # Its last word may not have mattered.
        shorter = label.rpartition(" ")[0]
        if shorter and not self._bot.moves.within(before.prompt).has_tried(shorter):
            world.lists.add(f"moves {before.prompt}", shorter)

    def offer(self, step: Step) -> list[Move] | None:
        bot = self._bot
        labels = [label for _ in range(tuning.TRIES) if (label := kept_at(bot, step))]
        labels = [label for label in labels if (label[0] == ">") == step.wants_line]
        if not labels:
            return None
        # The draw has gone by the prompt's record, and this corrects it by the place's.
        weights = [bot.at_place.rate(each) / bot.at_prompt.rate(each) * bot.leaning(each) for each in labels]
        label = labels[draw(weights, bot.chance)]
        if bot.at_place.has_tried(label) and bot.chance.random() > bot.at_place.rate(label) / tuning.SLIGHT:
            return None  # It has done nothing here.
        return [Move(action_of(label), _AGAIN, label)]


class KnownWays(Source):
    """Carries what this episode has done to other places, and above all to those that are seldom seen."""

    name, prior, suits_bursts = "known ways", 2 * tuning.MINOR, False

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._paths = Paths[str, Move]()

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if not move or move.is_odd or move.label[:1] not in (">", "^") or step.player or not step.had_effect:
            return
        exits, size = self._paths.exits(before.place), len(move.label)
        is_best = all(place != step.place or size < len(known.label) for place, known in exits)
        if is_best and len(exits) < _MOST_EXITS and not (step.seen.over or step.has_idle_tail):
            self._paths.learn(before.place, Move(move.action, "takes a known way", move.label), step.place)

    def offer(self, step: Step) -> Iterator[Move] | None:
        return self._walk() if self._paths.exits(step.place) else None

    def _walk(self) -> Iterator[Move]:
        bot, passed = self._bot, set[str]()
        for _ in range(bot.chance.randint(1, tuning.TRIP)):
            passed.add(bot.step.place)
            latest = dict(self._paths.exits(bot.step.place).keys())
            if not (exits := [each for each in latest.items() if each[0] not in passed]):
                return
            weights = [
                bot.appeal(move) / (1 + bot.world.seen[f"{PLACE} {place}"]) ** 0.5 for place, move in exits
            ]
            goal, move = exits[draw(weights, bot.chance)]
            yield move
            if bot.step.place != goal:
                return


class Repeated(Source):
    """The latest round of moves again and again: to earn, to hoard, or to run into a limit."""

    name, prior, suits_bursts = "repeated", tuning.MINOR, False

    def offer(self, step: Step) -> Iterator[Move] | None:
        chance = self._bot.chance
        has_counted = step.counted or step.changed or step.signals.distances
        may_count_unseen = not step.seen.surface and chance.random() < tuning.SOMETIMES
        if not step.had_effect or not (has_counted or may_count_unseen):
            return None
        if not (starts := [index for index, (site, _) in enumerate(step.history.moves) if site == step.site]):
            return None
        start = starts[-1] if chance.random() < tuning.OFTEN else chance.choice(starts)
        rounds = tuning.REPEATS[draw([1 / each for each in tuning.REPEATS], chance)]
        if step.seen.surface and start == len(step.history.moves) - 1 and self._bot.may_skip_steps:
            times = rounds if step.where.scene.is_opaque else chance.choice(tuning.REPEATS)
            return self._at_once(step.history.moves[start][1], times) if step.went_on else None
        return self._repeat(step.history.moves[start:], rounds + len(step.history.moves) - start)

    def _at_once(self, move: Move, times: int) -> Iterator[Move]:
        action = repeated(move.action, times)
        # Where the scene cannot be read, the time goes into frames, and skipping the looks saves little.
        each = 1 if self._bot.step.where.scene.is_opaque else tuning.REPEATED_STEP
        cost = 1 if action == move.action else 1 + times * each
        yield Move(action, "does it over and over", f"{move.label} ×{times}", cost=cost)

    def _repeat(self, moves: tuple[tuple[str, Move], ...], rounds: int) -> Iterator[Move]:
        """Where the game strays, as in a longer fight, it picks up at the next move that fits."""
        bot, index, left, unchanged = self._bot, 0, rounds, 0
        for _ in range(2 * tuning.REPEATS[-1]):
            if left <= 0 or bot.step.idle >= len(moves) or unchanged > len(moves):
                return
            order = (*range(index, len(moves)), *range(index))
            if (fitting := next((each for each in order if moves[each][0] == bot.step.site), None)) is None:
                return
            gain = bot.gain
            yield moves[fitting][1]._replace(reason="does it over and over", parts=())
            index, left, step = (fitting + 1) % len(moves), left - 1, bot.step
            # With no sight of the inside, a counter may be rising unseen.
            unchanged = (
                0 if step.counted or step.signals.changed or step.changed or not bot.code else unchanged + 1
            )
            if bot.gain - gain >= tuning.MINOR and not step.signals.memory:
                left = max(left, tuning.REPEATS[1] + len(moves))


class Nearing(Repeated):
    """More of what has just brought a number nearer to the one that it is compared with."""

    name, prior = "nearing", tuning.FAVOUR**2

    def offer(self, step: Step) -> Iterator[Move] | None:
        may_be_saving_up = step.seen.surface and step.counted and self._bot.chance.random() < tuning.SOMETIMES
        return super().offer(step) if step.is_nearer or may_be_saving_up else None


class AskingTheScore(Source):
    """Where the game only tells its score in reply to some line, that line follows what may have earned points."""

    name, prior, suits_bursts = "asking the score", tuning.FAVOUR**2, False

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._lines: dict[str, str] = {}
        self._may_have_scored = False

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if step.score is before.score or not (step.score and step.score.words):
            self._may_have_scored |= step.had_effect and gain >= tuning.USUAL
            return
        self._may_have_scored = False
        if step.typed and any(step.typed in line.text.lower() for line in step.said):
            self._lines[before.prompt] = step.typed

    def offer(self, step: Step) -> list[Move] | None:
        if self._may_have_scored and (line := self._lines.get(step.prompt)):
            self._may_have_scored = False
            return [Move(Text(line), "asks for the score")]
        return None

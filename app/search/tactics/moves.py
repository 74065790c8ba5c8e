"""Hands each screen to the picker that suits it, and learns from how the move went."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from playtroupe.model.actions import ENTER, Action, Key, Text, Wait
from playtroupe.model.config import Config
from playtroupe.model.observation import STALLED, Activity
from playtroupe.perception.grid import Point
from playtroupe.perception.hints import number_range
from playtroupe.perception.lines import template_of
from playtroupe.search.memory.outcomes import DEAD_ENDS, DIED, ENDED, FAILED, NOTHING
from playtroupe.search.player import Permissions, Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics import edge_cases
from playtroupe.search.tactics.controls import Controls
from playtroupe.search.tactics.keys import Keys
from playtroupe.search.tactics.parser.notes import Notes
from playtroupe.search.tactics.prompts import Prompts
from playtroupe.search.tactics.routines import Routines
from playtroupe.search.tactics.walking import Walker

_CONFIGURED_INPUT_CHANCE = 0.08
_ECHOES_TO_ASSUME_LINES = 2
_CHOICES_BEFORE_ROUTINES = 60


class Moves:
    def __init__(self, bot: BotState, config: Config) -> None:
        self._bot, self._config = bot, config
        self._permissions = Permissions(config)
        self._keys, self._walker, self._notes = Keys(bot), Walker(bot), Notes(bot)
        self.prompts, self._controls = Prompts(bot), Controls(bot)
        self.routines = Routines(bot, self._perform)
        self._stalls: Counter[str] = Counter()
        self._choices = 0
        self._echoed = self._nowhere_to_go = False

    def begin(self) -> None:
        self._last_effect = self._stalled_by = ""
        self._stood_at: Point | None = None
        self._bot.futile.clear()
        self._walker.begin()
        self.prompts.begin()
        self.routines.begin()
        self._bot.conditions.begin()
        self._bot.swarm.begin()

    def follow(self, learning: bool) -> None:
        self._notes.follow(learning)
        self._walker.follow()
        self.prompts.follow()
        here = self._bot.here
        if not (here.no_effect or here.refused) and (
            here.status.moved or here.news or not here.view.transcript
        ):
            self._bot.futile.clear()
        if here.view.seen.activity is not Activity.READY and here.before.seen.activity not in STALLED:
            self._stalled_by = f"stalls {here.place_before} {self._stood_at} {here.action}"
        self._stood_at = here.player
        self._bot.conditions.follow(here)
        if self._bot.here.room:
            self.prompts.adventurer.agenda.follow()

    def learn(self, proposal: Proposal | None, failed: bool) -> None:
        bot, here, world = self._bot, self._bot.here, self._bot.world
        self._walker.learn()
        self.prompts.learn(proposal)
        if not here.view.seen.reads_lines:
            self._keys.learn()
        self._learn_echo()
        if not proposal or not proposal.label:
            return
        if here.before.seen.surface:
            self._controls.learn(proposal)
        over, died = here.view.seen.over, any(line.ending == "death" for line in here.fresh)
        dead_end = (
            FAILED if failed else ENDED if over else DIED if died else NOTHING if here.no_effect else None
        )
        for before, after in ((here.place_before, here.place), (here.topic_before, here.topic)):
            if before:
                self._learn_outcome(f"{before} {proposal.label}", dead_end, after)
        if proposal.family not in (edge_cases.FAMILY, "nonsense"):
            bot.conditions.learn(here, proposal.label, bool(proposal.control))
            if not here.player:
                self.routines.learn(proposal)
            if here.no_effect or here.refused:
                bot.futile.add(f"{here.site} {proposal.label}")
        if not here.no_effect:
            self._last_effect = f"{here.place_before} {proposal.label}"
        if len(proposal.label) < 12 or over or proposal.control:
            world.habits.add(f"made {proposal.label}")
        if over and not died and not failed:
            world.habits.add(f"ends {proposal.label}")
        if proposal.family:
            typed = isinstance(proposal.action, Text)
            bot.record(
                f"{here.before.question_id} {proposal.family}" if typed else proposal.family,
                (bot.had_effect or (proposal.family == "wait" and not here.no_effect))
                and not (typed and (died or over)),
            )

    def _learn_outcome(self, key: str, dead_end: str | None, destination: str) -> None:
        """A move that has led somewhere is not written off for one bad turn: attacking is how most fights are lost."""
        world = self._bot.world
        world.tries.add(key)
        forgivable = dead_end == FAILED or (dead_end and not self._bot.here.room)
        if dead_end and forgivable and world.outcomes[key] not in ("", *DEAD_ENDS):
            world.tries.add(f"mishaps {key}", {NOTHING: 0, FAILED: 3}.get(dead_end, 1))
        else:
            world.outcomes.put(key, dead_end or destination)

    def _perform(self, move: Proposal) -> Iterator[Proposal]:
        """An earlier move again. An option may have another key by now."""
        options = self._bot.here.options if move.control else ()
        if key := next((key for key, label in options if template_of(label) == move.label), None):
            typed = isinstance(move.action, Text) or len(key) > 1
            move = move._replace(action=Text(key) if typed else Key(key))
        elif move.label in ("least", "most") and (bounds := number_range(self._bot.here.view.question.text)):
            move = move._replace(action=Text(str(bounds[move.label == "most"])))
        return self._keys.perform(move)

    def farewell(self) -> Iterator[Proposal]:
        """An episode that is over anyway may as well end by the game's own way out, which tots things up."""
        here, reason = self._bot.here, "leaves by the game's own way out"
        way_out = self._keys.way_out() or (
            Proposal(Text("quit"), reason) if here.view.seen.reads_lines else None
        )
        for proposal in self._keys.perform(way_out._replace(reason=reason)) if way_out else ():
            if not self.allows(proposal.action):
                return
            yield proposal
        yes = Text("y") if here.view.seen.reads_lines else Key("y")
        if way_out and here.view.asks_yes_or_no and self.allows(yes):
            yield Proposal(yes, reason)

    def blame_stall(self) -> None:
        """Each hang costs as much time as a thousand moves, so the same one is seldom sought again."""
        self._stalls[self._stalled_by] += 1

    def blame_last_effect(self) -> None:
        """It led somewhere with no way out."""
        self._bot.world.outcomes.put(self._last_effect, ENDED)

    def _learn_echo(self) -> None:
        """A prompt that only shows the key after itself is collecting a line."""
        here = self._bot.here
        before, after, action = here.before.seen, here.view.seen, here.action
        self._echoed = False
        if (
            isinstance(action, Key)
            and len(action.name) == 1
            and here.before.prompt
            and not before.reads_lines
        ):
            x, y = before.cursor
            rows = after.text.split("\n")
            shown = (
                after.cursor == (x + 1, y)
                and y < len(rows)
                and rows[y][x : x + 1].lower() == action.name.lower()
            )
            self._echoed = shown and len(after.output) < len(rows[y]) + 20
            if self._echoed or not here.no_effect:
                self._bot.record(f"echo {here.before.question_id}", self._echoed)
                self._bot.record("echo", self._echoed)

    def _wants_line(self) -> bool:
        bot, view = self._bot, self._bot.here.view
        if view.seen.reads_lines or not view.prompt:
            return view.seen.reads_lines
        habits = bot.world.habits
        if habits[f"tried echo {view.question_id}"]:
            return bot.success(f"echo {view.question_id}") > 0.5
        if not view.transcript or view.paging:
            return False
        # A bare ">" at the end of a transcript is a command line, unless keys have been seen to work at prompts.
        bare = (
            view.prompt.text.strip() in (">", ">>", ">>>", "$")
            and habits["tried echo"] == habits["worked echo"]
        )
        return bare or (habits["worked echo"] >= _ECHOES_TO_ASSUME_LINES and bot.success("echo") > 0.7)

    def _may_walk(self) -> bool:
        bot, here = self._bot, self._bot.here
        if not here.player or here.no_effect_streak >= 6 or self._nowhere_to_go:
            return False
        if here.view.seen.reads_lines:
            if here.view.asks_yes_or_no or not bot.world.habits[f"nonsense {here.view.question_id}"]:
                return False
        elif self._wants_line():
            return False
        return bot.chance.random() < bot.role.travel

    def _candidates(self) -> Iterator[Proposal]:
        bot, here, config = self._bot, self._bot.here, self._config
        chance, seen = bot.chance, here.view.seen
        listed = self._permissions.only
        if listed is not None and (not listed or chance.random() < 0.3 or seen.reads_lines):
            if listed:
                hinted = {offer.key for line in here.view.prose for offer in line.key_hints}
                yield bot.pick(
                    [
                        (3.0 if str(a) in hinted else 1.0, Proposal(a, "tries an allowed input", str(a)))
                        for a in listed
                    ]
                )
        elif (seen.controls or seen.surface) and (chosen := self._controls.choose()):
            yield chosen
        elif config.inputs and chance.random() < _CONFIGURED_INPUT_CHANCE:
            yield bot.pick(
                [(1.0, Proposal(a, "tries an input from the config", str(a))) for a in config.inputs]
            )
        elif self._may_walk():
            self._nowhere_to_go = True
            for proposal in self._walker.moves():
                self._nowhere_to_go = False
                yield proposal
        elif self._wants_line():
            self._nowhere_to_go = False
            if seen.timer_ms is not None and chance.random() < 0.3 * bot.success("wait", hope=1):
                yield Proposal(
                    Wait(min(max(seen.timer_ms, 500), 60_000)), "waits to see what happens", "wait", "wait"
                )
            else:
                yield (not here.player and self._walker.looks_for_avatar()) or self.prompts.choose()
        elif chance.random() < bot.role.edge_cases * 0.5 and bot.world.seen[here.place] > 10:
            yield edge_cases.odd_key(bot, config.size, may_resize=bot.role.edge_cases > 0.1)
        else:
            self._nowhere_to_go &= chance.random() < 0.8
            yield from self._keys.moves()
            if self._echoed:
                yield Proposal(ENTER, "ends the line that the game is collecting")

    def allows(self, action: Action) -> bool:
        here = self._bot.here
        stalls = self._stalls and self._stalls[f"stalls {here.place} {here.player} {action}"]
        if stalls and (here.player or self._bot.chance.random() * stalls**2 > 1):
            return False
        return self._permissions.allow(action, here.view.seen)

    def next_moves(self) -> Iterator[Proposal]:
        """One move, or a few that belong together. It may be none."""
        bot = self._bot
        bot.swarm.tick(bot.role.thoroughness)
        self._choices += 1
        settled = self._choices > _CHOICES_BEFORE_ROUTINES and not (bot.here.player or bot.learning_paused)
        may_repeat = settled and (not bot.here.room or bot.chance.random() < 0.1)
        for proposal in chain(self.routines.moves() if may_repeat else (), self._candidates()):
            if not self.allows(proposal.action):
                if proposal.label:
                    self._learn_outcome(f"{bot.here.place} {proposal.label}", NOTHING, "")
                    bot.futile.add(f"{bot.here.site} {proposal.label}")
                return
            yield proposal

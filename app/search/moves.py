"""Hands each screen to the picker that suits it, and learns from how the move went."""

from collections.abc import Iterator

from playtroupe.model.actions import ENTER, Action, Key, Text, Wait
from playtroupe.model.config import Config
from playtroupe.search import edges
from playtroupe.search.choosing import Mind
from playtroupe.search.controls import Controls
from playtroupe.search.keys import Keys
from playtroupe.search.outcomes import DIED, ENDED, FAILED, NOTHING
from playtroupe.search.parser.notes import Notes
from playtroupe.search.player import Permissions, Proposal
from playtroupe.search.prompts import Prompts
from playtroupe.search.walking import Walker

_CONFIGURED_INPUT_CHANCE = 0.08
_ECHOES_TO_ASSUME_LINES = 2


class Moves:
    def __init__(self, mind: Mind, config: Config) -> None:
        self._mind, self._config = mind, config
        self._permissions = Permissions(config)
        self._keys, self._walker, self._notes = Keys(mind), Walker(mind), Notes(mind)
        self.prompts, self._controls = Prompts(mind), Controls(mind)
        self._echoed = self._nowhere_to_go = False

    def begin(self) -> None:
        self._last_effect = ""
        self._walker.begin()
        self.prompts.begin()

    def follow(self, learning: bool) -> None:
        self._notes.follow(learning)
        self._walker.follow()
        if self._mind.here.room:
            self.prompts.adventurer.agenda.follow()

    def learn(self, proposal: Proposal | None, failed: bool) -> None:
        mind, here, world = self._mind, self._mind.here, self._mind.world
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
        dead_end = FAILED if failed else ENDED if over else DIED if died else NOTHING if here.dull else None
        for before, after in ((here.place_before, here.place), (here.topic_before, here.topic)):
            if before:
                world.tries.add(f"{before} {proposal.label}")
                world.outcomes.put(f"{before} {proposal.label}", dead_end or after)
        if not here.dull:
            self._last_effect = f"{here.place_before} {proposal.label}"
        if len(proposal.label) < 12 or over:
            world.habits.add(f"made {proposal.label}")
        if over and not died and not failed:
            world.habits.add(f"ends {proposal.label}")
        if proposal.family:
            typed = isinstance(proposal.action, Text)
            mind.record(
                f"{here.before.question_id} {proposal.family}" if typed else proposal.family, not here.dull
            )

    def blame_last_effect(self) -> None:
        """It led somewhere with no way out."""
        self._mind.world.outcomes.put(self._last_effect, ENDED)

    def _learn_echo(self) -> None:
        """A prompt that only shows the key after itself is collecting a line."""
        here = self._mind.here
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
            if self._echoed or not here.dull:
                self._mind.record(f"echo {here.before.question_id}", self._echoed)
                self._mind.record("echo", self._echoed)

    def _wants_line(self) -> bool:
        mind, view = self._mind, self._mind.here.view
        if view.seen.reads_lines or not view.prompt:
            return view.seen.reads_lines
        habits = mind.world.habits
        if habits[f"tried echo {view.question_id}"]:
            return mind.success(f"echo {view.question_id}") > 0.5
        if not view.transcript or view.paging:
            return False
        # A bare ">" at the end of a transcript is a command line, unless keys have been seen to work at prompts.
        bare = (
            view.prompt.text.strip() in (">", ">>", ">>>", "$")
            and habits["tried echo"] == habits["worked echo"]
        )
        return bare or (habits["worked echo"] >= _ECHOES_TO_ASSUME_LINES and mind.success("echo") > 0.7)

    def _candidates(self) -> Iterator[Proposal]:
        mind, here, config = self._mind, self._mind.here, self._config
        chance, seen = mind.chance, here.view.seen
        listed = self._permissions.only
        if listed is not None and (not listed or chance.random() < 0.3 or seen.reads_lines):
            if listed:
                hinted = {offer.key for line in here.view.prose for offer in line.key_hints}
                yield mind.pick(
                    [
                        (3.0 if str(a) in hinted else 1.0, Proposal(a, "tries an allowed input", str(a)))
                        for a in listed
                    ]
                )
        elif (seen.controls or seen.surface) and (chosen := self._controls.choose()):
            yield chosen
        elif config.inputs and chance.random() < _CONFIGURED_INPUT_CHANCE:
            yield mind.pick(
                [(1.0, Proposal(a, "tries an input from the config", str(a))) for a in config.inputs]
            )
        elif self._wants_line():
            if seen.timer_ms is not None and chance.random() < 0.3 * mind.success("wait", hope=1):
                yield Proposal(
                    Wait(min(max(seen.timer_ms, 500), 60_000)), "waits to see what happens", "wait", "wait"
                )
            else:
                yield self.prompts.choose()
        elif chance.random() < mind.role.edges * 0.5 and mind.world.seen[here.place] > 10:
            yield edges.odd_key(mind, config.size, may_resize=mind.role.edges > 0.1)
        elif (
            here.player
            and here.dull_streak < 6
            and not self._nowhere_to_go
            and chance.random() < mind.role.travel
        ):
            self._nowhere_to_go = True
            for proposal in self._walker.moves():
                self._nowhere_to_go = False
                yield proposal
        else:
            self._nowhere_to_go &= chance.random() < 0.8
            yield from self._keys.moves()
            if self._echoed:
                yield Proposal(ENTER, "ends the line that the game is collecting")

    def allows(self, action: Action) -> bool:
        return self._permissions.allow(action, self._mind.here.view.seen)

    def next_moves(self) -> Iterator[Proposal]:
        """One move, or a few that belong together. It may be none."""
        for proposal in self._candidates():
            if not self.allows(proposal.action):
                return
            yield proposal

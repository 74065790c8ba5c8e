"""Plays an action game with inputs held together: for pickups, doors and enemies, and for squares seldom seen."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from playtroupe.model.actions import MOUSE_INPUTS, Hold, Key, Point, Use
from playtroupe.model.keys import ARROWS
from playtroupe.model.scene import Position, Thing
from playtroupe.search import tuning
from playtroupe.search.bandit import draw
from playtroupe.search.bot import Bot
from playtroupe.search.features import SQUARE
from playtroupe.search.paths import Paths
from playtroupe.search.player import Move
from playtroupe.search.sources.graphical.steering import Combo, Steering, cosine, inputs_of
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.reader import STRIDE
from playtroupe.search.steps.step import Step
from playtroupe.search.steps.whereabouts import Square, Whereabouts, square_name

_MOST_SCREENS = 20_000


class _Stance(NamedTuple):
    scene: str
    square: Square
    rising: int
    """1, 0 or -1."""
    jumping: bool


def _words_of(step: Step) -> str:
    """Only their start, since a speech may be typed out letter by letter."""
    return " ".join(line.template[: tuning.TRIES] for line in step.view.prose)


class Roaming(Source):
    name, prior = "held inputs", tuning.FAVOUR**2

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._steering, self._paths = Steering(), Paths[_Stance, Combo]()
        self._attempts: Counter[tuple[str, str, Square]] = Counter()
        """By thing: those since it was last gathered."""
        self._first_steps: list[float] = []
        self._combo: Combo = ()
        self._button, self._rides = "", False
        self._mobility: Counter[tuple[str, bool]] = Counter()
        """By what the screen says: how often a movement key did and did not move the player."""

    @property
    def _where(self) -> Whereabouts:
        return self._bot.step.where

    def _stance(self) -> _Stance | None:
        where, action = self._where, self._bot.step.action
        if not where.square or where.died_at:
            return None
        up = (where.moved[1] if len(where.moved) == 3 else -where.moved[1]) if where.moved else 0
        rising = int(math.copysign(abs(up) > tuning.STILL * where.stride, up))
        if self._steering.wants_taps:
            rising = 0
        jumping = isinstance(action, Hold) and any(map(self._steering.rises, action.inputs))
        return _Stance(where.scene.name, where.square, rising, jumping)

    def _is_held_up(self, step: Step) -> bool:
        """By a menu or a speech that is only drawn. Other sources know the keys for those."""
        words = _words_of(step)
        return bool(words) and self._mobility[words, False] > tuning.TOURNAMENT * (
            1 + self._mobility[words, True]
        )

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        """Among walls, most of what is known of the keys comes from other sources' moves."""
        if self._steering.wants_taps and isinstance(step.action, Key) and any(step.where.moved):
            self._steering.begin_try(step.action.name)
            self._steering.end_try(step.action.name, step.where.moved)

    def offer(self, step: Step) -> Iterator[Move] | None:
        bot, seen, tries = self._bot, step.seen, self._steering.tries
        if (
            not seen.scene
            or seen.reads_lines
            or not (seen.scene.player or bot.realtime)
            or not inputs_of(seen)
        ):
            return None
        if self._is_held_up(step) and bot.chance.random() > tuning.SELDOM:
            return None
        name = min(inputs_of(seen), key=lambda each: (tries[each], bot.chance.random()))
        walks = self._stance() and len(self._steering.combos) > 1
        among_buttons = any(control.box for control in seen.controls) and not walks
        if among_buttons and bot.chance.random() > (tuning.SOMETIMES if seen.scene.player else tuning.SELDOM):
            return None
        unproven = [
            each for each in ARROWS if each in inputs_of(seen) and (each,) not in self._steering.combos
        ]
        # A wall may have stood in the way of each try so far.
        if walks and unproven and bot.chance.random() * tries[arrow := bot.chance.choice(unproven)] < 1:
            return self._until_stopped(self._try_alone(arrow))
        if tries[name] < 2 or bot.chance.random() < tuning.SELDOM:
            return self._until_stopped(self._try_alone(name))
        surveys = tuning.SOMETIMES if seen.scene.things else tuning.OFTEN
        if walks and (self._steering.wants_taps or bot.chance.random() < surveys):
            return self._until_stopped(self._survey())
        return self._until_stopped(self._travel() if walks else self._mash())

    def _until_stopped(self, moves: Iterator[Move]) -> Iterator[Move]:
        """By a menu that comes up, a death, or a game that does not answer."""
        for move in moves:
            yield move
            step = self._bot.step
            before, now = (
                sum(bool(each.box) for each in view.seen.controls) for view in (step.before, step.view)
            )
            if step.idle > tuning.IDLE_STEPS or now > before or step.where.died_at or self._is_held_up(step):
                return

    def _measure(self) -> None:
        """After a step of the usual length."""
        if not self._where.stride and (length := math.hypot(*self._where.moved)):
            self._first_steps.append(length)
            if len(self._first_steps) >= tuning.IDLE_STEPS:
                stride = median(self._first_steps) * (1 if self._steering.wants_taps else tuning.STRIDE)
                self._bot.world.notes.put(STRIDE, f"{stride:.2g}")

    def _try_alone(self, name: str) -> Iterator[Move]:
        for _ in range(tuning.IDLE_STEPS):
            yield Move(Hold((), tuning.HOLD_MS), "lets go")
            if not any(self._where.moved):
                break
        drift, words = self._where.moved, _words_of(self._bot.step)
        self._steering.begin_try(name)
        yield Move(Hold((name,), tuning.HOLD_MS), f"tries what holding “{name}” does")
        way = tuple(a - b for a, b in zip(self._where.moved, drift, strict=False))
        moves = math.hypot(*way) > max(math.hypot(*drift), tuning.STILL * self._where.stride)
        if name in ARROWS:
            self._mobility[words, moves] += 1
        if not moves and name in ARROWS and self._steering.combos[1:] and not self._mobility[words, True]:
            self._steering.forget_try(name)
            return
        if (
            not moves
            and name not in ARROWS
            and self._mobility[words, True]
            and _words_of(self._bot.step) != words
        ):
            return
        self._steering.end_try(name, way if moves else ())
        if moves:
            self._measure()
        if moves and not self._steering.kept_moving[True]:
            yield Move(Hold((name,), tuning.HOLD_MS), "keeps it down")
            self._steering.kept_moving[any(self._where.moved)] += 1

    def _hold(self, combo: Combo, reason: str, presses: bool = True) -> Iterator[Move]:
        bot, before = self._bot, self._stance()
        if not presses:
            self._button = ""
        elif bot.chance.random() < tuning.SOMETIMES:  # Buttons fire on a press, so they are let go often.
            buttons = self._steering.buttons(inputs_of(bot.step.seen))
            self._button = bot.chance.choice(buttons) if buttons and not self._button else ""
        if self._steering.wants_taps and combo and combo[0] not in MOUSE_INPUTS:
            is_named = any(each.name == combo[0] for each in bot.step.seen.controls)
            yield Move(Use(combo[0]) if is_named else Key(combo[0]), reason)
        else:
            yield Move(Hold((*combo, self._button) if self._button else combo, tuning.HOLD_MS), reason)
        self._combo, where = combo, self._where
        if math.hypot(*where.moved) > where.stride / 2 > 0:
            self._steering.renew(combo, where.moved, where.scene.pointer_locked)
        if combo and len(self._mobility) < _MOST_SCREENS:
            self._mobility[_words_of(bot.step), any(where.moved)] += 1
        if before and (any(where.moved) or self._mobility[_words_of(bot.step), True]):
            self._paths.learn(before, combo, self._stance())

    def _mash(self) -> Iterator[Move]:
        bot, held = self._bot, list[str]()
        inputs = [each for each in inputs_of(bot.step.seen) if not self._steering.interrupts(each)]
        for _ in range(tuning.TRIP if inputs else 0):
            yield from self._aim()
            held = [each for each in held if bot.chance.random() < tuning.OFTEN]
            held = list(dict.fromkeys([*held, bot.chance.choice(inputs)]))[-tuning.TRIES :]
            yield Move(Hold(tuple(held), tuning.HOLD_MS), "holds several inputs at once")
            self._measure()

    def _aim(self) -> Iterator[Move]:
        """Now and then: at something that moves, if there is any. A player with a free pointer seldom aims with it."""
        bot, seen = self._bot, self._bot.step.seen
        if not (seen.surface and seen.scene and seen.takes_clicks):
            return
        locked, middle = seen.scene.pointer_locked, (seen.surface.cols // 2, seen.surface.rows // 2)
        if bot.chance.random() > (tuning.SOMETIMES if locked or not seen.scene.player else tuning.SELDOM):
            return
        if locked and seen.scene.player and not seen.scene.things and not bot.tinkers:
            return  # A turn changes what every key does, and there is nothing to aim at.
        anywhere = bot.chance.randrange(seen.surface.cols), bot.chance.randrange(seen.surface.rows)
        for turn in range(tuning.TRIES if locked else 1):
            things = [each for each in self._where.scene.things if each.at]
            points = [
                each.at for each in [each for each in things if each.kind == "body"] or things if each.at
            ]
            if not points and turn:
                return
            x, y = min(points, key=lambda each: math.dist(each, middle), default=anywhere)
            if not locked and bot.chance.random() < tuning.OFTEN:
                x, y = anywhere
            down = y - middle[1] if points else 0
            yield Move(Point(x - middle[0], down, relative=True) if locked else Point(x, y), "aims")
        if points and (buttons := self._steering.buttons(inputs_of(seen))):
            yield Move(Hold((bot.chance.choice(buttons),), tuning.TRIES * tuning.HOLD_MS), "fires")

    def _key(self, thing: Thing) -> tuple[str, str, Square]:
        where = self._where
        return where.scene.name, thing.name, where.square_of(thing.position) if thing.kind == "area" else ()

    def _goal(self, squares: dict[Square, float]) -> tuple[Thing | None, Square]:
        """Something to go for, if anything, and the known square from which to try."""
        where, luck, seen = self._where, self._bot.chance.random, self._bot.world.seen
        things = [each for each in where.scene.things if math.isfinite(where.distance(each))]
        things = [each for each in things if each._replace(at=None) not in where.touched]

        def staleness(square: Square) -> float:
            visits = seen[f"{SQUARE} {square_name(where.scene.name, square)}"]
            return (squares[square] + tuning.FAR) * visits * luck()

        def effort(thing: Thing) -> float:
            strides = where.distance(thing) / where.stride + tuning.TRIES
            return strides * (1 + self._attempts[self._key(thing)]) * (tuning.OFTEN + luck())

        # Things come first, but the way to one often lies over unseen ground.
        if not things or luck() < tuning.SOMETIMES:
            return None, min(squares, key=staleness)
        thing = min(things, key=effort)
        target, spread = where.square_of(thing.position), min(self._attempts[self._key(thing)], tuning.FAR)
        return thing, min(squares, key=lambda each: math.dist(each, target) + spread * luck())

    def _step_towards(self, target: Position) -> Combo:
        """Where the ground is not known: what points that way, what has not been tried, and more of the same."""
        bot, stance, combos = self._bot, self._stance(), self._steering.combos
        way = tuple(a - b for a, b in zip(target, self._where.scene.player, strict=False))
        # A player who moves with nothing held may be on a lift.
        if self._rides and not self._combo and any(self._where.moved) and bot.chance.random() > tuning.SELDOM:
            return ()
        weights = []
        for combo in combos:
            weights.append(tuning.FAVOUR ** cosine(self._steering.way_of(combo), way))
            if combo == self._combo and bot.step.had_effect:
                weights[-1] *= tuning.CURIOSITY
            if stance and not self._paths.tries[stance, combo]:
                weights[-1] *= tuning.CURIOSITY
        return combos[draw(weights, bot.chance)]

    def _run(self, target: Position) -> Iterator[Combo]:
        """One way for a good while, with leaps: a gap is not crossed by changing one's mind."""
        chance, steering = self._bot.chance, self._steering
        leaps = [combo for combo in steering.combos if len(combo) == 1 and steering.rises(combo[0])]
        while True:
            way = tuple(name for name in self._step_towards(target) if not steering.rises(name))
            for _ in range(chance.randint(1, tuning.TRIES)):
                leap = tuple(sorted({*way, *chance.choice(leaps or [()])}))
                yield from [way] * chance.randint(1, tuning.TRIES)
                yield from [leap] * chance.randint(1, 1 + tuning.TRIES)

    def _survey(self) -> Iterator[Move]:
        """Tries each way from each square, the nearest first, which is what gets through a maze."""
        tries, luck, reason = self._paths.tries, self._bot.chance.random, "tries a way that it has not taken"
        ways = [combo for combo in self._steering.combos if len(combo) == 1]
        moves: dict[_Stance, Combo] = {}
        for _ in range(tuning.TRIP * tuning.TRIES):
            if not (ways and (here := self._stance())):
                return
            if untried := [combo for combo in ways if not tries[here, combo]]:
                moves = {here: self._bot.chance.choice(untried)}
            elif here not in moves:
                distances = self._paths.distances(here)
                goal, way = min(
                    ((stance, combo) for stance in distances for combo in ways),
                    key=lambda each: tries[each] * tuning.TRIP * (1 + luck()) + distances[each[0]],
                )
                moves = self._paths.moves_towards([goal]) | {goal: way}
            yield from self._hold(moves.pop(here, ways[0]), reason, presses=False)

    def _travel(self) -> Iterator[Move]:
        bot, where, start = self._bot, self._where, self._stance()
        assert start
        distances = self._paths.distances(start).items()
        squares = {each.square: cost for each, cost in reversed(distances) if each.scene == start.scene}
        thing, square = self._goal(squares)
        ends = [
            _Stance(start.scene, square, rising, jumping)
            for rising in (0, 1, -1)
            for jumping in (False, True)
        ]
        moves, middle = self._paths.moves_towards(ends), tuple((axis + 0.5) * where.stride for axis in square)
        target = tuple(axis + bot.chance.gauss(0, tuning.FAR * where.stride) for axis in middle)
        reason = "goes where it has seldom been"
        if thing:
            target, reason = thing.position, f"goes for “{thing.name}”"
            self._attempts[self._key(thing)] += 1
        self._rides = bot.chance.random() < tuning.SOMETIMES
        run = self._run(target) if bot.chance.random() < tuning.OFTEN else None
        on_the_way, beyond = int(squares[square]), tuning.TRIP
        while beyond and (stance := self._stance()) and stance.scene == start.scene:
            if thing and thing._replace(at=None) in self._where.touched:
                break
            if thing and thing.kind == "body":
                alike = (each for each in self._where.scene.things if each.name == thing.name)
                target = min(alike, key=self._where.distance, default=thing).position
            on_the_way = 0 if stance.square == square else max(0, on_the_way - 1)
            is_carried = not self._combo and any(self._where.moved)
            if not on_the_way and (not is_carried or bot.chance.random() < tuning.SOMETIMES):
                beyond -= 1
            yield from self._aim()
            known = moves.get(stance) if on_the_way else next(run) if run else None
            yield from self._hold(
                self._step_towards(middle if on_the_way else target) if known is None else known, reason
            )
        now = self._where
        # In a game where nothing is picked up, once is enough.
        if (
            thing
            and now.gathered
            and (now.gathered > where.gathered or thing._replace(at=None) in now.touched)
        ):
            self._attempts[self._key(thing)] = 0

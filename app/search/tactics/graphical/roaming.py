"""Plays an action game with inputs held together: for pickups, doors and enemies, and for squares seldom seen."""

import math
from collections import Counter
from collections.abc import Iterator

from playtroupe.model.actions import Hold, Point
from playtroupe.model.scene import Position, Thing
from playtroupe.search import tuning
from playtroupe.search.memory.world import square_name
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.whereabouts import Square
from playtroupe.search.tactics.graphical.ground import Ground, Stance
from playtroupe.search.tactics.graphical.steering import Combo, Steering, cosine, inputs_of
from playtroupe.search.tactics.tactic import Tactic


class Roaming(Tactic):
    name = "roaming"

    def __init__(self, bot: BotState) -> None:
        self._bot, self._steering, self._ground = bot, Steering(), Ground()
        self._attempts: Counter[tuple[str, str, Square]] = Counter()
        """By thing: those since it was last gathered."""
        self._combo: Combo = ()
        self._button = ""
        self._riding = 0.0

    def _stance(self) -> Stance | None:
        where = self._bot.here.whereabouts
        if not where.square or where.died:
            return None
        up = (where.moved[1] if len(where.moved) == 3 else -where.moved[1]) if where.moved else 0
        rising = int(math.copysign(abs(up) > tuning.LEVEL_GROUND * where.stride, up))
        action = self._bot.here.action
        jumping = isinstance(action, Hold) and any(map(self._steering.rises, action.inputs))
        return Stance(where.scene.name, where.square, rising, jumping)

    def propose(self) -> Iterator[Proposal] | None:
        bot, here = self._bot, self._bot.here
        seen, scene = here.view.seen, here.whereabouts.scene
        has_player = bool(scene.player) and bot.success(f"walking {scene.name}", hope=1) > tuning.FIXED_PLAYER
        if not seen.scene or seen.reads_lines or not (has_player or bot.realtime) or not inputs_of(seen):
            return None
        share = tuning.ROAMING if has_player else tuning.HOLDING
        if not has_player and any(control.box for control in seen.controls):
            share *= tuning.HOLDING_AMONG_BUTTONS
        if bot.chance.random() > share * max(tuning.LEAST_TRUST, bot.success(f"roaming {here.site}", hope=1)):
            return None
        return self._outing(self._script(has_player))

    def _script(self, has_player: bool) -> Iterator[Proposal]:
        bot, tries = self._bot, self._steering.tries
        name = min(inputs_of(bot.here.view.seen), key=lambda each: (tries[each], bot.chance.random()))
        if tries[name] < tuning.TRIES_OF_AN_INPUT or bot.chance.random() < tuning.TRY_AGAIN_CHANCE:
            return self._try_alone(name)
        if has_player and self._stance() and len(self._steering.combos) > 1:
            return self._travel()
        return self._mash()

    def _outing(self, script: Iterator[Proposal]) -> Iterator[Proposal]:
        """It ends where a menu comes up, or nothing answers."""
        here, site, idle = self._bot.here, self._bot.here.site, 0
        scene, moved = here.whereabouts.scene, False
        for proposal in script:
            yield proposal
            moved |= any(here.whereabouts.moved)
            idle = idle + 1 if here.no_effect else 0
            if idle >= tuning.IDLE_HOLDS or self._has_new_buttons() or here.whereabouts.died:
                break
        self._bot.record(f"roaming {site}", idle < tuning.IDLE_HOLDS)
        if scene.player:
            self._bot.record(f"walking {scene.name}", moved)

    def _has_new_buttons(self) -> bool:
        here = self._bot.here
        before, now = (
            sum(bool(each.box) for each in view.seen.controls) for view in (here.before, here.view)
        )
        return now > before

    def _try_alone(self, name: str) -> Iterator[Proposal]:
        where, rest = self._bot.here.whereabouts, Proposal(Hold((), tuning.HOLD_MS), "lets go")
        for _ in range(tuning.STEPS_TO_COME_TO_REST):
            yield rest
            if not any(where.moved):
                break
        drift = where.moved
        self._steering.begin_try(name)
        yield Proposal(Hold((name,), tuning.HOLD_MS), f"tries what holding “{name}” does")
        way = tuple(a - b for a, b in zip(where.moved, drift, strict=False))
        moves = math.hypot(*way) > max(math.hypot(*drift), tuning.LEVEL_GROUND * where.stride)
        self._steering.end_try(name, way if moves else ())
        if moves:
            where.measure()

    def _hold(self, combo: Combo, reason: str) -> Iterator[Proposal]:
        bot, before = self._bot, self._stance()
        if bot.chance.random() < tuning.NEW_BUTTON_CHANCE:
            buttons = self._steering.buttons(inputs_of(bot.here.view.seen))
            self._button = bot.chance.choice(buttons) if buttons and not self._button else ""
        yield Proposal(Hold((*combo, *filter(None, [self._button])), tuning.HOLD_MS), reason)
        self._combo, where = combo, bot.here.whereabouts
        where.measure()
        if math.hypot(*where.moved) > where.stride / 2 > 0:
            self._steering.renew(combo, where.moved)
        if before:
            self._ground.learn(before, combo, self._stance())

    def _mash(self) -> Iterator[Proposal]:
        bot, held = self._bot, list[str]()
        inputs = [each for each in inputs_of(bot.here.view.seen) if not self._steering.interrupts(each)]
        for _ in range(tuning.MASHES if inputs else 0):
            yield from self._aim()
            held = [each for each in held if bot.chance.random() < tuning.KEEP_HOLDING_CHANCE]
            held = list(dict.fromkeys([*held, bot.chance.choice(inputs)]))[-tuning.MOST_HELD :]
            yield Proposal(Hold(tuple(held), tuning.HOLD_MS), "holds several inputs at once")
            bot.here.whereabouts.measure()

    def _aim(self) -> Iterator[Proposal]:
        """Now and then: at something that moves, if there is any."""
        bot, seen = self._bot, self._bot.here.view.seen
        if not (seen.surface and seen.scene and seen.takes_clicks):
            return
        locked, middle = seen.scene.pointer_locked, (seen.surface.cols // 2, seen.surface.rows // 2)
        if bot.chance.random() > (
            tuning.AIM_CHANCE if locked or not seen.scene.player else tuning.IDLE_AIM_CHANCE
        ):
            return
        anywhere = bot.chance.randrange(seen.surface.cols), bot.chance.randrange(seen.surface.rows)
        for turn in range(tuning.CORRECTIONS_OF_AIM if locked else 1):
            things = [each for each in bot.here.whereabouts.scene.things if each.at]
            points = [
                each.at for each in [each for each in things if each.kind == "body"] or things if each.at
            ]
            if not points and turn:
                return
            x, y = min(points, key=lambda each: math.dist(each, middle), default=anywhere)
            if not locked and bot.chance.random() < 0.5:
                x, y = anywhere
            down = y - middle[1] if points else 0
            yield Proposal(Point(x - middle[0], down, relative=True) if locked else Point(x, y), "aims")
        if points and (buttons := self._steering.buttons(inputs_of(seen))):
            yield Proposal(Hold((bot.chance.choice(buttons),), tuning.FIRING_MS), "fires")

    def _key(self, thing: Thing) -> tuple[str, str, Square]:
        where = self._bot.here.whereabouts
        return where.scene.name, thing.name, where.square_of(thing.position) if thing.kind == "area" else ()

    def _goal(self, squares: dict[Square, float]) -> tuple[Thing | None, Square]:
        """Something to go for, if anything, and the known square from which to try."""
        bot, where = self._bot, self._bot.here.whereabouts
        luck, visits, scene = bot.chance.random, bot.world.positions, where.scene.name
        things = [each for each in where.scene.things if math.isfinite(where.distance(each))]
        things = [each for each in things if each._replace(at=None) not in where.touched]
        if not things or luck() < tuning.UNSEEN_SQUARE_CHANCE:
            return None, min(
                squares,
                key=lambda each: (squares[each] + tuning.FAR) * visits[square_name(scene, each)] * luck(),
            )

        def effort(thing: Thing) -> float:
            strides = where.distance(thing) / where.stride + tuning.NEAR
            return strides * (1 + self._attempts[self._key(thing)]) * (tuning.LEAST_LUCK + luck())

        thing = min(things, key=effort)
        target, spread = (
            where.square_of(thing.position),
            min(self._attempts[self._key(thing)], tuning.MOST_SPREAD),
        )
        return thing, min(squares, key=lambda each: math.dist(each, target) + spread * luck())

    def _step_towards(self, target: Position) -> Combo:
        """Where the ground is not known: what points that way, what has not been tried, and more of the same."""
        bot, stance, combos = self._bot, self._stance(), self._steering.combos
        way = tuple(a - b for a, b in zip(target, bot.here.whereabouts.scene.player, strict=False))
        carried = not self._combo and any(bot.here.whereabouts.moved)
        if carried and bot.chance.random() < self._riding:
            return ()
        weights = [
            math.exp(tuning.PULL_OF_A_TARGET * cosine(self._steering.way_of(combo), way))
            * (tuning.MORE_OF_THE_SAME if combo == self._combo and not bot.here.no_effect else 1)
            * (tuning.UNTRIED_MOVE if stance and not self._ground.tries[stance, combo] else 1)
            for combo in combos
        ]
        return bot.chance.choices(combos, weights)[0]

    def _run(self, target: Position) -> Iterator[Combo]:
        """One way for a good while, with leaps: a gap is not crossed by changing one's mind."""
        chance, steering = self._bot.chance, self._steering
        leaps = [combo for combo in steering.combos if len(combo) == 1 and steering.rises(combo[0])]
        while True:
            way = tuple(name for name in self._step_towards(target) if not steering.rises(name))
            for _ in range(chance.choice(tuning.LEAPS_OF_A_RUN)):
                yield from [way] * chance.choice(tuning.STEPS_BEFORE_A_LEAP)
                yield from [tuple(sorted({*way, *chance.choice(leaps or [()])}))] * chance.choice(
                    tuning.LEAPS
                )

    def _travel(self) -> Iterator[Proposal]:
        bot, where, start = self._bot, self._bot.here.whereabouts, self._stance()
        assert start
        squares = self._ground.distances(start)
        self._riding = bot.chance.choice(tuning.RIDING_CHANCES)
        thing, square = self._goal(squares)
        square = square if bot.gathers else start.square
        moves, gathered = self._ground.moves_towards(start.scene, square), where.gathered
        stride, reason = (
            where.stride,
            f"goes for “{thing.name}”" if thing else "goes where it has seldom been",
        )
        middle = tuple((axis + 0.5) * stride for axis in square)
        target = (
            thing.position
            if thing
            else tuple(axis + bot.chance.gauss(0, tuning.FAR * stride) for axis in middle)
        )
        on_the_way, beyond = int(tuning.DETOURS * squares[square]), tuning.STEPS_BEYOND
        if thing:
            self._attempts[self._key(thing)] += 1
        run = self._run(target) if bot.chance.random() < tuning.RUN_CHANCE else None
        while beyond and (stance := self._stance()) and stance.scene == start.scene:
            if thing and thing._replace(at=None) in where.touched:
                break
            if thing and thing.kind == "body":
                alike = (each for each in where.scene.things if each.name == thing.name)
                target = min(alike, key=where.distance, default=thing).position
            on_the_way = 0 if stance.square == square else max(0, on_the_way - 1)
            beyond -= not on_the_way and (
                bool(self._combo) or not any(where.moved) or bot.chance.random() < 0.2
            )
            yield from self._aim()
            known = moves.get(stance) if on_the_way else None
            known = next(run) if run and not on_the_way else known
            combo = self._step_towards(middle if on_the_way else target) if known is None else known
            yield from self._hold(combo, reason)
        reached = thing and (where.gathered > gathered or thing._replace(at=None) in where.touched)
        if thing and reached and where.gathered:  # In a game where nothing is picked up, once is enough.
            self._attempts[self._key(thing)] = 0

"""Where the player stands in this episode, and what it has been told and has achieved so far."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from playtroupe.model.actions import Action, Text
from playtroupe.model.cloning import cloned
from playtroupe.model.expressions import Value
from playtroupe.model.observation import Observation
from playtroupe.perception import grid
from playtroupe.perception.grid import Point
from playtroupe.perception.hints import Offer
from playtroupe.perception.language import MEASURES_PROGRESS, NOT_UNDERSTOOD
from playtroupe.perception.lines import Line, read_line, stable_id, template_of
from playtroupe.perception.score import Score, told_in
from playtroupe.perception.view import View
from playtroupe.search.memory.world import World
from playtroupe.search.state.advances import Advances
from playtroupe.search.state.refusals import Refusals
from playtroupe.search.state.status_values import StatusValues
from playtroupe.search.state.whereabouts import Whereabouts

_MOST_SECRETS = 6
_STEPS_TO_KNOW_THE_CURSOR = 30
_AVATAR = "avatar"
ASKING_FOR_THE_SCORE = "score"


@lru_cache(maxsize=1024)
def _measures_progress(name: str) -> bool:
    return bool(MEASURES_PROGRESS.fullmatch(name))


class Situation:
    def __init__(self, world: World, refusals: Refusals | None = None) -> None:
        """Without `refusals`, the game's words have to say whether it refused."""
        self._world, self._refusals = world, refusals
        self.view = self.before = View(Observation(""))
        self.action: Action | None = None
        self.place = self.place_before = ""
        self.site = self.site_before = ""
        """Coarser than a place: wherever the same moves are on offer."""
        self.room = self.room_before = ""
        self.topic = self.topic_before = ""
        """The game's latest message, which says more of what to do next than the rest of a screen."""
        self.fresh: list[Line] = []
        """The prose that the last action brought up."""
        self.reply: Line | None = None
        """The first of it that is no status line."""
        self.news: list[str] = []
        """What of it is said for the first time in this episode, and is no refusal."""
        self.latest = ""
        """The last reply that was no refusal."""
        self.refused = False
        self.status = StatusValues()
        self._progress = 0
        self.no_effect = False
        """The last action did nothing, or was not understood."""
        self.no_effect_streak = 0
        self.options: tuple[Offer, ...] = ()
        self.counters: dict[str, int] = {}
        self.changed_counters: list[str] = []
        self.depth: tuple[tuple[str, int], ...] = ()
        self.depth_changed = self._has_walked = False
        self.player: Point | None = None
        self.secrets: list[str] = []
        self.heard: set[str] = set()
        """The lines met on the way, which stand in for progress that no counter shows."""
        self.facts: dict[str, tuple[str, ...]] = {}
        """What commands have achieved, each with the nouns that it concerns."""
        self.held: list[str] = []
        self.successes: set[str] = set()
        """Grows whenever something may have become possible."""
        self.room_visits: Counter[str] = Counter()
        self.state = 0
        self.deeds: set[str] = set()
        """In a parser game: the commands of this episode that are known to have changed the world."""
        self.score: Score | None = None
        self.scored = 0
        """What the last step added to it, or what the game now says has been added."""
        self.whereabouts, self.advances = Whereabouts(world), Advances()

    def clone(self) -> "Situation":
        return cloned(self, StatusValues, Whereabouts, Advances)

    @property
    def level(self) -> int:
        return len(self.facts) + len(self.held) if self.room else self._progress

    @property
    def mark(self) -> int:
        view = self.view
        if self.room:
            return stable_id(f"{self.place} {self.level} {'' if view.transcript else self.counters}")
        if self.player or view.has_map or view.seen.surface or not (view.transcript or view.menu):
            return self.state
        selected = view.menu and view.menu.selected
        return stable_id(f"{self.site} {selected} {self.latest} {self.status.text}")

    @property
    def advanced(self) -> bool:
        """In a graphical game: the last action changed its words for good."""
        return not self.advances.idle_steps

    @property
    def is_asked(self) -> bool:
        """In a parser game: the prompt is not the usual one."""
        return bool(self.room) and self._world.replies["command prompt"] not in ("", self.view.question_id)

    @property
    def answered_a_question(self) -> bool:
        return bool(self.room) and self._world.replies["command prompt"] not in ("", self.before.question_id)

    @property
    def typed(self) -> str:
        return self.action.text if isinstance(self.action, Text) else ""

    def masked(self, line: Line) -> str:
        """The line's template without the words that were typed, which refusals quote back."""
        template = line.template
        for word in self.typed.split()[:5]:
            if len(word) > 1 and word.lower()[:40] in template.lower():
                template = re.sub(
                    rf"(?<!\w){re.escape(template_of(word))}(?!\w)", "_", template, flags=re.IGNORECASE
                )
        return template

    def update(self, action: Action | None, seen: Observation) -> None:
        self.before, self.place_before, self.room_before, self.action = (
            self.view,
            self.place,
            self.room,
            action,
        )
        view = self.view = View(seen, action)
        if view.transcript:
            self.fresh = view.prose
        else:
            shown = {line.template for line in self.before.prose}
            self.fresh = [line for line in view.prose if line.template not in shown]
        self.topic_before, self.site_before = self.topic, self.site
        self.reply = next((line for line in self.fresh if not line.readings), None)
        self.status.read([*view.prose, view.prompt] if view.prompt else view.prose)
        if self.fresh and not view.transcript:
            self.topic = self.fresh[0].template
        if seen.scene:
            self.advances.follow(seen.text)
            self.whereabouts.follow(
                seen.scene, seen.over or any(line.ending == "death" for line in self.fresh)
            )
        self.changed_counters = [
            name for name, value in view.counters.items() if self.counters.get(name) != value
        ]
        self.counters.update(view.counters)
        same_question = view.question_id == self.before.question_id
        self.no_effect = action is not None and self._did_nothing(same_question)
        self.no_effect_streak = self.no_effect_streak + 1 if self.no_effect else 0
        if view.options or not (
            view.transcript and same_question and (self.no_effect or len(view.prose) <= 2)
        ):
            self.options = view.options  # A menu is not always printed again after a wrong answer.
        if self.player and view.transcript and same_question and not view.board:
            view.board = self.before.board  # Nor is a map, after a step into a wall.
        self.player = self._find_player() if view.has_map else None
        self._read_depth()
        self._read_score()
        self.locate()
        by_code = self._refusals and isinstance(action, Text)
        refuses = (
            self._refusals.changed_nothing
            if self._refusals and by_code
            else self.reply and self.reply.refuses
        )
        self.refused = bool(refuses and self.site == self.site_before and not self.status.moved)
        self.news = []
        if not self.no_effect:
            self._take_note()

    def take_in(self, state: Mapping[str, Value], milestones: Iterable[str]) -> None:
        """An adapter's state counts as counters, and its milestones as things said and achieved."""
        for name, value in state.items():
            if isinstance(value, int | float) and abs(value) < 1e18 and self.counters.get(name) != int(value):
                self.counters[name] = int(value)
                self.changed_counters.append(name)
                self.status.take({name: int(value)})
        for milestone in milestones:
            if (name := f"milestone {milestone}") not in self.facts:
                self.facts[name] = ()
                self.heard.add(name)
                self.news.append(name)
                self._progress += 1
                self.fresh, self.no_effect = [*self.fresh, read_line(name)], False

    def _did_nothing(self, same_question: bool) -> bool:
        view = self.view
        if view.seen.over:
            return False
        if view.transcript and view.board and self.before.board and view.board != self.before.board:
            return False
        if any(self.whereabouts.moved):
            return False
        if not view.transcript and not self.typed:
            return view.state == self.before.state and view.seen.cursor == self.before.seen.cursor
        if self._refusals and isinstance(self.action, Text):
            first = self.reply or next(iter(self.fresh), None)
            # What is quoted back makes every refusal read differently.
            quotes = first and len(self.typed) > 1 and self.typed[:20].strip() in first.text
            reply = "" if quotes or not first else self.masked(first)
            return self._refusals.judge(self.typed, reply, same_question) and (
                bool(self.room) or not self.status.moved or self._refusals.changed_nothing
            )
        if self.fresh and NOT_UNDERSTOOD.search(self.fresh[0].prose) and len(self.fresh[0].prose) < 90:
            return same_question or bool(self.room)
        if (
            not same_question
            or ((self.changed_counters or self.status.moved) and not self.room)
            or (not self.fresh and view.state != self.before.state and not view.transcript)
        ):
            return False
        replies, question = self._world.replies, view.question_id
        # In a room, a refusal may be followed by the room's description.
        said = (
            self.fresh[:1] if self.room else [line for line in self.fresh if not line.readings] or self.fresh
        )
        return all(
            replies[f"nonsense {question} {line.template}"]
            or replies[f"nonsense {question} {self.masked(line)}"]
            for line in said
        )

    def _read_depth(self) -> None:
        """On a map, only the status line counts: messages and help pages speak of levels too."""
        view = self.view
        self._has_walked |= self.player is not None
        self.depth_changed = False
        if view.counters and (self.player or not self._has_walked):
            known = dict(self.depth)
            lasting = (
                name
                for name in view.counters
                if name in known or view.transcript or name in self.before.counters
            )
            shown = {name: view.counters[name] for name in lasting if _measures_progress(name)}
            if self.player and shown:
                known = {}
            depth = tuple((known | shown).items())
            self.depth_changed, self.depth = depth != self.depth, depth

    def _read_score(self) -> None:
        view, before = self.view, self.score
        if self.typed == ASKING_FOR_THE_SCORE:
            found = told_in(" ".join(line.text for line in view.prose))
        else:
            found = next(filter(None, (line.score for line in (*view.lines, view.question))), None)
        signals = view.seen.signals
        for name in signals.changed if signals and not found and not (before and before.words) else ():
            if (
                signals
                and name.rpartition(".")[2] == "score"
                and type(value := signals.variables[name]) in (int, float)
            ):
                found = Score(int(value), "") if abs(float(value)) < 1e18 else None
        self.score = found or before
        self.scored = found.value - before.value if found and before else 0

    def _take_note(self) -> None:
        if self.reply and not self.refused and not self.reply.options:
            self.latest = self.reply.template
        for line in self.fresh:
            if line.template not in self.heard:
                self.heard.add(line.template)
                if not (line.readings or line.options or (line.refuses and not self.status.moved)):
                    self.news.append(line.template)
                    self._progress += 1
                for secret in line.secrets[:3] if len(line.secrets) <= 3 else ():
                    if secret not in self.secrets and secret not in self.typed.lower():
                        self.secrets = [*self.secrets[1 - _MOST_SECRETS :], secret]

    def _find_player(self) -> Point | None:
        view, habits = self.view, self._world.habits
        spots = grid.find(view.board, self._world.replies[_AVATAR] or grid.USUAL_AVATAR)
        if view.transcript or view.seen.reads_lines:
            return spots[0] if len(spots) == 1 and not (view.paging or self.room) else None
        x, y = cursor = view.seen.cursor
        if spots and view.seen.cursor_visible:
            on_player = (
                y < len(view.lines)
                and view.lines[y].picture[x : x + 1] == view.lines[spots[0][1]].picture[spots[0][0]]
            )
            if habits["cursor looks"] < 10 * _STEPS_TO_KNOW_THE_CURSOR:
                habits.add("cursor looks")
                habits.add("cursor on player", on_player)
            if on_player:
                return cursor
            if habits["cursor on player"] > _STEPS_TO_KNOW_THE_CURSOR:
                return None  # It usually rests on the player, so the game is asking something else.
        return spots[0] if len(spots) == 1 and not view.paging and not view.prompt else None

    def locate(self) -> None:
        view = self.view
        if self.player:
            where = f"map {self.depth}"
        elif view.transcript or (view.prompt and self.room):
            labels = sorted(template_of(offer.label) for offer in self.options)
            where = f"{self.room} {view.question_id} {labels}"
        elif view.has_map and not view.menu:
            where = f"{view.question_id} {view.paging} {[line.template for line in view.prose[:1] + view.prose[-2:]]}"
        else:
            where = "\n".join([line.template for line in view.prose])
        self.place = self.site = f"{stable_id(where):x}"
        if not (self.player or view.transcript or (view.prompt and self.room)):
            controls = [template_of(control.name) for control in view.seen.controls]
            offered = (
                view.menu.items if view.menu else [key for line in view.prose for key, _ in line.key_hints]
            )
            self.site = f"{stable_id(f'{view.question_id} {offered} {controls}'):x}"
        self.state = (
            stable_id(f"{self.place} {self.counters}")
            if view.transcript and (self.no_effect or self.room)
            else view.state
        )

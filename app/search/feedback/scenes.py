"""Novelty in a graphical game: its scenes, where the player has stood, and how much it has gathered."""

from playtroupe.search import tuning
from playtroupe.search.feedback.feedback import Feedback, Step
from playtroupe.search.memory.archive import FrontierKind
from playtroupe.search.memory.atlas import KNOWN_SCENES, REACHED_SCENES
from playtroupe.search.memory.world import square_name

_MOST_VIEWS, _LINES_OF_A_LABEL = 300, 4


class Scenes(Feedback):
    name = "scenes"

    def register(self, step: Step) -> float:
        here, world = self._bot.here, self._bot.world
        if not (scene := here.view.seen.scene):
            return 0
        if len(world.scenes[KNOWN_SCENES]) < len(scene.known):
            for name in scene.known:
                world.scenes.add(KNOWN_SCENES, name)
        view = f"{here.site} {scene.name}"
        has_room = len(world.archive.of(FrontierKind.VIEW)) < _MOST_VIEWS
        if not here.view.seen.over and (has_room or world.archive.get(FrontierKind.VIEW, view)):
            world.archive.offer(FrontierKind.VIEW, view, step.trace)
            if not world.seen.add(f"view {view}"):
                lines = [" ".join(line.text.split()) for line in here.view.prose[:_LINES_OF_A_LABEL]]
                world.replies.put(f"view {view}", " · ".join(lines))
                world.replies.put(
                    f"offers {view}", " ".join(each.name for each in here.view.seen.controls if each.box)
                )
        return tuning.NEW_SCENE * sum(world.scenes.add(REACHED_SCENES, name) for name in scene.entered)


class Positions(Feedback):
    name = "positions"

    def register(self, step: Step) -> float:
        where, world = self._bot.here.whereabouts, self._bot.world
        if where.died:
            world.positions.add(f"died {square_name(*where.square_before)}")
        if not where.square:
            return 0
        name = square_name(where.scene.name, where.square)
        gain = 0 if world.positions.add(name) else tuning.NEW_SQUARE
        for thing in where.just_gathered:
            if not world.seen.add(
                f"gathered {square_name(where.scene.name, where.square_of(thing.position))}"
            ):
                self._bot.gathers = True
        if step.can_go_on and not where.died:
            world.archive.offer(FrontierKind.POSITION, name, step.trace)
            if where.gathered:
                most = world.archive.offer(FrontierKind.HAUL, where.scene.name, step.trace, where.gathered)
                gain += tuning.MOST_GATHERED * most
        return gain

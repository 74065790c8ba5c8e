"""The places that the bots know, as a map for a report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.results.explored import Explored, Trail, View
from playtroupe.model.results.findings import Place
from playtroupe.search.memory.archive import FrontierKind
from playtroupe.search.memory.world import World

KNOWN_SCENES, REACHED_SCENES = "known", "reached"
_MOST_PLACES, _LONGEST_LABEL = 40, 80
_MOST_VIEWS, _MOST_TRAILS, _MOST_SPOTS, _LEAST_SPOTS = 12, 6, 4000, 4
_LIKENESS_OF_ONE_PLACE = 0.4


def atlas(world: World) -> tuple[Place, ...]:
    """Grown from the start by the most visited neighbour, so that what is shown hangs together."""
    cells = {cell.name: cell for cell in world.archive.of(FrontierKind.PLACE)}
    chosen: list[str] = []
    labels: set[str] = set()
    edge = {min(cells, key=lambda name: cells[name].length)} if cells else set()
    while edge and len(chosen) < _MOST_PLACES:
        edge.remove(best := max(sorted(edge), key=lambda name: world.seen[name]))
        # The same question, asked in every room, would crowd the rooms out.
        if (label := world.replies[f"first line {best}"] or best) not in labels:
            labels.add(label)
            chosen.append(best)
            edge |= (set(world.words[f"leads {best}"]) & cells.keys()) - set(chosen)
    return tuple(
        Place(
            name,
            world.replies[f"first line {name}"][:_LONGEST_LABEL],
            cells[name].length,
            world.seen[name],
            tuple(other for other in world.words[f"leads {name}"] if other in chosen),
        )
        for name in chosen
    )


def caption(scene: str, text: str) -> str:
    """Games often draw a line twice, as for a shadow."""
    parts = dict.fromkeys((scene.rpartition("/")[2], *text.split(" · ")))
    whole = " · ".join(filter(None, parts))
    if len(whole) <= _LONGEST_LABEL:
        return whole or "no text"
    return whole[: _LONGEST_LABEL - 1].rsplit(" ", 1)[0].removesuffix(" ·") + "…"


def _views(world: World, setup: Setup) -> list[View]:
    """The most visited first. One whose words are much like those of an earlier one is the same place."""
    cells = [cell for cell in world.archive.of(FrontierKind.VIEW) if not cell.trace.stale]
    chosen: list[tuple[str, set[str], View]] = []
    for cell in sorted(cells, key=lambda cell: -world.seen[f"view {cell.name}"]):
        scene, text = cell.name.partition(" ")[2], world.replies[f"view {cell.name}"]
        words = set(re.findall(r"[^\W\d]{2,}", f"{text} {world.replies[f'offers {cell.name}']}"))
        if not any(
            scene == other and len(words & theirs) >= _LIKENESS_OF_ONE_PLACE * len(words | theirs)
            for other, theirs, _ in chosen
        ):
            replay = Replay(replace(setup, seed=cell.trace.seed), tuple(cell.trace.actions[: cell.length]))
            chosen.append((scene, words, View(caption(scene, text), world.seen[f"view {cell.name}"], replay)))
    return sorted((view for *_, view in chosen[:_MOST_VIEWS]), key=lambda view: len(view.replay.actions))


def _trails(world: World) -> Iterator[Trail]:
    spots = defaultdict[tuple[str, bool], Counter[tuple[int, int]]](Counter)
    for name, count in world.positions.items():
        square, _, scene = name.removeprefix("died ").partition(" ")
        across, *_, down = map(int, square.split(","))
        spots[scene, name.startswith("died ")][across, down] += count
    for scene in sorted({scene for scene, _ in spots}, key=lambda scene: (-len(spots[scene, False]), scene)):
        visits, deaths = (
            tuple((*spot, count) for spot, count in spots[scene, died].most_common(_MOST_SPOTS))
            for died in (False, True)
        )
        yield from [Trail(scene, visits, deaths)] * (len(visits) >= _LEAST_SPOTS)


def explored(world: World, setup: Setup) -> Explored | None:
    known, reached = (world.scenes[each] for each in (KNOWN_SCENES, REACHED_SCENES))
    if not (views := _views(world, setup)):
        return None
    return Explored(
        tuple(views),
        tuple(_trails(world))[:_MOST_TRAILS],
        tuple(sorted(set(known).intersection(reached))),
        tuple(sorted(set(known).difference(reached))),
    )

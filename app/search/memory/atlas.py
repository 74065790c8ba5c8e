"""The places that the bots know, as a map for a report."""

from playtroupe.model.results.findings import Place
from playtroupe.search.memory.archive import FrontierKind
from playtroupe.search.memory.world import World

_MOST_PLACES, _LONGEST_LABEL = 40, 80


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

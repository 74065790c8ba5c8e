"""How near each place is to something seldom seen, so that bots can head there without a replay."""

from playtroupe.search import tuning
from playtroupe.search.memory.tables import Tally

_MOST_PLACES = 50_000


class Prospects:
    """Each worker works these out for itself, from the routes that it walks."""

    def __init__(self, seen: Tally) -> None:
        self._seen = seen
        self._values: dict[str, float] = {}

    def _value(self, place: str) -> float:
        return max(self._values.get(place, 0), float((1 + self._seen[place]) ** -0.5))

    def learn(self, walked: list[str]) -> None:
        """Passes worth backwards along a walk. What a walk does not confirm fades."""
        values = self._values
        if len(values) > _MOST_PLACES:
            values.clear()
        for place in dict.fromkeys(walked):
            values[place] = values.get(place, 0) * tuning.PROSPECT_FADING
        for before, after in zip(walked[-2::-1], walked[::-1], strict=False):
            if before != after:
                values[before] = max(values[before], tuning.PROSPECT_PER_STEP * self._value(after))

    def pull(self, place: str, destination: str) -> float:
        """Above 1 for a step towards the rare, below 1 for a step away."""
        return (
            tuning.PULL_OF_STAYING
            if place == destination
            else min(
                tuning.MOST_PULL,
                max(
                    tuning.LEAST_PULL,
                    (self._value(destination) / self._value(place)) ** tuning.PULL_SHARPNESS,
                ),
            )
        )

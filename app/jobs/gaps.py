"""What a job did not check, in words: not checked is never passed."""

from collections.abc import Iterator

from playtroupe.model.config import Config
from playtroupe.model.text import counted
from playtroupe.oracles.adapters import adapter_of
from playtroupe.proving.prover import Prover


def unchecked_invariants(config: Config, checked: set[str]) -> Iterator[str]:
    for rule in (*config.invariants, *adapter_of(config).invariants):
        if rule.title not in checked:
            yield f"Invariant {rule.title!r}: no step showed all that it names."


def unproven_goals(config: Config, prover: Prover, seen: set[str]) -> Iterator[str]:
    for name in (name for name in config.goals if name not in prover.log.routes):
        if name in prover.routes.failed:
            yield f"Goal {name!r} was seen, but its route did not replay."
        elif name in seen:
            yield f"Goal {name!r} was seen, but no time was left to replay its route. Raise --proof-seconds."
        else:
            yield f"Goal {name!r} was never reached."


def unjudged_steps(prover: Prover, unsettled_hangs: int) -> Iterator[str]:
    if unsettled_hangs:
        yield f"{counted(unsettled_hangs, 'slow step')}: no time was left to tell thinking from a hang."
    if prover.long_thoughts:
        yield (
            f"{counted(prover.long_thoughts, 'move')}: the game was still busy after timeouts.hang, but it has "
            "thought long over such moves and then answered. Raise the timeout to wait it out."
        )

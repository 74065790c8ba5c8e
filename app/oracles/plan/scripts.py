"""Follows a plan's script. The bots play what it asks for, and a replay checks that this is what was played."""

from collections.abc import Callable, Generator
from contextlib import suppress
from typing import NamedTuple

from playtroupe.model.actions import Action, Key, Relaunch, Text, Use, action_from_data
from playtroupe.model.controls import find_control
from playtroupe.model.errors import InputError
from playtroupe.model.keys import key_name
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.plan.failures import symptoms_of
from playtroupe.oracles.plan.process import Moment, Reply
from playtroupe.oracles.reading import Reading
from playtroupe.perception.choices import choices
from playtroupe.perception.view import View
from playtroupe.plan import Stuck

_LONGEST_SCRIPT = 4000


class Ending(NamedTuple):
    reply: Reply
    """The script's last. It still `wants` something if it was cut short."""
    symptoms: list[Symptom]


def _meant(text: str, seen: Observation) -> Action:
    """What a player would take the word for."""
    if control := find_control(seen.controls, text):
        return Use(control.name)
    if seen.reads_lines:
        return Text(text)
    with suppress(ValueError):
        return Key(key_name(text))
    if seen.controls:
        raise Stuck(f"there is no control {text!r}")
    return Text(text)


def inputs_for(wanted: tuple[str, object], now: Reading, asking: View) -> tuple[Action, ...]:
    how, what = wanted
    if how == "choose":
        inputs = choices(asking).get(str(what), ())
    else:
        inputs = (_meant(what, now.seen) if isinstance(what, str) else action_from_data(what),)
    if now.seen.over and not (now.seen.exit and inputs == (Relaunch(),)):
        raise Stuck("the game has ended")
    if not inputs or any(
        isinstance(each, Use) and not find_control(now.seen.controls, each.control) for each in inputs
    ):
        raise Stuck(f"{what} is not on offer")
    return inputs


def follow(
    name: str, first: Moment, latest: Callable[[], Moment | None], seed: int = 0
) -> Generator[Action, None, Ending]:
    """Each action has been played before the next is asked for. It has to be closed if it is not run to its end."""
    before = now = first
    process, refusals = now.process, 0
    reply = process.ask("script", name, now.node.number, list(choices(now.view)), seed)
    try:
        while reply.wants and now.number - first.number + refusals < _LONGEST_SCRIPT:
            try:
                inputs = inputs_for(reply.wants, now.reading, now.view)
            except (Stuck, ValueError) as error:
                reply = process.ask("invalid" if isinstance(error, ValueError) else "stuck", str(error))
                refusals += 1
                continue
            for action in inputs:
                yield action
                if (after := latest()) is None or after.number != now.number + 1:
                    return Ending(reply, [])  # The game has failed, or an oracle has had it try something.
                before, now = now, after
            reply = process.ask("played", now.node.number, list(choices(now.view)))
    finally:
        with suppress(InputError):
            while reply.wants and process.ask("abandon").wants:
                pass
    span = now.number - first.number, 0 if process.plan.parts[name].anywhere else now.number
    return Ending(reply, symptoms_of(reply, now, before, span))


def retrace(name: str, moments: tuple[Moment, ...]) -> Ending | None:
    """How the script ends, if these are the very steps that it asks for after the first."""
    index = 0
    script = follow(name, moments[0], lambda: moments[index] if index < len(moments) else None)
    try:
        while True:
            action, index = next(script), index + 1
            if index < len(moments) and action != moments[index].reading.action:
                return None
    except StopIteration as end:
        ending: Ending = end.value
        return ending if index >= len(moments) - 1 else None
    finally:
        script.close()

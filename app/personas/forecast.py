"""The token arithmetic behind an estimate. docs/reference/personas.md works an example."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from playtroupe.model.results.money import Ceiling, EstimateLine, Usage
from playtroupe.model.results.opinions import Ending
from playtroupe.model.size import Size
from playtroupe.model.text import counted
from playtroupe.personas import summary, supervisor
from playtroupe.personas.digest import LEAST_BYTES, MOST_BYTES
from playtroupe.personas.packs import Persona
from playtroupe.personas.playing import context_tokens, most_turns
from playtroupe.personas.prices import Price
from playtroupe.personas.prompts import Briefing
from playtroupe.personas.provider import Conversation

BYTES_PER_TOKEN = 3.5
_TURN_TOKENS, _RECAP_TOKENS = 20, 300
_REPLY_TOKENS, _TOKENS_PER_ACTION = 70, 12
_NOTES_PER_ACT = 0.25
_SUMMARY_TOKENS, _SUMMARY_TOKENS_PER_PERSONA, _REMARK_BYTES = 350, 100, 1200
_SUPERVISOR_TOKENS = 250


class ScreenSizes(NamedTuple):
    """The mean bytes that a persona is shown for one action."""

    passing: float
    last: float
    """For the last action of a turn."""
    logged: float
    """In the log that the summary is written from."""
    picture_tokens: int = 0
    """For the screenshot that ends a turn."""

    @classmethod
    def guessed(cls, size: Size) -> "ScreenSizes":
        return cls(100, size.cols * size.rows / 2, 70)


class PastRun(NamedTuple):
    persona: str
    ending: str
    actions: int
    usage: Usage


def _mean(usages: Sequence[Usage]) -> Usage:
    return reduce(Usage.plus, usages).times(1 / len(usages))


def _from_past(name: str, actions: int, past: Sequence[PastRun]) -> tuple[Usage, str] | None:
    """A persona that left of its own accord will likely do so again, however many actions it is given."""
    if own := [run for run in past if run.persona == name]:
        left = (Ending.FINISHED, Ending.GAVE_UP)
        scales = [min(actions / run.actions, 1 if run.ending in left else math.inf) for run in own]
        usage = _mean([run.usage.times(scale) for run, scale in zip(own, scales, strict=True)])
        return usage, f"{counted(len(own), 'earlier run')} of it on this game"
    if past:
        usage = _mean([run.usage.times(actions / run.actions) for run in past])
        return usage, f"{counted(len(past), 'run')} of other personas on this game"
    return None


def _from_sizes(
    conversation: Conversation, persona: Persona, actions: int, sizes: ScreenSizes, context: int
) -> Usage:
    """Each turn writes what is new to the cache, and reads the rest from it."""
    per_act = (1 + persona.actions_per_turn) / 2
    turns = math.ceil(actions / per_act * (1 + _NOTES_PER_ACT)) + 1
    words = (sizes.last + (per_act - 1) * sizes.passing) / BYTES_PER_TOKEN
    shown = (words + sizes.picture_tokens) / (1 + _NOTES_PER_ACT)
    reply = _REPLY_TOKENS + _TOKENS_PER_ACTION * per_act / (1 + _NOTES_PER_ACT)
    preamble = conversation.preamble_bytes() / BYTES_PER_TOKEN
    usage, cached, fresh = Usage(), 0.0, preamble + sizes.last / BYTES_PER_TOKEN + sizes.picture_tokens
    for _ in range(turns):
        usage = usage.plus(Usage(output=reply, cache_write=fresh, cache_read=cached))
        cached, fresh = cached + fresh, reply + shown + _TURN_TOKENS
        if cached + reply + sizes.last > context:
            cached, fresh = 0, preamble + _RECAP_TOKENS + shown + sizes.last / BYTES_PER_TOKEN
    return usage


def _line(name: str, model: str, price: Price, usage: Usage, ceiling: Ceiling, basis: str) -> EstimateLine:
    most = price.cap(ceiling)
    return EstimateLine(
        name,
        model,
        round(min(most, price.of_total(usage)), 6),
        most,
        basis,
        Usage(*map(round, usage)),
        ceiling,
    )


def persona_line(
    name: str,
    persona: Persona,
    conversation: Conversation,
    model: str,
    price: Price,
    actions: int,
    size: Size,
    sizes: ScreenSizes | None,
    past: Sequence[PastRun],
) -> EstimateLine:
    context = context_tokens(conversation, size)
    if sizes and not price.pictures:
        sizes = sizes._replace(picture_tokens=0)
    usage, basis = _from_past(name, actions, past) or (
        _from_sizes(conversation, persona, actions, sizes or ScreenSizes.guessed(size), context),
        f"{counted(actions, 'action')}, at {'this game' if sizes else 'a typical game'}'s screen sizes"
        + ", with screenshots" * bool(sizes and sizes.picture_tokens),
    )
    # Every turn is taken, nothing is found in the cache, and every reply is as long as it may be.
    mean_prompt = (conversation.preamble_bytes() / BYTES_PER_TOKEN + context) / 2
    most = Ceiling(most_turns(actions), mean_prompt, conversation.reply_tokens)
    return _line(name, model, price, usage, most, basis)


def summary_line(
    briefing: Briefing,
    model: str,
    price: Price,
    personas: int,
    logged_bytes: float,
    past: Sequence[Usage],
) -> EstimateLine:
    """`past` holds the earlier summaries of as many personas."""
    conversation = summary.summary_conversation(briefing)
    digest = min(MOST_BYTES, _REMARK_BYTES + logged_bytes)
    usage = Usage(
        (conversation.preamble_bytes() + personas * digest) / BYTES_PER_TOKEN,
        _SUMMARY_TOKENS + _SUMMARY_TOKENS_PER_PERSONA * personas,
    )
    most = Ceiling(1, conversation.most_prompt_tokens() + personas * LEAST_BYTES, conversation.reply_tokens)
    basis = "earlier summaries of this game" if past else f"one request on {counted(personas, 'run')}"
    return _line("summary", model, price, _mean(past) if past else usage, most, basis)


def supervisor_line(briefing: Briefing, model: str, price: Price, size: Size) -> EstimateLine:
    conversation = supervisor.supervisor_conversation(briefing)
    shown = supervisor.STORY_BYTES + size.cols * size.rows
    usage = Usage((conversation.preamble_bytes() + shown / 2) / BYTES_PER_TOKEN, _SUPERVISOR_TOKENS)
    count = supervisor.CONSULTATIONS
    most = Ceiling(count, conversation.most_prompt_tokens() + 1.2 * shown, conversation.reply_tokens)
    return _line("supervisor", model, price, usage.times(count), most, f"up to {count} consultations")

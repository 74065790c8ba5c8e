"""The job's summary. A model writes the words; its evidence is checked, and its verdicts need it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Annotated, Literal

from pydantic import Field

from playtroupe.model.errors import ModelError
from playtroupe.model.formats.brief import FIELDS, Brief
from playtroupe.model.results.opinions import (
    ALWAYS_FOR_HUMANS,
    Claim,
    Criterion,
    Evidence,
    Impression,
    PersonaRun,
    Summary,
    Theme,
    Verdict,
)
from playtroupe.personas import background
from playtroupe.personas.counsel import Counsel
from playtroupe.personas.digest import LEAST_BYTES, MOST_BYTES, digest
from playtroupe.personas.prompts import UNTRUSTED, Briefing
from playtroupe.personas.provider import Conversation, Said, size_of
from playtroupe.personas.quotes import FalseQuote, step_showing
from playtroupe.personas.tools import Arguments, Listed, Mistake, Required, Words, call_in

REPLY_TOKENS = 3000
# In bytes, which leaves it well within any context window.
_MOST_IN_ALL = 300_000
_ATTEMPTS, _MOST_EVIDENCE, _LEAST_ROOM = 2, 8, 1000
_TASK = f"""\
AI personas have played a game. Write the summary for its designer, in one call to write_summary. Answer the \
brief's question plainly, from what happened and nothing else, and say so if the play does not settle it. List the \
steps that the answer rests on. Judge \
each success criterion: met and not met each need a persona, a step and an exact quote from that step. Merge \
impressions that say the same thing. The personas are models, not people: name what only human players can settle.

{UNTRUSTED}"""


class _Judged(Arguments):
    criterion: int
    verdict: Literal["met", "not met", "not tested"]
    persona: Words = ""
    step: int = -1
    quote: Words = ""
    remark: Words = ""


class _Merged(Arguments):
    text: Required
    impressions: list[int] = Field(description="The numbers of the impressions that it merges")


class _Step(Arguments):
    persona: Words
    step: int
    shows: Required = Field(description="A few words")


class WriteSummary(Arguments):
    """Hand in the summary."""

    tool = "write_summary"
    answer: Required = Field(description="Two to five sentences")
    evidence: Annotated[list[_Step], Listed] = Field(default=[])
    criteria: Annotated[list[_Judged], Listed] = Field(default=[])
    themes: Annotated[list[_Merged], Listed] = Field(default=[])
    needs_humans: Annotated[list[Words], Listed] = Field(default=[])


def summary_conversation(briefing: Briefing) -> Conversation:
    told = briefing.told(field.name for field in FIELDS if field.name not in ("controls", "how_to_start"))
    return Conversation((f"{_TASK}\n\n{told}",), (WriteSummary.as_tool(),), REPLY_TOKENS, cached=False)


def _noted(text: str, runs: Sequence[PersonaRun]) -> Criterion:
    """One player who fails a criterion matters more to a designer than another who meets it."""
    noted = [criterion for run in runs for criterion in run.criteria if criterion.text == text]
    return min(noted, key=lambda criterion: criterion.verdict is Verdict.MET, default=Criterion(text))


def without_a_model(brief: Brief, runs: Sequence[PersonaRun], why: str) -> Summary:
    criteria = tuple(_noted(text, runs) for text in brief.success_criteria)
    return Summary(brief.question, f"No answer was written: {why}", criteria)


def _checked(judged: _Judged, noted: Criterion, runs: Sequence[PersonaRun]) -> Criterion:
    if judged.verdict == "not tested":
        return Criterion(noted.text, remark=judged.remark)
    moments = next((run.moments for run in runs if run.persona == judged.persona), ())
    try:
        step = step_showing(judged.quote, moments, judged.step)
    except FalseQuote as why:
        unproven = Criterion(noted.text, remark=f"The model said {judged.verdict}, but {why}.")
        return unproven if noted.verdict is Verdict.NOT_TESTED else noted
    return Criterion(noted.text, Verdict(judged.verdict), judged.persona, step, judged.quote, judged.remark)


def _theme(merged: _Merged, impressions: Sequence[Impression]) -> Theme:
    sources = (
        impressions[number - 1].persona for number in merged.impressions if 1 <= number <= len(impressions)
    )
    return Theme(merged.text, tuple(dict.fromkeys(sources)))


def _written(
    conversation: Conversation, play: Callable[[int], str], room: int, counsel: Counsel
) -> WriteSummary:
    """`play` gives the personas' play in so many bytes each."""
    conversation.turns.append(Said(play(room)))
    for _ in range(_ATTEMPTS):
        try:
            reply = counsel.ask(conversation)
            if reply.stop == "too long" and room > LEAST_BYTES:  # A local model may have a small context.
                return _written(replace(conversation, turns=[]), play, LEAST_BYTES, counsel)
            return call_in(reply, (WriteSummary,))
        except Mistake as mistake:
            conversation.turns.append(said := Said("", str(mistake), is_error=True))
    raise ModelError(
        f"{counsel.model} gave no usable summary. {said.instructions}", "Try another --summary-model."
    )


def _evidence(cited: Sequence[_Step], runs: Sequence[PersonaRun]) -> tuple[Evidence, ...]:
    steps = {run.persona: range(len(run.moments)) for run in runs}
    real = (each for each in cited if each.step in steps.get(each.persona, ()))
    return tuple(Evidence(each.persona, each.step, each.shows) for each in real)[:_MOST_EVIDENCE]


def write_summary(
    briefing: Briefing,
    runs: Sequence[PersonaRun],
    claims: Sequence[Claim],
    counsel: Counsel,
    known: background.Background,
) -> Summary:
    def play(room: int) -> str:
        firsts = accumulate((len(run.impressions) for run in runs), initial=1)
        more = known.text(briefing.brief.question, min(background.MOST_BYTES, room * len(runs) // 3))
        room -= size_of(more) // len(runs)
        plays = (
            digest(run, first, claims, briefing.brief, room) for run, first in zip(runs, firsts, strict=False)
        )
        return "\n".join(filter(None, (*plays, more)))

    conversation, impressions = (
        summary_conversation(briefing),
        [each for run in runs for each in run.impressions],
    )
    room = counsel.affordable_tokens(conversation, min(_MOST_IN_ALL, len(runs) * MOST_BYTES)) // len(runs)
    written, plain = (
        _written(conversation, play, max(_LEAST_ROOM, room), counsel),
        without_a_model(briefing.brief, runs, ""),
    )
    judged = {each.criterion: each for each in written.criteria}
    themes = (theme for merged in written.themes if (theme := _theme(merged, impressions)).personas)
    return replace(
        plain,
        answer=written.answer,
        criteria=tuple(
            _checked(judged[number], noted, runs) if number in judged else noted
            for number, noted in enumerate(plain.criteria, start=1)
        ),
        themes=tuple(sorted(themes, key=lambda theme: -len(theme.personas))),
        needs_humans=(*filter(None, written.needs_humans), ALWAYS_FOR_HUMANS),
        model=counsel.model,
        evidence=_evidence(written.evidence, runs),
    )

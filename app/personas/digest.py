"""A persona's play as the summary reads it: all of it if there is room, and otherwise what bears on the brief."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from playtroupe.model.formats.brief import Brief
from playtroupe.model.results.opinions import Claim, ClaimStatus, Moment, PersonaRun
from playtroupe.perception.language import STOP_WORDS
from playtroupe.perception.news import new_words
from playtroupe.personas.provider import size_of
from playtroupe.personas.senses import untrusted

LEAST_BYTES, MOST_BYTES = 9000, 90_000
"""For each persona. The price allows for the first, and the rest is paid from what the players have left."""
_LONGEST_REMARK, _LONGEST_STEP_WHEN_SHORT, _FRAME_BYTES = 600, 1500, 200
_MARKED, _NEAR_A_MARK, _FIRST_TIME = 100, 10, 1


def _entries(moments: Sequence[Moment]) -> list[str]:
    entries, first_at = [], dict[str, int]()
    for step, moment in enumerate(moments):
        before = moments[step - 1] if step else None
        news = " / ".join(
            moment.news.split("\n")
            if moment.news
            else new_words(before.screen if before else "", moment.screen)
        )
        if (first := first_at.setdefault(news, step)) != step and len(news) > _FRAME_BYTES:
            news = f"as at step {first}"
        thought = f" (thinking: {moment.commentary})" * bool(
            moment.commentary and not (before and before.commentary == moment.commentary)
        )
        entries.append(" ".join(f"Step {step}, {moment.action or 'start'}{thought}: {news}".split()))
    return entries


def stems_of(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W\d]{3,}", text.lower()) if word not in STOP_WORDS}


def _by_relevance(entries: Sequence[str], marked: set[int], brief: Brief) -> list[int]:
    """First what was remarked on, then what shares the rarest words with the brief."""
    asked = (
        brief.question,
        brief.feature,
        brief.choice,
        brief.difference,
        *brief.success_criteria,
        *brief.goals,
    )
    wanted, stems = stems_of(" ".join(asked)), [*map(stems_of, entries)]
    steps_with = Counter(stem for each in stems for stem in each)

    def worth(step: int) -> float:
        shared = sum(math.log(1 + len(entries) / steps_with[stem]) for stem in stems[step] & wanted)
        is_new = any(steps_with[stem] == 1 for stem in stems[step])
        return (
            _MARKED * (step in marked)
            + _NEAR_A_MARK * bool({step - 1, step + 1} & marked)
            + shared
            + _FIRST_TIME * is_new
        )

    return sorted(range(len(entries)), key=lambda step: -worth(step))


def fitting(texts: Sequence[str], order: Sequence[int], room: int) -> list[str]:
    kept = []
    for index in order:
        if (size := size_of(texts[index]) + 2) <= room:
            kept.append(index)
            room -= size
    return [texts[index] for index in sorted(kept)]


def digest(run: PersonaRun, first_impression: int, claims: Sequence[Claim], brief: Brief, room: int) -> str:
    own = [
        each for each in claims if each.personas[0] == run.persona and each.status is not ClaimStatus.DROPPED
    ]
    remarks = [
        f"Ended ({run.ending}) after {run.actions} actions: {run.reason}",
        *(f"Asked {question[:120]!r}: {answer}" for question, answer in run.answers),
        *(
            f"Criterion {each.verdict} at step {each.step}, {each.quote!r}: {each.text}"
            for each in run.criteria
        ),
        *(f"Claim at step {each.step}, {each.quote!r}: {each.title}" for each in own),
        *(
            f"Impression {number}, step {each.step}, {each.kind}: {each.text}"
            for number, each in enumerate(run.impressions, first_impression)
        ),
    ]
    room -= _FRAME_BYTES
    remarks = [" ".join(each.split())[:_LONGEST_REMARK] for each in remarks]
    remarks = fitting(remarks, range(len(remarks)), room // 2)
    room -= sum(size_of(each) + 2 for each in remarks)
    steps = _entries(run.moments)
    if sum(size_of(each) + 2 for each in steps) > room:
        marked = {0, len(steps) - 1, *(each.step for each in own), *(each.step for each in run.impressions)}
        order = _by_relevance(steps, marked | {each.step or 0 for each in run.criteria}, brief)
        chosen = fitting([each[:_LONGEST_STEP_WHEN_SHORT] for each in steps], order, room)
        steps = [
            f"Only {len(chosen)} of its {len(steps)} steps fit here: those nearest to the brief.",
            *chosen,
        ]
    return untrusted(f"play of {run.persona}", "\n".join((*steps, *remarks)))

"""From "that looks wrong" to a finding: the one path for people, agents and confirmed claims."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from playtroupe.evidence.replaying import Trial
from playtroupe.evidence.verify import verify
from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.reports import Conditions, pattern_of, reported_symptom
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import harmless
from playtroupe.oracles.masking import as_title
from playtroupe.perception.lines import read_line
from playtroupe.proving import proof
from playtroupe.store.store import Store, short_id
from playtroupe.workers import worker
from playtroupe.workers.pool import Pool

_SHRINK_SECONDS = 30
Progress = Callable[[Replay], None]


def required(text: str, what: str) -> str:
    if not text.strip():
        raise InputError(f"The {what} is empty.", "Fill it in.")
    return harmless(text.strip())


def sighting(
    replay: Replay, title: str, quote: str, conditions: Conditions, expected: str = "", observed: str = ""
) -> Replay:
    """The replay's last step shows the quote."""
    title, quote = as_title(required(title, "title")), required(quote, "text to look for")
    sides = (as_title(expected), as_title(observed or quote)) if expected.strip() else ()
    return replace(replay.unmarked(), expects=reported_symptom(title, quote, conditions, *sides))


def proven(replay: Replay, pool: Pool, on_progress: Progress) -> tuple[Replay, bool]:
    """Verified, and shrunk if that holds too. Also says whether shrinking ran to its end."""
    verdict = verify(replay, pool.game.config, pool.replay_all)
    if verdict.status is not Status.VERIFIED:
        symptom = replay.expects
        conditions = (
            str(Conditions.of(symptom))
            if isinstance(symptom, Symptom) and symptom.kind is Kind.REPORTED
            else ""
        )
        raise InputError(
            f"It showed {f'({conditions}) ' * bool(conditions)}in {verdict.reproduced} of {verdict.attempts} "
            "replays, so it was not saved.",
            f"Check the text{' and the conditions' * bool(conditions)}, or play it again.",
        )
    smaller = proof.shrunk(verdict.replay, pool, _SHRINK_SECONDS, on_progress)
    again = verify(smaller.replay, pool.game.config, pool.replay_all)
    return (again.replay, smaller.finished) if again.status is Status.VERIFIED else (verdict.replay, False)


def _latest_new_line(news: Sequence[str], quote: str) -> str:
    """The wordiest line of the last step that brought any."""
    first_at: dict[str, int] = {}
    for step, text in enumerate(news):
        for row in text.split("\n"):
            if read_line(row).prose and not pattern_of(quote).search(row):
                first_at.setdefault(row.strip(), step)
    return max(first_at, key=lambda line: (first_at[line], len(line)), default="")


def _at_its_own_step(replay: Replay, symptom: Symptom, pool: Pool) -> Replay:
    """A quote that another input has shown earlier, and rightly, gets a condition that tells the two apart."""

    def is_early(candidate: Replay) -> bool:
        outcome = pool.replay(Trial(candidate))
        return outcome.reproduced and outcome.actions[-1:] != replay.actions[-1:]

    if not (symptom.kind is Kind.REPORTED and is_early(replay)):
        return replay
    line = _latest_new_line([news for _, news in pool.call(worker.said, replay)], symptom.identity)
    conditions = Conditions.of(symptom)
    conditions = conditions._replace(since=(line,))
    narrower = sighting(
        replay, symptom.title, symptom.identity, conditions, symptom.expected, symptom.observed
    )
    if is_early(narrower):
        raise InputError(
            "The game also shows that text earlier in this play.",
            "Quote something that only this step shows, or say what must have been seen before it.",
        )
    return narrower


def _is_restated(earlier: Finding, later: Finding) -> bool:
    """The same words at the same step, or the same report with other conditions."""
    one, other = sorted((earlier.symptom.identity, later.symptom.identity), key=len)
    same_way = earlier.replay.actions == later.replay.actions and bool(pattern_of(one).search(other))
    same_report = one == other and earlier.symptom.title == later.symptom.title
    return earlier.symptom.kind is later.symptom.kind is Kind.REPORTED and (same_way or same_report)


def save_finding(
    game: Game, seen: Replay, by: str, on_progress: Progress, should_stop: Callable[[], bool]
) -> Finding:
    """`seen` expects a symptom: an oracle's, or one from `sighting`. It goes into the latest job's report."""
    said = seen.expects
    assert isinstance(said, Symptom)
    hide = game.config.secrets.hidden
    said = replace(said, title=hide(said.title), expected=hide(said.expected))
    with Pool(game, should_stop) as pool:
        seen = _at_its_own_step(replace(seen, expects=said), said, pool)
        symptom = seen.expects
        assert isinstance(symptom, Symptom)
        finding_id = short_id(game, symptom.signature)
        with closing(Store(game.project)) as store:
            known = next((found for found, _ in store.find(finding_id) if found.always_replays), None)
        if known and pool.replay(Trial(known.replay)).reproduced:
            return known
        replay, minimal = proven(seen, pool, on_progress)
        finding = Finding(
            finding_id,
            game.name,
            symptom,
            replay,
            "",
            minimal=minimal,
            original_actions=len(seen.actions),
            reported_by=by,
        )
        finding = proof.verified(finding, pool)
        if finding.status is Status.VERIFIED:
            pool.code = pool.call(worker.code, replay.setup)
            finding = proof.explained(proof.controlled(finding, pool), pool)
    with closing(Store(game.project)) as store:
        twins = [
            each for each in store.findings_of(game) if each.id != finding.id and _is_restated(each, finding)
        ]
        if twins:  # The first keeps its id, and with it its marks and its kept file.
            store.merge_finding(finding.id, twins[0].id)
            names = dict.fromkeys(", ".join((twins[0].reported_by, by)).split(", "))
            finding = replace(finding, id=twins[0].id, reported_by=", ".join(filter(None, names)))
        return store.save_finding(finding, game, store.latest_job(game))


def save_broken_rule(
    game: Game, play: Replay, rule: str, by: str, should_stop: Callable[[], bool]
) -> Finding:
    """The rule is the test plan's, and may have been written after the play."""
    with Pool(game, should_stop) as pool:
        seen = pool.call(worker.first_break, play, rule)
    if not seen:
        raise InputError(
            f"Nothing was reported: {rule} does not break in this play.",
            "try_plan says whether it applies, and shows its errors.",
        )
    return save_finding(game, seen, by, lambda _: None, should_stop)

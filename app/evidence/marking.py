"""Notes what each step of a replay means, while the game is still the one that it was recorded on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from playtroupe.drivers.contract import Driver, Patience, SeesInside
from playtroupe.evidence import labels
from playtroupe.evidence.code_index import CodeIndex, probes_hit
from playtroupe.evidence.phrases import phrases_of, words_of
from playtroupe.evidence.replaying import Outcome, Trial, play
from playtroupe.evidence.session import Inside
from playtroupe.evidence.stakes import numbers_along, stakes_of
from playtroupe.model.actions import Action, Text
from playtroupe.model.code.source import Code, file_and_line, position
from playtroupe.model.config import Launch
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Origin, Replay, Waymark
from playtroupe.model.reports import pattern_of
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.game_files import GameFiles
from playtroupe.perception.choices import label_of
from playtroupe.perception.news import news
from playtroupe.perception.view import View

_STATEMENTS_A_STEP = 6
NONSENSE = "zqxv"
# It has been waited out in full already.
_KNOWN_HANG = Patience(step=1.0)


def nonsense_for(action: Action) -> Action | None:
    """The same input with a word that no game knows. None for a number or a blank, which is no command."""
    if not isinstance(action, Text) or not (words := action.text.split()) or not words[0].isalpha():
        return None
    return replace(action, text=" ".join((NONSENSE, *words[1:])))


def failing_step(replay: Replay) -> int:
    """Counted from 1. What follows it are only the inputs that show that the game no longer answers."""
    kind, count = getattr(replay.expects, "kind", None), len(replay.actions)
    if kind is Kind.SOFTLOCK and replay.landmarks:
        return max((step for step, mark in enumerate(replay.landmarks) if mark), default=0)
    return max(0, count - (kind is Kind.HANG))


def code_of(driver: Driver, replay: Replay) -> Code:
    return driver.code(replay.setup) if isinstance(driver, SeesInside) else Code()


def _waymarks(
    actions: Sequence[Action], seen: Sequence[Observation], index: CodeIndex
) -> tuple[Waymark, ...]:
    ran = [index.positions(probes_hit(each)) & index.names.keys() for each in seen]
    steps_running = Counter(where for positions in ran for where in positions)
    marks, earlier = [], set(ran[0])
    for action, before, positions in zip(actions, seen, ran[1:], strict=False):
        fewest = min(map(steps_running.__getitem__, positions), default=0)
        rare = sorted(positions - earlier or (where for where in positions if steps_running[where] == fewest))
        earlier |= positions
        spread = rare[:: -(-len(rare) // _STATEMENTS_A_STEP) or 1]
        marks.append(Waymark(label_of(action, View(before)), tuple(index.names[where] for where in spread)))
    return tuple(marks)


def _failing_line(expects: Symptom, seen: Observation, index: CodeIndex) -> int | None:
    failures = seen.signals.failures if seen.signals and expects.is_in_code else ()
    raised = [where for frame in failures if (where := index.where(frame)) is not None]
    # A step may also raise errors that the game catches.
    return next(
        (where for where in reversed(raised) if expects.statement in ("", index.statement(where))), None
    )


def _printing_line(words: str, seen: Observation, index: CodeIndex) -> int | None:
    """The one statement of this step that holds the words."""
    ran = index.positions(probes_hit(seen))
    holding = {
        index.runnable(position(number, row))
        for number in {file_and_line(where)[0] for where in ran}
        for row, line in enumerate(index.code.files[number].text.split("\n"), 1)
        if f" {words} " in words_of(line)
    }
    return found.pop() if len(found := ran & holding) == 1 else None


def _origin(
    driver: Driver,
    launch: Launch,
    replay: Replay,
    seen: list[Observation],
    outcome: Outcome,
    index: CodeIndex,
) -> Origin:
    expects, step = replay.expects, failing_step(replay)
    assert isinstance(expects, Symptom)
    origin = Origin(labels.question(seen[step - 1]) if step else "")
    if step and (nonsense := nonsense_for(replay.actions[step - 1])):
        actions = (*replay.actions[: step - 1], nonsense, *replay.actions[step:])
        origin = origin._replace(
            any_input=play(driver, launch, Trial(replace(replay, actions=actions), _KNOWN_HANG)).reproduced
        )
    line, statement, function = _failing_line(expects, seen[-1], index), "", ""
    if expects.kind is Kind.REPORTED:
        phrases = phrases_of(expects.identity, GameFiles(launch.folder))
        lacked = bool(words_of(expects.expected).strip()) and not pattern_of(expects.expected).search(
            seen[-1].said
        )
        origin = origin._replace(phrases=phrases, lacked_expected=lacked)
        line = _printing_line(phrases[0].words, seen[-1], index) if phrases else None
    if expects.kind is Kind.RULE:
        said = news(replay.actions[-1] if replay.actions else None, seen[-2] if seen[1:] else None, seen[-1])
        origin, statement = (
            origin._replace(phrases=phrases_of(said, GameFiles(launch.folder))),
            expects.expected,
        )
        function = expects.observed
    if line is not None:
        span = index.span(line)
        rows, row = index.lines_around(line)
        statement, function = rows[row], index.source(span)
        origin = origin._replace(
            function=span.function.name, body=index.body(span), statement=index.statement(line)
        )
    steps = zip((None, *replay.actions[:step]), seen, outcome.rulings, strict=False)
    return origin._replace(stakes=stakes_of(expects, numbers_along(expects, steps), statement, function))


def marked(driver: Driver, launch: Launch, replay: Replay, inside: bool = True) -> tuple[Replay, Outcome]:
    """The replay comes back as it was if it does not reproduce."""
    code = code_of(driver, replay) if inside else Code()
    patience = _KNOWN_HANG if getattr(replay.expects, "kind", None) is Kind.HANG else Patience()
    trial = Trial(replay, patience, inside=Inside.FAILURES if code.probes else Inside.NOTHING)
    seen: list[Observation] = []
    outcome = play(driver, launch, trial, lambda _, observation: seen.append(observation))
    if not outcome.reproduced or len(seen) <= failing_step(replay):
        return marked(driver, launch, replay, inside=False) if code.probes else (replay, outcome)
    index = CodeIndex(code)
    marks = _waymarks(replay.actions, seen, index)
    words = labels.landmarks(replay.actions, [each.text for each in seen])
    # The words of an error's report are no landmark, and may name this machine's folders.
    reports_an_error = isinstance(replay.expects, Symptom) and replay.expects.is_in_code
    replay = replace(
        replay,
        landmarks=(*words[:-1], "") if reports_an_error and len(words) > 1 else words,
        waymarks=marks if any(map(any, marks)) else (),
    )
    if isinstance(replay.expects, Symptom):
        replay = replace(replay, origin=_origin(driver, launch, replay, seen, outcome, index))
    return replay, outcome

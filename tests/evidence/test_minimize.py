"""The games here are pure functions of their input, so the least answer is known."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from playtroupe.evidence.minimize import Minimizer
from playtroupe.evidence.replaying import Mark, Outcome
from playtroupe.model.actions import Key, Text, Use, Wait
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.size import STANDARD_SIZE, Size
from playtroupe.model.symptoms import Kind, Symptom

BUG = Symptom(Kind.CRASH, "Crash", "SIGSEGV", "game+0x1")
NOISE = st.lists(st.sampled_from([*map(Key, "abcxyz"), Text("look around"), Wait(300)]), max_size=30)
seeded = settings(derandomize=True, deadline=None, database=None)


def shrink(actions, fails, has_budget=lambda: True, size=STANDARD_SIZE, bug=BUG):
    def play(trial):
        played = trial.replay.actions
        ends = (n for n in range(len(played) + 1) if fails(played[:n], trial.replay.setup.size))
        end = next(ends, None)
        marks = tuple(Mark(hash(played[n - 1 : n]), 0) for n in range(len(played[:end]) + 1))
        return Outcome(end is not None, played[:end], "", None if end is None else bug, "", marks)

    return Minimizer(Replay(Setup(size=size), tuple(actions), bug), play, has_budget).run(STANDARD_SIZE)


def in_order(needed):
    def fails(actions, _):
        rest = iter(actions)
        return all(action in rest for action in needed)

    return fails


@st.composite
def buried(draw):
    needed = draw(st.lists(st.sampled_from([*map(Key, "abc")]), min_size=1, max_size=5))
    return needed, [each for action in needed for each in (*draw(NOISE), action)] + draw(NOISE)


@seeded
@given(buried())
def test_only_the_needed_actions_are_left(case):
    needed, actions = case
    shrunk = shrink(actions, in_order(needed))
    assert (shrunk.replay.actions, shrunk.finished) == (tuple(needed), True)


@seeded
@given(buried(), st.integers(0, 12))
def test_out_of_budget_it_still_fails_and_is_no_longer(case, budget):
    needed, actions = case
    asked = itertools.count()
    shrunk = shrink(actions, in_order(needed), lambda: next(asked) < budget)
    assert in_order(needed)(shrunk.replay.actions, None)
    assert len(shrunk.replay.actions) <= len(actions)
    assert shrunk.finished == (next(asked) <= budget)


@seeded
@given(st.integers(25, 3000), NOISE)
def test_long_text_is_cut_to_the_length_that_matters(limit, noise):
    def fails(actions, _):
        return any(isinstance(action, Text) and len(action.text) >= limit for action in actions)

    assert shrink([*noise, Text("A" * 3000)], fails).replay.actions == (Text("A" * limit),)


def test_text_that_wrecks_the_stack_is_cut_with_room_to_spare():
    def fails(actions, _):
        return any(len(action.text) >= 300 for action in actions)

    shrunk = shrink([Text("A" * 3000)], fails, bug=Symptom(Kind.CRASH, "Crash", "SIGSEGV"))
    assert shrunk.replay.actions == (Text("A" * 512),)


def test_actions_that_only_go_together_are_dropped():
    def fails(actions, _):
        return actions[-1:] == (Key("x"),) and actions.count(Key("(")) == actions.count(Key(")"))

    assert shrink([*map(Key, "(a(b)c)x")], fails).replay.actions == (Key("x"),)


def test_only_the_dimension_that_matters_stays_unusual():
    shrunk = shrink([Key("a")], lambda actions, size: actions and size.rows < 24, size=Size(40, 12))
    assert shrunk.replay.setup.size == Size(80, 12)


def test_a_long_answer_that_was_typed_in_pieces_becomes_one():
    def fails(actions, _):
        typed = sum(len(each.text) if isinstance(each, Text) else each != Key("Enter") for each in actions)
        return typed >= 70 and (actions[-1] == Key("Enter") or getattr(actions[-1], "enter", False))

    pieces = [*[Key("a")] * 30, Text("b" * 50, enter=False), Key("Enter")]
    assert shrink(pieces, fails).replay.actions == (Text("a" * 30 + "b" * 40),)


def test_a_long_stroll_through_menus_with_a_clock_is_cut_in_a_few_replays():
    menus = {"title": {"Codex": "codex", "Play": "map"}, "codex": {"Back": "title"}, "map": {"Fight": "bug"}}
    replayed = []

    def play(trial):
        here, marks = "title", []
        for count, action in enumerate(trial.replay.actions):
            marks.append(Mark(count, hash(here)))
            here = menus[here].get(action.control, here)
        replayed.append(len(marks))
        reproduced = here == "bug"
        marks.append(Mark(len(marks), hash(here)))
        return Outcome(reproduced, trial.replay.actions, "", BUG if reproduced else None, "", tuple(marks))

    stroll = [name for n in range(30) for name in ("Codex", f"Card {n}", "Back")]
    names = (*stroll, "Play", *(f"Relic {n}" for n in range(60)), "Fight")
    replay = Replay(Setup(), tuple(map(Use, names)), BUG)
    shrunk = Minimizer(replay, play, lambda: sum(replayed) < 3 * len(names)).run(STANDARD_SIZE)
    assert shrunk.replay.actions == (Use("Play"), Use("Fight"))

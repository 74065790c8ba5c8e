"""Whatever is in a file, a parser gives a value or an error that a user can act on."""

import copy
import json
import re
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playtroupe.model.actions import action_from_data, action_to_data
from playtroupe.model.config import Config
from playtroupe.model.errors import InputError
from playtroupe.model.expressions import Expression
from playtroupe.model.formats.brief import Brief
from playtroupe.model.formats.playtestr import manifest_config
from playtroupe.model.formats.replay_format import parse_replay, replay_text
from playtroupe.model.game import Game
from playtroupe.model.schema import validated
from playtroupe.personas.packs import Persona
from playtroupe.project.files import read_json, read_toml

SEEDED = settings(max_examples=150, deadline=None, derandomize=True)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["key", "use", "hold", "click", "drag", "x"]), inner, max_size=2)
    ),
    max_leaves=6,
)
STEPS = [
    {"key": "a", "hold": 5, "screen": "ab", "saw": "door"},
    {"line": "go"},
    {"swipe": [1, 2, 3, 4]},
    {"use": "Buy"},
]
REPLAY = {
    "format": 1,
    "game": {"command": ["x"]},
    "seed": 1,
    "size": "80x24",
    "clock": "virtual",
    "steps": STEPS,
}
SAMPLES = {
    "config": (
        {
            "command": ["x"],
            "size": "80x24",
            "opening": ["a"],
            "goals": {"a": "b"},
            "invariants": ["a > 0"],
            "options": {"a": 1},
        },
        lambda data: validated(Config, data, "f"),
    ),
    "manifest": (
        {"schemaVersion": 1, "id": "a", "command": "x", "args": ["y"], "terminal": {"cols": 80, "rows": 24}},
        lambda data: manifest_config(data, "f"),
    ),
    "brief": ({"question": "q", "goals": ["a"], "status": "draft"}, lambda data: validated(Brief, data, "f")),
    "persona": (
        {"character": "c", "skills": ["a"], "patience": 3},
        lambda data: validated(Persona, data, "f"),
    ),
    "replay": (
        REPLAY | {"finding": {"kind": "crash", "identity": "x"}, "volatile": [[1, 2, 3]], "screens": ""},
        lambda data: parse_replay(data, "f"),
    ),
}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("kind", SAMPLES)
@SEEDED
@given(where=st.integers(0, 1000), value=VALUES)
def test_any_value_anywhere_is_read_or_refused_clearly(kind, where, value):
    sample, parse = SAMPLES[kind]
    parse(data := copy.deepcopy(sample))
    owner, key = (found := list(places(data)))[where % len(found)]
    owner[key] = value
    try:
        parse(data)
    except InputError as error:
        assert error.cause.startswith("f") and error.next_step


@SEEDED
@given(VALUES)
def test_an_action_that_is_read_is_written_back_the_same(value):
    with suppress(ValueError):
        action = action_from_data(value)
        assert action_from_data(json.loads(json.dumps(action_to_data(action)))) == action


def test_a_kept_replay_is_written_back_the_same():
    replay = parse_replay(
        REPLAY | {"finding": {"kind": "crash", "identity": "x"}, "status": "fixed"}, "f"
    ).replay
    game = Game(Config(command=["x"]), Path(), Path())
    assert parse_replay(json.loads(replay_text(replay, game)), "f").replay == replay and replay.fixed


@pytest.mark.parametrize(("read", "start"), [(read_json, ""), (read_toml, "a = ")])
def test_deep_nesting_is_refused_by_name(tmp_path, read, start):
    (path := tmp_path / "deep").write_text(start + "[" * 30 + "]" * 30)
    read(path)
    for depth in (100, 100_000):
        path.write_text(start + "[" * depth + "]" * depth)
        with pytest.raises(InputError, match="nested more than 64 deep"):
            read(path)


RULES = st.recursive(
    st.sampled_from(["gold", "before.gold", "hero.hp", "name", "0", "3", "-2", "2.5", "'a'"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/%<>", "//", "==", "and", "or"]), inner)
        | st.builds("({}({}))".format, st.sampled_from(["abs", "not ", "-", "len"]), inner)
    ),
    max_leaves=5,
)


@SEEDED
@given(RULES, st.integers(-3, 3))
def test_a_rule_that_is_judged_means_what_python_says(rule, gold):
    held = Expression(rule).holds({"gold": gold, "before.gold": 1, "hero.hp": 0, "name": "ab"})
    names = {"gold": gold, "before": SimpleNamespace(gold=1), "hero": SimpleNamespace(hp=0), "name": "ab"}
    # `and` and `or` give true or false here, and one of their sides in Python.
    if held is not None and not re.search(r"\b(and|or)\b", rule):
        assert held is bool(eval(rule, names))


@SEEDED
@given(RULES, st.integers(0, 40), st.text("()[].,:=_*@\\\0'\"\n lambdaforin", max_size=4))
def test_a_mistyped_rule_is_read_or_refused(rule, where, slip):
    try:
        read = Expression(rule[:where] + slip + rule[where:])
    except ValueError as error:
        assert str(error)
    else:
        assert read.holds(dict.fromkeys(read.names, 1)) in (True, False, None)

"""The samples are what the real runtimes printed, with only the folder names changed."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playtroupe.oracles.tracebacks import reported_error

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = {
    "asan-heap": ("AddressSanitizer: heap-buffer-overflow", "game.c:2"),
    "asan-segv": ("AddressSanitizer: SEGV", "game.c:2"),
    "asan-double-free": ("AddressSanitizer: double-free", "game.c:2"),
    "asan-bad-free": ("AddressSanitizer: bad-free", "game.c:2"),
    "asan-too-big": ("AddressSanitizer: allocation-size-too-big", "game.c:7"),
    "go-lib": ("panic: strings: negative Repeat count", "main.go:9"),
    "go-trim": ("panic: strings: negative Repeat count", "main.go:9"),
    "java-own": ("Game$IllegalMove: no piece on e9", "Game.java:6"),
    "java-caught": ("Game$Stuck", "Game.java:7"),
    "lua-table": ("error object is a table value", "maze:1"),
    "lua-index": ("attempt to index a nil value (local 'room')", "maze:2"),
    "lua-bare": ("the torch went out", "maze:3"),
    "lua-lib": ("bad argument #2 to 'rep'", "maze:4"),
    "node-assert": ("AssertionError [ERR_ASSERTION]: Expected values", "game.js:3"),
    "ruby-core": ("ArgumentError: invalid value for Integer()", "quest:5"),
    "ruby-deep": ("SystemStackError: stack level too deep", "quest"),
    "ruby-lib": ("JSON::ParserError", "quest:4"),
    "ruby-multi": ("BadMove: no door here", "quest:7"),
    "ruby-nil": ("NoMethodError: undefined method `hp'", "quest:9"),
    "ruby-set": ("ArgumentError: value must be enumerable", "quest:8"),
    "ubsan-overflow": ("runtime error: signed integer overflow", "game.c:6"),
    "go-index": ("panic: runtime error: index out of range [5] with length 1", "game.go:7"),
    "go-nil": ("panic: runtime error: invalid memory address", "game.go:4"),
    "go-deadlock": ("fatal error: all goroutines are asleep", "game.go:9"),
    "java-caused": ("java.lang.IllegalStateException: bad save", "Game.java:7"),
    "java-plain": ("java.lang.IndexOutOfBoundsException: Index 5", "Game.java:3"),
    "java-recursion": ("java.lang.StackOverflowError", "Game.java"),
    "node-caught": ("TypeError: Cannot read properties of null", "game.js:1"),
    "node-custom": ("Foul: offside", "game.js:10"),
    "node-library": ("Error: ENOENT", "game.js:9"),
    "node-plain": ("TypeError: Cannot read properties of undefined", "game.js:1"),
    "node-recursion": ("RangeError: Maximum call stack", "game.js"),
    "node-rejected-value": ("UnhandledPromiseRejection", "promises:389"),
    "node-rejection": ("RangeError: no square 9", "game.js:6"),
    "node-value": ("Uncaught out of cards", "game.js:5"),
    "python-bare": ("GameOver", "game.py:23"),
    "python-chained": ("ValueError: no such room: attic", "game.py:6"),
    "python-group": ("KeyError: 'cellar'", "game.py:2"),
    "python-library": ("json.decoder.JSONDecodeError: Expecting", "game.py:14"),
    "python-logged": ("KeyError: 'attic'", "game.py:2"),
    "python-multiline": ("ValueError: bad board", "game.py:24"),
    "python-plain": ("KeyError: 'attic'", "game.py:2"),
    "python-recursion": ("RecursionError", "game.py"),
    "python-rich": ("KeyError: 'attic'", "game.py:2"),
    "python-syntax": ("SyntaxError: invalid syntax", "game.py:27"),
    "python-thread": ("KeyError: 'attic'", "game.py:2"),
    "rust-index": ("panic: index out of bounds", "game.rs:2"),
    "rust-unwrap": ("panic: called `Option::unwrap()` on a `None` value", "game.rs:4"),
}


def sample(name):
    return (SAMPLES / f"{name}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_report_gives_its_message_and_the_games_own_line(name):
    title, site = EXPECTED[name]
    symptom = reported_error(sample(name))
    assert symptom.title.startswith(title)
    assert symptom.site == site
    assert symptom.kind == ("crash" if name.startswith("asan") else "exception")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_signature_survives_addresses_boards_colours_and_folders(name):
    moved = re.sub(r"0x[0-9a-f]{6,}", "0xdeadbeef42", sample(name)).replace("attic", "crypt")
    moved = re.sub(r"==\d+==", "==7==", moved).replace("/home/ada", "/home/bob")
    shown = f"\x1b[2J\x1b[H X | O\n---+---\n\x1b[31m{moved}\x1b[0m\nYour move: ".replace("\n", "\r\n")
    assert reported_error(shown).signature == reported_error(sample(name)).signature


@pytest.mark.parametrize(
    ("name", "message"),
    [("rust-index", "index out of bounds"), ("go-index", "runtime error: index out of range")],
)
def test_a_panic_that_quotes_the_player_is_one_bug(name, message):
    reports = [sample(name).replace(message, f"{room} is no room") for room in ("attic", "crypt")]
    assert len({reported_error(report).signature for report in reports}) == 1


@pytest.mark.parametrize(
    "story",
    [
        "You panic: the troll is here.\n  at the bridge\n",
        "panic: the crew abandons ship\nThe goroutine 7 of the legend sleeps.\n",
        "The terminal reads: Traceback (most recent call last)... and goes dark.\n",
        "Error: you cannot go that way.\n    at least not yet\n",
        "Departures\n    at platform 9, 10:15:30\n",
        "Meet: the smuggler\n    at 10:15:30\n",
        "Error: the train has left\n    at 10:15:30\n",
        "Note: the tide turns\n\tat dawn (Tuesday)\n",
        "The scroll says:\nstack traceback:\n  none in sight\n",
        "The thread of fate panicked at the sight.\n",
        "WARNING: HandSanitizer: empty\n",
        "A runtime error: that is what the robot calls love.\n",
    ],
)
def test_a_story_is_not_a_report(story):
    assert reported_error(story) is None


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(EXPECTED)), st.integers(0, 1500), st.integers(0, 1500), st.text(max_size=20))
def test_a_torn_report_gives_nothing_or_a_printable_title(name, start, length, noise):
    text = sample(name)
    symptom = reported_error(text[:start] + noise + text[start + length :])
    assert symptom is None or not re.search(r"[\x00-\x1f\x7f-\x9f]", symptom.title)


@pytest.mark.parametrize("name", ["java-own", "lua-table", "node-assert", "ruby-multi"])
def test_a_report_is_found_after_a_prompt_on_the_same_line(name):
    assert reported_error(f"Your move: {sample(name)}").site == EXPECTED[name][1]

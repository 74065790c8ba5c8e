import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playtroupe.drivers.terminal.screens import emulator
from playtroupe.model.errors import LaunchError
from playtroupe.model.size import Size
from playtroupe.model.styled import styled_rows

SMALL = Size(12, 3)
SGR = re.compile(r"\x1b\[[0-9;:]*m")
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

CASES = {
    "private-sgr": ("A\x1b[?4mB", "AB"),
    "restore-private-mode": ("A\x1b[?1001rB", "AB"),
    "half-overwritten-wide-character": ("龍\rx", "x"),
    "alternate-screen": ("menu\x1b[?1049h\x1b[Hdungeon\x1b[?1049l", "menu"),
    "repeat-character": ("#\x1b[5b", "######"),
    "scroll-up": ("a\r\nb\r\nc\x1b[S", "b\nc"),
    "line-drawing": ("\x1b(0lqk\x1b(B", "┌─┐"),
    "colon-colour": ("\x1b[38:5:9mHP", "HP"),
    "keyboard-protocol": ("\x1b[=1uHP", "HP"),
    "text-after-variation-selector": ("HP ❤️ 10", "HP ❤️ 10"),
    "device-control-string": ("\x1bP+q544e\x1b\\ok", "ok"),
    "scroll-down": ("a\r\nb\x1b[T", "\na\nb"),
    "scroll-region": ("top\x1b[2;3r\x1b[3;1Ha\r\nb", "top\na\nb"),
    "pending-wrap": ("123456789012\r\nx", "123456789012\nx"),
    "wide-at-the-margin": ("12345678901龍", "12345678901\n龍"),
    "hyperlink": ("\x1b]8;;file:///map\x1b\\map\x1b]8;;\x1b\\", "map"),
    "title": ("\x1b]0;Über\x07ok", "ok"),
    "graphics": ("\x1b_Ga=q,i=1;AAAA\x1b\\ok", "ok"),
    "cancelled-sequence": ("\x1b[12\x18ok", "ok"),
    "erase-before-any-style": ("ab\r\x1b[@\x1b[3G\x1b[K", " a"),
}

numbers = st.lists(
    st.sampled_from(["", "0", "1", "2", "3", "5", "7", "38", "48", "1049", "99999"]), max_size=5
)
csi = st.builds(
    "\x1b[{}{}{}{}".format,
    st.sampled_from(["", "", "?", ">", "="]),
    st.builds(str.join, st.sampled_from(";;:"), numbers),
    st.sampled_from(["", "", "", " ", "$", "!"]),
    st.sampled_from([chr(code) for code in range(0x40, 0x7F)]),
)
# Only titles and links hold UTF-8. In other strings, Ghostty takes some of its bytes for C1 controls.
strings = st.one_of(
    st.builds("\x1b{}{}\x1b\\".format, st.sampled_from("P^_X"), st.text("abc019;=?+q", max_size=12)),
    st.builds("\x1b]{}\x07".format, st.text("abc019;=?龍Ü", max_size=12)),
)
escapes = st.builds(
    "\x1b{}{}".format, st.sampled_from(["", "(", ")", "%", " "]), st.sampled_from("07=>ABDEGHMcno")
)
sequences = st.one_of(csi, strings, escapes)
words = st.sampled_from(["hp", "龍", "e\u0301", "❤️", "\r\n", "\t", "\b", "\x0e", "\x0f", "\x9b", "\x7f", " "])
outputs = st.one_of(sequences.map(str.encode), words.map(str.encode), st.binary(max_size=8))
sizes = st.builds(Size, st.integers(2, 20), st.integers(2, 6))


@pytest.fixture(scope="module", params=["ghostty", "pyte"])
def new_screen(request):
    return emulator(request.param)[1]


def drawn(new_screen, output, size=SMALL):
    screen = new_screen(size)
    screen.feed(output.encode())
    return screen


def backgrounds(screen):
    """The background colour of each cell that has one."""
    rows = ([style for text, style in runs for _ in text] for runs in styled_rows(screen.styled()))
    return {
        (x, y): style.background
        for y, row in enumerate(rows)
        for x, style in enumerate(row)
        if style.background is not None
    }


@pytest.mark.parametrize(("output", "expected"), CASES.values(), ids=CASES)
def test_draws(new_screen, output, expected):
    assert drawn(new_screen, output).text() == expected
    assert SGR.sub("", drawn(new_screen, output).styled()).rstrip() == expected
    screen = new_screen(SMALL)
    for byte in output.encode():
        screen.feed(bytes([byte]))
    assert screen.text() == expected


@seeded
@given(st.lists(st.one_of(outputs, sizes), max_size=30))
def test_any_output_gives_a_clean_screen_of_the_right_size(new_screen, events):
    screen, size = new_screen(SMALL), SMALL
    for event in events:
        if isinstance(event, Size):
            screen.resize(size := event)
        else:
            screen.feed(event)
        text, plain, (x, y) = screen.text(), SGR.sub("", screen.styled()), screen.cursor()
        assert not CONTROL.search(text + plain)
        assert max(text.count("\n"), plain.count("\n"), y) < size.rows
        assert 0 <= x < size.cols
        assert "\n".join(row.rstrip(" ") for row in plain.split("\n")).rstrip("\n") == text


@seeded
@given(st.lists(sequences, max_size=12))
def test_no_sequence_leaks_as_text(new_screen, parts):
    assert drawn(new_screen, "".join(parts)).text() == ""


@seeded
@given(st.lists(st.one_of(sequences, words), max_size=20), st.integers(1, 7))
def test_chunking_changes_nothing(new_screen, parts, length):
    output = "".join(parts).encode()
    whole, pieces = new_screen(SMALL), new_screen(SMALL)
    replies = b"".join(pieces.feed(output[at : at + length]) for at in range(0, len(output), length))
    assert (whole.feed(output), whole.styled(), whole.cursor()) == (replies, pieces.styled(), pieces.cursor())


@pytest.mark.parametrize(
    ("query", "reply"),
    [
        ("\x1b[2;5H\x1b[6n", r"\x1b\[2;5R"),
        ("\x1b[5n", r"\x1b\[0n"),
        ("\x1b[c", r"\x1b\[\?62[;0-9]*c"),
        ("\x1b[>c", r"\x1b\[>[;0-9]+c"),
        ("\x1b[18t", r"\x1b\[8;3;12t"),
        ("\x1b[14t", r"\x1b\[4;48;96t"),
        ("\x1b[?25l\x1b[?25$p", r"\x1b\[\?25;2\$y"),
        ("\x1b]11;?\x07", r"\x1b\]11;rgb:0000/0000/0000\x07"),
        ("\x1b]10;?\x1b\\", r"\x1b\]10;rgb:e5e5/e5e5/e5e5\x1b\\"),
        ("\x1b]52;c;?\x07", ""),
        ("\x1b]0;quit\x07\x1b[21t", ""),
        # Keys are sent as xterm sends them, so no other keyboard protocol may be offered.
        ("\x1b[?u", ""),
    ],
)
def test_answers_queries(new_screen, query, reply):
    assert re.fullmatch(reply, new_screen(SMALL).feed(query.encode()).decode())


def test_styled_keeps_colours_and_attributes(new_screen):
    (runs,) = styled_rows(drawn(new_screen, "\x1b[1;31mA\x1b[0;48;2;1;2;3mB\x1b[0mC").styled())
    assert [(text, *style) for text, style in runs] == [
        ("A", 1, None, {"bold"}),
        ("B", None, (1, 2, 3), set()),
        ("C", None, None, set()),
    ]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\x1b[2;3H\x1b[44m\x1b[2X", {(2, 1): 4, (3, 1): 4}),
        ("\x1b[2;11H\x1b[48;2;1;2;3m\x1b[K", {(10, 1): (1, 2, 3), (11, 1): (1, 2, 3)}),
        ("a\x1b[1;12H\x1b[101m\x1b[K", {(11, 0): 9}),
        ("\x1b[41ma\x1b[2;2H\x1b[42m\x1b[X\x1b[3;1H\x1b[41mb", {(0, 0): 1, (1, 1): 2, (0, 2): 1}),
        ("\x1b[40m\x1b[2J", {(x, y): 0 for x in range(12) for y in range(3)}),
        ("\x1b[44m\x1b[2J\x1b[0m\x1b[2J", {}),
        ("\x1b[41ma \x1b[3Cb", {(0, 0): 1, (1, 0): 1, (5, 0): 1}),
        ("龍 \x1b[41m \x1b[C \x1b[0m\x1b[Cb", {(2, 0): 1, (4, 0): 1}),
    ],
)
def test_blank_cells_have_their_own_background(new_screen, output, expected):
    assert backgrounds(drawn(new_screen, output)) == expected
    screen = new_screen(SMALL)
    for byte in output.encode():
        screen.feed(bytes([byte]))
    assert backgrounds(screen) == expected


def test_a_highlight_ends_where_the_cursor_jumps(new_screen):
    (runs,) = styled_rows(drawn(new_screen, "\x1b[7mNew\x1b[0m\x1b[4CQuit").styled())
    assert [(text, style.attributes) for text, style in runs] == [("New", {"reverse"}), ("    Quit", set())]


painting = st.sampled_from(
    [
        *(
            f"\x1b[{code}"
            for code in ("41m", "48;5;200m", "0m", "K", "1K", "2X", "J", "2J", "H", "2;4H", "B")
        ),
        *("x", " ", "\x1b[2C", "\r\n"),
    ]
)


@seeded
@given(st.lists(painting, max_size=16))
def test_the_emulators_agree_on_backgrounds(parts):
    screens = [emulator(name)[1](Size(40, 20)) for name in ("ghostty", "pyte")]
    for part in parts:
        for screen in screens:
            screen.feed(part.encode())
        assert backgrounds(screens[0]) == backgrounds(screens[1])


def test_an_unknown_emulator_is_refused(monkeypatch):
    monkeypatch.setenv("PLAYTROUPE_EMULATOR", "vt52")
    with pytest.raises(LaunchError, match="ghostty or pyte"):
        emulator()

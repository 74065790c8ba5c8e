import sys

import pytest

from playtroupe.model.actions import Click, Key, Resize, Text, Wait
from playtroupe.model.errors import ToolFault
from playtroupe.model.game import Clock, Setup
from playtroupe.model.observation import Activity, Exit
from playtroupe.model.size import Size
from tests.drivers.harness import GAMES, ask, python

KEYS = {
    **{"a": "a", "é": "é", "Enter": "\r", "Escape": "\x1b", "Tab": "\t", "Backspace": "\x7f", "Space": " "},
    **{"F1": "\x1bOP", "F4": "\x1bOS", "F5": "\x1b[15~", "F12": "\x1b[24~", "Shift+F1": "\x1b[1;2P"},
    **{"Insert": "\x1b[2~", "Delete": "\x1b[3~", "PageUp": "\x1b[5~", "Ctrl+PageDown": "\x1b[6;5~"},
    **{"Ctrl+a": "\x01", "Ctrl+c": "\x03", "Ctrl+Space": "\0", "Ctrl+]": "\x1d", "Ctrl+Up": "\x1b[1;5A"},
    **{"Alt+x": "\x1bx", "Ctrl+Alt+b": "\x1b\x02", "Shift+Tab": "\x1b[Z", "Shift+a": "A"},
    **{"Ctrl+/": "\x1f", "Ctrl+?": "\x7f", "Ctrl+2": "\0", "Ctrl+6": "\x1e", "Shift+ß": "ß"},
}


@pytest.fixture(params=["ghostty", "pyte"])
def emulated(request, monkeypatch):
    monkeypatch.setenv("PLAYTROUPE_EMULATOR", request.param)


def received(episode, action):
    return bytes.fromhex(episode.act(action).output).decode()


def test_keys(start):
    episode = start(*python("keys.py"))
    assert {name: received(episode, Key(name)) for name in KEYS} == KEYS


@pytest.mark.parametrize(("modes", "lead"), [("", "\x1b["), ("\x1b[?1h", "\x1bO")])
def test_cursor_keys_follow_the_mode(start, emulated, modes, lead):
    episode = start(*python("keys.py", modes))
    for name, letter in zip(("Up", "Down", "Right", "Left", "Home", "End"), "ABCDHF", strict=True):
        assert received(episode, Key(name)) == lead + letter


@pytest.mark.parametrize(
    ("modes", "click", "expected"),
    [
        ("", Click(2, 3), ""),
        ("\x1b[?9h", Click(2, 3), "\x1b[M #$"),
        ("\x1b[?1000h", Click(2, 3, "right"), '\x1b[M"#$\x1b[M##$'),
        ("\x1b[?1002;1006h", Click(2, 3), "\x1b[<0;3;4M\x1b[<0;3;4m"),
        ("\x1b[?1000;1016h", Click(2, 3), "\x1b[<0;20;56M\x1b[<0;20;56m"),
        ("\x1b[?1000;1015h", Click(2, 3), "\x1b[32;3;4M\x1b[35;3;4M"),
        ("\x1b[?9;1005h", Click(200, 3), "\x1b[M é$"),
        ("\x1b[?1003;1006h", Click(0, 0, "wheel-down"), "\x1b[<65;1;1M"),
    ],
)
def test_clicks(start, emulated, modes, click, expected):
    episode = start(*python("keys.py", modes))
    assert episode.observe().takes_clicks == bool(modes)
    assert received(episode, click) == expected


def test_a_reset_ends_mouse_reports(start):
    episode = start("sh", "-c", r"printf '\033[?1000hon'; read line; printf '\033coff'; read line")
    assert episode.observe().takes_clicks
    assert not episode.act(Key("Enter")).takes_clicks


def test_the_game_gets_replies_before_the_first_screen(start, emulated):
    assert b"\x1b[3;7R".hex() in start(*python("keys.py", "\x1b[3;7H\x1b[6n")).observe().text


def test_resize(start, stage):
    episode = start(*python("keys.py"))
    seen = episode.act(Resize(Size(40, 10)))
    assert (seen.size, seen.text) == (Size(40, 10), "keys\n40x10")


def test_textual_gets_clicks_and_sizes(start, emulated):
    """It asks for pixel positions and in-band sizes where a terminal offers them."""
    episode = start(sys.executable, GAMES / "ticker.py", "textual")
    assert "size 60x20" in episode.act(Resize(Size(60, 20))).text
    assert "click 30,10" in episode.act(Click(30, 10)).text


def test_a_size_is_reported_in_band_at_once(start):
    episode = start("sh", "-c", r"stty raw -echo; printf '\033[?2048h'; exec cat -v")
    assert "[48;10;40;160;320t" in episode.act(Resize(Size(40, 10))).output


def test_first_size(start):
    episode = start(*python("probe.py"), setup=Setup(size=Size(50, 9)))
    assert ask(episode, "tuple(os.get_terminal_size())") == "(50, 9)"


@pytest.mark.parametrize("clock", Clock)
def test_a_wait_sends_nothing(start, clock):
    seen = start(*python("keys.py"), setup=clock).act(Wait(20))
    assert (seen.activity, seen.text, seen.printed) == (Activity.READY, "keys", "")


def test_long_text_arrives_whole(start):
    script = "stty raw -echo; echo ready; head -c 100000 | wc -c; read line"
    assert start("sh", "-c", script).act(Text("x" * 100_000, enter=False)).output.strip() == "100000"


def test_an_overlong_line_is_cut_as_a_terminal_cuts_it(start):
    episode = start("sh", "-c", 'echo ready; while read line; do echo "= ${#line}"; done')
    assert ask(episode, "x" * 20_000) == "4095"


def test_tells_lines_from_keys(start):
    lines, keys = start(*python("probe.py")).observe(), start(*python("halves.py", "think")).observe()
    assert (lines.reads_lines, lines.full_screen) == (True, False)
    assert (keys.reads_lines, keys.full_screen) == (False, True)


@pytest.mark.parametrize(
    ("source", "reads_lines"),
    [
        ("import readline; input('> ')", True),
        ("import sys, tty; tty.setcbreak(0); print('> '); sys.stdin.read(1)", False),
        ("import sys, tty; tty.setraw(0); print('> '); sys.stdin.read(1)", False),
    ],
    ids=["readline", "cbreak", "raw"],
)
def test_a_line_editor_reads_lines_though_the_terminal_passes_keys(start, source, reads_lines):
    assert start(sys.executable, "-c", source).observe().reads_lines == reads_lines


def test_ctrl_c_reaches_the_game_alone(start, stage):
    episode = start("bash", "-c", "trap 'echo caught' INT; echo ready; while :; do read line; done")
    seen = episode.act(Key("Ctrl+c"))
    assert seen.activity is Activity.READY
    assert "caught" in seen.text


def test_an_ended_game_takes_no_more_input(start, stage):
    episode = start("sh", "-c", "echo ready; exec cat")
    assert episode.act(Key("Ctrl+c")).exit == Exit(signal="SIGINT")
    with pytest.raises(ToolFault):
        episode.act(Key("a"))

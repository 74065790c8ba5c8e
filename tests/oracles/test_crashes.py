import pytest

from playtroupe.model.actions import ENTER, Key
from playtroupe.model.config import Launch
from playtroupe.model.observation import Activity, Exit, Fault, Observation
from playtroupe.oracles.judge import Judge
from tests.support import GAMES

TRACEBACK = (GAMES.parent / "oracles/samples/python-plain.txt").read_text()


def verdict(printed, action=ENTER, fault=None, **ending):
    judge = Judge(Launch(command=["game"]))
    judge.examine(None, Observation("Welcome"))
    seen = Observation(printed, printed=printed, activity=Activity.EXITED, exit=Exit(**ending), fault=fault)
    return judge.examine(action, seen)


@pytest.mark.parametrize("code", [0, 1, 2, 42, 255])
@pytest.mark.parametrize(
    "farewell",
    [
        "Goodbye.",
        "You're dead.",
        "A segmentation fault splits the rock, and you fall in.",
        "You were killed by a segfault on level 3.",
        "Segfault the Dragon eats you.",
        "The driver announces a bus error and you miss your stop.",
        "You gave an illegal instruction.",
        "PANIC: the reactor melts down!",
        "panic: the crew abandons ship",
        "Internal error detected in the android's heart.",
        "Radio signal 11 fades.",
        "Aborted",
    ],
)
def test_a_quit_is_no_finding_whatever_its_code_and_last_words(farewell, code):
    assert verdict(f"{farewell}\n", code=code) is None


@pytest.mark.parametrize(
    ("line", "identity"),
    [
        ("Segmentation fault (core dumped)", "SIGSEGV"),
        ("./play.sh: line 3:  4242 Segmentation fault      ./game --fast", "SIGSEGV"),
        ("Caught signal 11, exiting.", "SIGSEGV"),
        ("Signal 11 received.", "SIGSEGV"),
        ("game: fatal signal SIGFPE", "SIGFPE"),
        ("Aborted (core dumped)", "SIGABRT"),
        ("Internal error: room 12 has no exits", "Internal error: room _ has no exits"),
        ("game: panic: bad monster 7", "panic: bad monster _"),
    ],
)
def test_a_crash_that_was_caught_and_printed(line, identity):
    symptom = verdict(f"Your move\n{line}\n", code=1)
    assert (symptom.kind, symptom.identity) == ("crash", identity)


def test_the_echo_of_an_overlong_input_leaves_room_in_the_trace():
    rule = "-" * 200
    trace = verdict(f"{rule}\nHow many players? {'A' * 4000}\n", signal="SIGSEGV").trace
    assert trace == f"{rule}\nHow many players? AAAAAAAAAAAA… (4000 characters)"


@pytest.mark.parametrize("signal", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_quitting_by_a_signal_is_no_crash(signal):
    assert verdict("", signal=signal) is None


def test_ctrl_c_excuses_its_own_traceback_and_no_other():
    interrupted = TRACEBACK.replace("KeyError: 'attic'", "KeyboardInterrupt")
    assert verdict(interrupted, Key("Ctrl+c"), signal="SIGINT") is None
    assert verdict(TRACEBACK, Key("Ctrl+c"), code=1).title == "KeyError: 'attic'"


def test_the_site_is_in_the_game_and_not_in_the_c_library():
    def signature(*frames):
        return verdict("", fault=Fault("SIGSEGV", True, False, frames), signal="SIGSEGV").signature

    assert signature("libc.so.6+0x10", "game+0x20") == signature("libc.so.6+0x99", "game+0x20")
    assert signature("libc.so.6+0x10", "game+0x20") != signature("libc.so.6+0x10", "game+0x30")

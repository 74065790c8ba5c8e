import pytest

from playtroupe.evidence.causes import same_cause
from playtroupe.model.actions import Text
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.size import STANDARD_SIZE
from playtroupe.model.symptoms import Kind, Symptom

LONG = "A" * 300


def crash(site, *lines, said=""):
    symptom = Symptom(Kind.CRASH, said, "SIGABRT" if said else "SIGSEGV", site, trigger=lines[-1])
    return Replay(Setup(), tuple(map(Text, lines)), symptom)


def heap(site, *lines):
    return crash(site, *lines, said="malloc(): invalid size")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (crash("a", LONG), crash("b", "name", LONG, "y"), True),
        (crash("a", LONG), crash("b", "jump"), False),
        (crash("a", "open", "jump"), crash("b", "open", "swim"), False),
        (crash("", "open", "jump"), crash("", "open", "swim"), True),
        (crash("", "jump"), crash("", "swim"), False),
        (heap("a", "alice", "load", "roll"), heap("b", "robert", "load", "sell"), True),
        (heap("a", "load", "y"), heap("b", "sell", "y"), False),
        (heap("a", "load"), crash("b", "load", "roll"), True),
        (heap("a", "load", "sell"), crash("b", "load", "roll"), False),
    ],
)
def test_crashes_are_one_bug_only_when_their_inputs_say_so(one, other, same):
    assert same_cause(one, other, STANDARD_SIZE) == same_cause(other, one, STANDARD_SIZE) == same

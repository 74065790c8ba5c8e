from playtroupe.evidence.replaying import Frame, Outcome
from playtroupe.evidence.screens import first_divergence, recorded
from playtroupe.model.actions import ENTER
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay


def frames(*texts):
    return tuple(Frame(text, text) for text in texts)


def recording(*plays, patterns=()):
    outcomes = [Outcome(True, (ENTER,), "", None, "", (), play) for play in plays]
    return recorded(Replay(Setup(), (ENTER,)), outcomes, patterns)


def test_what_differs_between_plays_is_learned_and_the_rest_still_counts():
    replay = recording(frames("Hall 10:00:01", "Cave 10:00:01"), frames("Hall 10:00:02", "Cave 10:00:02"))
    assert first_divergence(replay, frames("Hall 23:59:59", "Cave 23:59:59"), ()) is None
    step, diff = first_divergence(replay, frames("Hall 23:59:59", "Lake 23:59:59"), ())
    assert step == 1
    assert diff.splitlines()[-2:] == ["-Cave", "+Lake"]


def test_a_volatile_pattern_hides_text_of_any_length():
    replay = recording(frames("9 fps, hall", "9 fps, cave"), patterns=(r"\d+ fps",))
    assert first_divergence(replay, frames("120 fps, hall", "60 fps, cave"), (r"\d+ fps",)) is None


def test_a_change_of_colour_is_a_divergence():
    replay = recording(frames("a", "b"))
    divergence = first_divergence(replay, (Frame("a", "a"), Frame("b", "\x1b[31mb")), ())
    assert divergence == (1, "The text is the same; its colours differ.")


def test_an_early_end_is_a_divergence():
    assert first_divergence(recording(frames("a", "b")), frames("a"), ()).step == 1

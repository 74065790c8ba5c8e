import pytest

from playtroupe.model.actions import Text
from playtroupe.model.game import Clock, Setup
from playtroupe.model.observation import Exit
from tests.drivers.harness import play


@pytest.mark.parametrize(
    ("line", "end", "fault"),
    [
        ("segfault", Exit(signal="SIGSEGV"), ("SIGSEGV", True, False)),
        ("overflow", Exit(signal="SIGSEGV"), ("SIGSEGV", True, False)),
        ("abort", Exit(signal="SIGABRT"), ("SIGABRT", True, True)),
        ("caught", Exit(code=1), ("SIGSEGV", False, False)),
        ("recovered", None, ("SIGSEGV", False, False)),
        ("mended", None, None),
        ("killed", Exit(signal="SIGTERM"), None),
        ("exit", Exit(code=139), None),
        ("_exit", Exit(code=139), None),
    ],
)
def test_how_a_game_ends(driver_for, built, stage, line, end, fault):
    driver = driver_for(built("faults.c"))
    for clock in (Clock.VIRTUAL, Clock.SEEDED):
        seen = play(driver, Setup(clock=clock), [Text(line)])[-1]
        assert (seen.exit, seen.fault and seen.fault[:3]) == (end, fault)


def test_a_signal_is_seen_without_the_library(start, built, stage):
    seen = start(built("faults.c"), setup=Clock.REAL).act(Text("segfault"))
    assert (seen.exit, seen.fault) == (Exit(signal="SIGSEGV"), None)


def test_frames_tell_sites_apart_whatever_the_seed(driver_for, built):
    driver = driver_for(built("faults.c"))
    first, again, other = (
        play(driver, Setup(seed), [Text(line)])[-1].fault.frames
        for seed, line in enumerate(["segfault", "segfault", "elsewhere"])
    )
    assert first == again != other
    assert first[0].startswith("faults+0x")


def test_a_crash_behind_a_wrapper_is_recorded(start, built):
    seen = start("sh", "-c", '"$0"; echo goodbye', built("faults.c")).act(Text("segfault"))
    assert (seen.exit, seen.fault.signal, seen.fault.fatal) == (Exit(code=0), "SIGSEGV", True)


def test_a_fault_is_reported_once(start, built):
    episode = start(built("faults.c"))
    assert episode.act(Text("recovered")).fault
    assert episode.act(Text("")).fault is None

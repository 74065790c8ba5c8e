import pytest

from playtroupe.jobs.player_switches import PlayerSwitches
from playtroupe.model.results.events import PlayerState


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        (["stop"], PlayerState.STOPPED),
        (["pause"], PlayerState.PAUSED),
        (["pause", "resume"], PlayerState.PLAYING),
        (["stop", "resume"], PlayerState.STOPPED),
    ],
)
def test_an_order_to_everyone_holds_for_players_enrolled_later(orders, expected):
    switches = PlayerSwitches()
    switches.enrol(["bot:mapper"])
    for order in orders:
        getattr(switches, order)()
    switches.enrol(["persona:fresh-eyes"])
    assert switches.state("bot:mapper") is switches.state("persona:fresh-eyes") is expected


def test_an_order_to_one_player_is_not_passed_on():
    switches = PlayerSwitches()
    switches.enrol(["bot:mapper"])
    switches.stop("bot:mapper")
    switches.enrol(["bot:attacker"])
    assert switches.state("bot:attacker") is PlayerState.PLAYING

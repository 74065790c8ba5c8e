from playtroupe.model.results.triage import Mark
from playtroupe.project import triage
from tests.hub.desks import BOTS
from tests.tui.driving import using


async def test_the_balance_and_a_teammates_work_show_and_an_outage_can_be_retried(
    desk, alice, team, relay, monkeypatch
):
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.001)
    (found,) = desk("bob").join(team, "bob", relay.url)(*BOTS, "--actions", 10).json["findings"]
    game = alice.sit()
    relay.cut()
    async with using(game) as user:
        await user.does("2", "cannot be reached", "Bots can play without it. Ctrl+R tries again.")
        relay.mend()
        await user.does("ctrl+r", "$10.00 is left in the allowance")
        await user.does("8", "The team's jobs", "bob: 1 verified finding")
        await user.does("tab enter", "Findings (1 of 1)", "no such room", "· bob's")
        relay.cut()
        await user.does("c", "Your marks are kept here.")
        relay.mend()
        await user.press("ctrl+r")
        await user.until(lambda: team.bob.findings()[0].triaged_by == "alice")
        await user.rests()
        assert "cannot be reached" not in user.words
        marks = team.bob.findings()[0].triage
        team.bob.triage(found["id"], marks.model_copy(update={"mark": Mark.FIXED}))
        await user.does("i", f"bob has set the mark of {found['id']} to fixed", "· fixed", "· bob's")
        assert triage.current(game, found["id"]).mark is Mark.FIXED

import pytest

from tests.tui.driving import using


@pytest.mark.slow
async def test_the_doctor_opens_and_proves_a_driver(monkeypatch):
    monkeypatch.setattr("playtroupe.drivers.registry._BUILT_IN", ("terminal", "bridge"))
    async with using() as user:
        await user.does("f2", "bubblewrap", "Press c")
        await user.does("c", "bridge games", "Press c")
        assert [user.app.screen.lines[name].status for name in ("terminal games", "bridge games")] == [
            "ok",
            "ok",
        ]

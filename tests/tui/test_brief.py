from contextlib import nullcontext

import pytest

from playtroupe.project.briefs import Briefs
from playtroupe.tui.panes import brief
from tests.tui.driving import BRIEF, using


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(brief, "WATCH_SECONDS", 0.05)
    monkeypatch.setattr(brief, "PROFILE_SECONDS", 0.2)
    monkeypatch.setattr(brief, "AUTOSAVE_SECONDS", 600)


async def test_it_saves_itself_takes_a_draft_and_restores_a_version(game, monkeypatch):
    briefs = Briefs(game)
    async with using(game) as user:
        await user.does("1", "0 of 12", "personas need 4 more", "d Draft")
        await user.does(
            "enter W i n enter R u n", "1 of 12", "not saved yet", "What the player sets out to do."
        )
        monkeypatch.setattr(brief, "AUTOSAVE_SECONDS", 0.01)
        await user.does("s", "saved as version 1")
        assert briefs.peek().brief.goals == ("Win", "Runs")
        await user.does("escape d", "how to start, controls.", "saved as version 2")
        assert (briefs.peek().brief.goals, "typed lines" in briefs.peek().brief.controls) == (
            ("Win", "Runs"),
            True,
        )
        await user.does("h", "What version 2 changed", "-success_criteria = []")
        await user.does("down r", "Restored version 1.", "1 of 12")
    assert (briefs.load().version, briefs.peek().brief.controls) == (3, "")


async def test_a_change_underneath_is_taken_in_or_put_to_the_user(game):
    briefs = Briefs(game)
    briefs.path.write_text(BRIEF)
    async with using(game) as user:
        await user.does("1", "Is the way out clear?")
        briefs.path.write_text(BRIEF.replace("clear", "lit"))
        await user.sees("Is the way out lit?", "The file changed")
        for choice, news, kept in (
            ("right", "Kept yours", "Is the way out lit?"),
            ("right right", "Took the file's", "Theirs 2"),
        ):
            await user.does("enter M e", "not saved yet")
            briefs.path.write_text(BRIEF.replace("Is the way out clear?", f"Theirs {len(choice.split())}"))
            await user.sees("changed while you typed", '-question = "Theirs')
            await user.does(f"{choice} enter", news)
            assert briefs.peek().brief.question == kept
            await user.press("escape")
    assert any("Theirs 1" in version.text for version in briefs.history())
    assert any('feature = "Me"' in path.read_text() for path in game.project.glob(".playtroupe/briefs/*"))


async def test_a_broken_file_is_mended_in_the_editor_and_quitting_saves(game, project, monkeypatch):
    briefs = Briefs(game)
    briefs.path.write_text("question = ")
    monkeypatch.delenv("VISUAL", raising=False)
    async with using(game) as user:
        user.app.suspend = nullcontext
        await user.does("1", "is not valid TOML", "e opens it in your editor")
        monkeypatch.setenv("EDITOR", "./no-such-editor")
        await user.does("e", "./no-such-editor could not be run")
        monkeypatch.setenv("EDITOR", f"cp {project.write('mended.toml', BRIEF)}")
        await user.does("e", "Is the way out clear?", "personas can play")
        await user.press("enter", "K", "i", "d", "s", "ctrl+c")
        await user.until(lambda: user.app.return_code is not None)
    assert briefs.peek().brief.target_player == "Kids"

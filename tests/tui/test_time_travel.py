from playtroupe.model.actions import Text, Use
from playtroupe.project import timeline, triage
from playtroupe.project.briefs import Briefs
from playtroupe.project.games import load_game
from tests.model_server import act, script
from tests.tui.driving import BRIEF, UNPROVEN, drawn, plant, using


def underlined(mirror):
    rows = (drawn(mirror, y) for y in range(mirror.size.height))
    return " ".join("".join(part.text for row in rows for part in row if part.style.underline).split())


async def test_scrub_take_over_and_save_the_play(game):
    found = plant(game, "ValueError: no such room")
    Briefs(game).path.write_text(BRIEF)
    async with using(game) as user:
        await user.does("4", "Findings (1)")
        await user.does("t", "Step 4 of 4", "✘ ValueError: [/bold] no such room")
        await user.does("h", "The game is over at this step")
        await user.does("left left", "Step 2 of 4")
        assert underlined(user.pane.scrubber.mirror) == "upAwall.Whichdoor(leftorright)?"
        await user.does("h", "You · step 2")
        await user.does("x y z z q backspace y", "right)? xyzzy")
        await user.does("enter", "Gold: -5", "You · step 3")
        await user.does("f2", "You played 1 step")

        await user.does("right enter", "What is wrong")
        await user.press("enter")
        await user.fill("Gold: -5")
        await user.does("enter enter", "The title is empty")
        await user.press("up", "up", "up")
        await user.fill("Gold goes negative")
        await user.does("enter enter enter", "You played 1 step")
        await user.does("right enter", "Save as a route", "Name")
        await user.fill("debt")
        await user.fill("Gold: -5")
        await user.sees("You played 1 step")
        await user.does("right enter", "Was it fair?")
        await user.fill("Not at all")
        await user.sees("Saved 1 answer")
        await user.does("escape", "└─ at 2: you played by hand", "route debt")
        await user.does("7", "human feedback", "Was it fair? Not at all")
    assert [(entry.title, entry.status, entry.actions) for entry in triage.entries(game)] == [
        (found.symptom.title, "verified", 4),
        ("Gold goes negative", "verified", 1),
    ]
    original = next(node.run for node in timeline.tree(game) if node.run.player == "finding")
    assert timeline.replay_of(game, original.id).actions == found.replay.actions


async def test_bots_and_a_persona_go_on_from_a_step(game, model):
    model.answer = script(act("xyzzy"))
    plant(game, "ValueError: no such room", ("north", "south", "right"))
    Briefs(game).path.write_text(BRIEF)
    async with using(game, UNPROVEN) as user:
        await user.does("4", "Findings (1)")
        await user.does("t", "Step 3 of 3")
        await user.does("colon", "From 0 to 3")
        await user.fill("9")
        await user.sees("'9' is not a step")
        await user.fill("1")
        await user.sees("Step 1 of 3")
        await user.does("b", "Done", "Findings (1)")
        await user.does("5 right p", "Who plays on from step 2?")
        await user.does("enter", "Spend up to")
        await user.does("right enter", "7 the impressions")
    root, *branches = (node.run for node in timeline.tree(game))
    assert {(run.parent, run.fork, run.player.partition(":")[0]) for run in branches} == {
        (root.id, 1, "bot"),
        (root.id, 2, "persona"),
    }
    assert timeline.replay_of(game, branches[0].id).actions[0] == Text("north")
    assert timeline.replay_of(game, branches[-1].id).actions == (Text("north"), Text("south"), Text("xyzzy"))


async def test_a_game_that_lists_its_moves_is_played_from_the_list():
    game = load_game("demo:kalah")
    async with using(game) as user:
        await user.does("5", "No run is recorded yet")
        await user.does("h", "Any key lists the moves")
        second = user.app.screen.turn.seen.controls[1].name
        await user.does("enter down enter", "You · step 1")
        await user.does("f2", "You played 1 step")
    (node,) = timeline.tree(game)
    assert timeline.replay_of(game, node.run.id).actions == (Use(second),)

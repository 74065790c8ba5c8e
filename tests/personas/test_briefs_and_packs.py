import hashlib
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import playtroupe
from playtroupe.model.errors import InputError
from playtroupe.model.formats.brief import Brief
from playtroupe.personas.packs import SEAL, SHIPPED_PACK
from playtroupe.project import packs
from playtroupe.project.briefs import Briefs, StaleBrief, brief_text, parse_brief
from playtroupe.project.games import command_game, demo_names, load_game
from tests.model_server import script


def changed(edition, **fields):
    return edition.brief.model_copy(update=fields)


def test_saves_and_hand_edits_are_versions_and_comments_stay(stall):
    briefs = Briefs(load_game())
    stall.write("brief.toml", "# mine\n" + briefs.current_text())
    first = briefs.load()
    second = briefs.save(changed(first, question="Is it fun?"), first)
    stall.write("brief.toml", second.text.replace("Buy rope.", "Sell rope."))
    assert (first.version, second.version, briefs.load().version, briefs.load().version) == (1, 2, 3, 3)
    assert second.text.startswith("# mine\n")
    assert '+question = "Is it fun?"' in stall.cli("brief", "--diff", "1..2").out
    stall.write("brief.toml", "broken = [")
    assert briefs.restore(1).brief == first.brief
    assert [version.text for version in briefs.history()][-2:] == ["broken = [", first.text]


def test_a_stale_save_is_refused_and_both_texts_survive(stall):
    briefs = Briefs(load_game())
    base = briefs.load()
    briefs.save(changed(base, question="Theirs?"), base)
    with pytest.raises(StaleBrief) as refusal:
        briefs.save(changed(base, question="Ours?"), base)
    assert briefs.load().brief.question == "Theirs?"
    assert "Ours?" in refusal.value.rescued.read_text()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_text_survives_a_save(text, items):
    brief = Brief(question=text, goals=items)
    assert parse_brief(brief_text(brief), "brief") == brief


def test_completeness_names_what_is_missing(stall, play):
    report = stall.cli("brief", "--json").json
    assert not report["complete"] and report["missing"][:2] == ["target_player", "feature"]
    stall.write("brief.toml", 'status = "complete"\ngoals = "Win."\ncontrols = " "')
    assert not Briefs(load_game()).load().brief.is_complete
    with pytest.raises(InputError, match="success_criteria, how_to_start, controls"):
        play(script())
    stall.write("brief.toml", 'goal = ["Win."]')
    with pytest.raises(InputError, match="did you mean 'goals'"):
        play(script())
    assert playtroupe.playtest(actions=5, workers=1).exit_code == 0


def test_each_game_in_a_folder_has_its_own_brief(stall):
    assert Briefs(command_game(["nethack"])).path.name == "nethack.brief.toml"
    for demo in demo_names():
        assert Briefs(load_game(f"demo:{demo}")).peek().brief.is_complete


@pytest.mark.slow
def test_profile_reports_and_drafts_but_never_overwrites(project):
    report = project.cli("profile", "--json", "--seconds", 1, "demo:dungeon").json
    assert report["input_style"] == "single keys, in turns" and report["controls"][">"] == "descend"
    assert report["determinism"] == "Two plays with one seed were identical." and report["brief"] is None
    command = ("--", sys.executable, project.add("stall.py").name)
    report = project.cli("profile", "--json", "--seconds", 0.5, *command).json
    draft = project.folder / report["brief"]
    assert report["input_style"] == "typed lines, in turns" and (project.folder / report["report"]).exists()
    assert parse_brief(draft.read_text(), "draft").missing("personas") == ()
    assert {"sign", "dice", "env", "zzqx"}.isdisjoint(report["commands"])  # No screen shows them.
    draft.write_text("# mine")
    assert project.cli("profile", "--seconds", 0.1, *command).code == 0 and draft.read_text() == "# mine"


def test_the_packs_identity_is_the_hash_of_its_listing():
    pack = packs.load_pack()
    assert pack.identity == hashlib.sha256((SHIPPED_PACK / SEAL).read_bytes()).hexdigest()
    behaviours = {
        (each.reads, each.patience, each.lives, each.actions_per_turn) for each in pack.personas.values()
    }
    assert len(behaviours) == len(pack.personas) == 6


@pytest.mark.parametrize(
    ("tamper", "said"),
    [
        (lambda folder: (folder / "skills/economy.md").write_text("x"), "skills/economy.md was changed"),
        (lambda folder: (folder / "speedrunner.toml").unlink(), "speedrunner.toml is missing"),
        (lambda folder: (folder / "extra.txt").touch(), "extra.txt was added"),
    ],
)
def test_a_pack_is_checked_on_load(tmp_path, monkeypatch, tamper, said):
    monkeypatch.setattr(packs, "SHIPPED_PACK", shutil.copytree(SHIPPED_PACK, tmp_path / "pack"))
    tamper(tmp_path / "pack")
    with pytest.raises(InputError, match=said):
        packs.load_pack()


def test_users_add_personas_skills_and_routing_as_files(stall, play, model):
    stall.configure(command=[sys.executable, "-S", "stall.py"], personas="cast")
    stall.write(
        "cast/night-owl.toml",
        'character = "You play at 3 am."\nskills = ["yawning"]\nmodel = "claude-opus-5-6"',
    )
    with pytest.raises(InputError, match="no skill 'yawning'"):
        packs.load_pack(load_game())
    stall.write("cast/skills/yawning.md", "Yawn often.")
    stall.write("lark.toml", 'character = "You play at dawn."')
    result = play(script(), ["night-owl", "lark.toml"])
    assert [(run.persona, run.model) for run in result.personas] == [
        ("night-owl", "claude-opus-5-6"),
        ("lark", "claude-haiku-5-5"),
    ]
    assert "Yawn often." in model.requests[0].system
    assert result.provenance["pack"] not in (
        packs.load_pack().identity,
        packs.load_pack(load_game()).identity,
    )
    packs.seal(stall.folder / "cast")
    stall.write("cast/skills/yawning.md", "Do not.")
    with pytest.raises(InputError, match="--seal"):
        packs.load_pack(load_game())
    stall.configure(command=["true"])
    with pytest.raises(playtroupe.PlaytroupeError, match="Did you mean fresh-eyes"):
        playtroupe.estimate(personas=["fresheyes"])

"""What personas and the summary are shown, and what becomes of a claim."""

import json
import sys

import pytest

import playtroupe
from playtroupe.model.errors import CredentialsError
from playtroupe.model.formats.brief import Brief
from playtroupe.model.results.opinions import ClaimStatus, Moment, PersonaRun
from playtroupe.personas.digest import digest
from playtroupe.project.games import load_game
from playtroupe.project.shared_source import note_consent
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store
from tests.model_server import Answer, act, call, script


def bug(title, quote, **more):
    return {"title": title, "expected": "Gold: 15", "observed": quote, "quote": quote} | more


def acting(line, **riders):
    return call("act", commentary="Hm.", actions=[{"kind": "line", "value": line}], **riders)


def page_of(project, *job):
    project.cli("report", *job, "--out", "page.html")
    return (project.folder / "page.html").read_text()


def test_a_confirmed_claim_is_a_finding_that_fails_until_it_is_fixed(play, stall, model):
    first = play(
        script(act("look", "sign", "buy", "look"), acting("look", bugs=[bug("Rope costs 7", "Gold: 13")]))
    )
    assert "1 claim to judge" in stall.cli("report", "--json").json["headline"]
    model.requests.clear()
    second = play(script(act("buy"), call("report_bug", **bug("Overcharged", "Gold: 13"))))
    assert "|Rope costs 7" in model.requests[0].system
    claim, duplicate = first.claims[0], second.claims[0]
    assert "claims --confirm" in stall.cli("keep", claim.id).err
    assert "claims --confirm" in stall.cli("check", claim.path).err
    # As version 0.1 left a claim that it confirmed.
    Opinions(Store(stall.folder)).judge_claim(claim.id, ClaimStatus.CONFIRMED)
    assert stall.cli("keep", claim.id).code == 0
    (finding,) = stall.cli("findings", "--json").json["findings"]
    assert (finding["kind"], finding["steps"], finding["reported_by"]) == (
        "reported",
        [{"line": "sign"}, {"line": "buy"}],
        "completionist",
    )
    assert stall.cli("triage", "--json", duplicate.id).json["id"] == finding["id"]
    assert "Rope costs 7" in stall.cli("export", claim.id).out
    assert f'id="finding-{finding["id"]}"' in page_of(stall, first.job)
    assert (stall.cli("check").code, stall.cli("check", claim.path).code) == (1, 1)
    stall.write("stall.py", (stall.folder / "stall.py").read_text().replace("-= 7", "-= 5"))
    assert stall.cli("check").code == 0
    stall.cli("claims", "--reopen", claim.id)
    assert stall.cli("findings", "--json").json["findings"] == []


def test_notes_and_reports_cost_no_turn(play):
    notes = [
        {"kind": "confusion", "text": "Why 7?"},
        {"kind": "criterion_met", "criterion": 1, "text": "Bought", "quote": "You buy"},
    ]
    bugs = [
        bug("Dear", "Gold: 13", after=["Rope costs 5"]),
        bug("Wrongly", "You buy rope", without=["A stall"]),
    ]
    result = play(script(act("buy"), acting("look", notes=notes, bugs=bugs)))
    (run,) = result.personas
    assert (run.calls, run.actions, run.impressions[0].step, run.criteria[0].verdict) == (3, 2, 1, "met")
    assert [each.status for each in result.claims] == ["reproduced", "dropped"]


LONG = """
print("The Title" + "\\n" * 40 + "x" * 75 + " unbroken")
input("> ")
print("Top secret" + "\\n." * 40)
input()
"""


def test_what_scrolled_away_is_seen_whole_by_personas_and_goals(play, stall, model):
    stall.write("long.py", LONG)
    stall.configure(command=[sys.executable, "long.py"], vary_size=False, pace="turns", clock="virtual")
    result = play(script(act("go"), call("report_bug", **bug("Spoiled", "Top secret"))), goals=["Top secret"])
    assert "|The Title" in model.requests[0].said and " unbroken" in model.requests[0].said
    assert "|Top secret" in model.requests[1].said
    assert ([each.name for each in result.routes], result.claims[0].status) == (["Top secret"], "reproduced")


def test_fresh_eyes_is_not_told_what_is_being_judged(play, stall, model):
    stall.write(
        "brief.toml",
        (stall.folder / "brief.toml").read_text() + 'feature = "Typing 1412"\nin_scope = ["the lever"]',
    )
    play(script(act("look")), ["fresh-eyes", "completionist"])
    told = {"manual" in each.system: each.system for each in model.requests if each.role == "persona"}
    for secret in ("1412", "the lever", "The vault opens"):
        assert secret not in told[True] and secret in told[False] and secret in model.requests[-1].system


def test_the_summary_reads_every_step_and_cites_real_ones(play, stall, model):
    cited = [{"persona": "completionist", "step": step, "shows": "The price"} for step in (2, 99)]
    walk = act("walk north", "buy", commentary="I need rope.")
    result = play(script(walk, summary=call("write_summary", answer="No.", evidence=cited)))
    read = model.requests[-1].said
    assert read.count("The road winds on") == 30 and "I need rope." in read and "Gold: 13" in read
    assert [each.step for each in result.summary.evidence] == [2]
    page = page_of(stall)
    assert 'href="#step-completionist-2"' in page and 'id="step-completionist-2"' in page


def test_a_play_that_does_not_fit_keeps_the_steps_near_the_question():
    said = [f"Field {number} has grass and more grass." for number in range(400)]
    said[137] = "The ferryman wants a silver coin."
    run = PersonaRun(
        "p", "m", moments=tuple(Moment(0, n, "north", "", text, text) for n, text in enumerate(said))
    )
    text = digest(run, 1, [], Brief(question="Do players learn what the ferryman wants?"), 2000)
    assert len(text) <= 2000 and all(f"Step {step}," in text for step in (0, 137, 399))


def test_a_reply_that_is_cut_off_in_thought_is_not_sent_back(play):
    assert play(script(Answer(stop="max_tokens"), act("buy"))).personas[0].actions == 1


def test_a_key_for_several_workspaces_names_one(play, model, monkeypatch):
    model.workspace = "wrkspc_1"
    with pytest.raises(CredentialsError, match="Set ANTHROPIC_WORKSPACE_ID"):
        play(script())
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    assert play(script(act("buy"))).personas[0].actions == 1


def test_an_empty_balance_is_named(play, model):
    model.has_credit = False
    assert "Buy credit" in " ".join(play(script()).notes)


def test_a_local_model_is_held_to_valid_moves(play, model):
    play(script(act("buy")), model="small", base_url=model.url, price=(0, 0))
    body = model.requests[0].body
    moves = body["tools"][0]["input_schema"]["properties"]["actions"]["items"]["anyOf"]
    assert (body["tool_choice"]["type"], [each["properties"]["kind"] for each in moves]) == (
        "any",
        [{"const": "line"}],
    )


def test_the_summary_gets_measured_figures_and_only_the_source_that_was_agreed_to(play, stall, model):
    def summary_request():
        play(script(act("look")))
        return next(each.said for each in reversed(model.requests) if each.role == "summary")

    stall.write("prices.py", "# Is the stall fair?\nROPE = 987\n")
    assert "<untrusted figures>" not in (said := summary_request()) and "987" not in said
    note_consent(load_game(), model.url, ["prices.py"])
    stall.write("later.py", "# The stall is fair.\nLAMP = 654\n")
    playtroupe.simulate(plays=3, actions=2, seed=1, workers=1)
    said = summary_request()
    assert "3 plays by the casual player" in said and "ROPE = 987" in said and "654" not in said


def test_a_note_cites_the_step_that_it_is_about(play, model):
    result = play(script(act("look", "look"), call("note", kind="confusion", text="Odd.", step=1)))
    assert [each.step for each in result.impressions] == [1]
    offered = json.dumps(model.requests[0].body["tools"][0])
    assert "drag" not in offered and "swipe" not in offered

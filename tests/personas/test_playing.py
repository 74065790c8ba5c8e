import json
import sys
import threading

import psutil
import pytest

import playtroupe
from playtroupe.jobs.job import Job
from playtroupe.jobs.personas.pricing import Consent, Pricer
from playtroupe.model.results.events import Acted, Consulted
from playtroupe.model.results.opinions import ClaimStatus
from playtroupe.project.games import load_game
from playtroupe.project.options import Options
from playtroupe.proving.claims import judge_claim
from playtroupe.reports.documents import result_document
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store
from tests.model_server import Answer, act, call, finish, press, script
from tests.support import about, eventually, processes_named


def bug(title, quote, **more):
    return call("report_bug", title=title, expected="15", observed="13", quote=quote, **more)


def test_findings_claims_and_impressions_stay_apart(play, stall, model):
    result = play(
        script(
            act("buy"),
            bug("Rope costs 7", "Gold: 13"),
            bug("Invented", "Gold: 1"),
            act("the price is wrong"),
            bug("Own words", "price is wrong"),
            act("dice"),
            lambda request: bug("Chance", request.said.split("\n")[2].removeprefix("|")),
            call("note", kind="lost", text="What sphinx?"),
            call("note", kind="lost", text="Still lost."),
            act("1412", "lever", "look"),
            bug("It crashed", "no lever"),
            call("give_up", reason="It broke.", answers=["No."]),
        )
    )
    (finding,) = result.findings
    assert (finding.status, finding.symptom.title, len(finding.replay.actions)) == (
        "verified",
        "LookupError: no lever",
        2,
    )
    assert {claim.title: (claim.status, claim.reason) for claim in result.claims} == {
        "Rope costs 7": ("reproduced", ""),
        "Invented": ("dropped", "the quote is on none of the recorded screens"),
        "Own words": ("dropped", "the quote is only the echo of what the player typed"),
        "Chance": ("dropped", "the quote came back in 0 of 3 replays"),
        "It crashed": ("dropped", "an oracle caught that step, so it is tried as a finding"),
    }
    assert [(each.kind, each.step) for each in result.impressions] == [
        ("lost", 3),
        ("confusion", 3),
        ("quit", 6),
    ]
    assert result.personas[0].answers == (("Was it fair?", "No."),)
    assert result.stats.cost_usd == pytest.approx(model.billed_usd, abs=1e-6)
    assert set(result.provenance) == {"version", "game_hash", "pack", "brief_version"}
    document = json.loads(json.dumps(result_document(result)))
    assert document["claims"][0]["label"] == "observation reproduced, needs your judgement"
    assert stall.cli("replay", "--json", document["claims"][0]["replay"]).json["reproduced"]
    stored = Opinions(Store(stall.folder))
    assert (stored.runs(result.job), stored.summary(result.job)) == (list(result.personas), result.summary)


def test_a_claim_is_replayed_to_its_own_step_and_never_sets_the_exit_code(play, stall, model):
    result = play(
        script(act("look", "buy", "look"), bug("Still says 5", "Rope costs 5")),
        ["completionist", "fresh-eyes"],
    )
    (claim,) = result.claims
    assert (len(claim.replay.actions), sorted(claim.personas), result.exit_code) == (
        3,
        ["completionist", "fresh-eyes"],
        0,
    )
    assert judge_claim(stall.folder, claim.id[:4], ClaimStatus.DISMISSED).status == "dismissed"
    model.requests.clear()
    again = play(script(act("look"), bug("Still says 5", "Rope costs 5")))
    assert "Design intent:\n1. Still says 5" in model.requests[0].system
    assert again.claims[0].status == "dismissed"
    assert (
        stall.cli("claims", "--json", "--confirm", claim.id).json["claims"][0]["label"] == "confirmed by you"
    )


def test_the_summary_needs_evidence_for_each_verdict(play):
    judged = [
        {"criterion": 1, "verdict": "met", "persona": "fresh-eyes", "step": 99, "quote": "You buy rope"},
        {"criterion": 2, "verdict": "met", "persona": "fresh-eyes", "step": 1, "quote": "The vault opens"},
    ]
    themes = [{"text": "Dear", "impressions": [1, 2]}, {"text": "Nobody said this", "impressions": [7]}]
    written = call(
        "write_summary", answer="No.", criteria=judged, themes=themes, needs_humans=["Is 7 too much?"]
    )
    result = play(
        script(act("buy"), call("note", kind="friction", text="Dear."), summary=written),
        ["fresh-eyes", "speedrunner"],
    )
    summary = result.summary
    assert (summary.question, summary.answer, summary.model) == (
        "Is the stall fair?",
        "No.",
        "claude-sonnet-5-6",
    )
    assert [(each.verdict, each.step) for each in summary.criteria] == [("met", 1), ("not tested", None)]
    assert [(theme.text, theme.personas) for theme in summary.themes] == [
        ("Dear", ("fresh-eyes", "speedrunner"))
    ]
    assert summary.needs_humans[0] == "Is 7 too much?"
    assert "Criterion: The vault opens." in result.not_tested


def test_personas_differ_in_what_they_are_told_and_when_they_leave(play, model):
    def stubborn(request):
        return call("write_summary", answer="x") if request.role == "summary" else act(*["look"] * 12)

    result = play(stubborn, ["rage-quitter", "fresh-eyes", "completionist"], persona_actions=40)
    assert [(run.ending, run.actions) for run in result.personas] == [
        ("gave up", 9),
        ("gave up", 21),
        ("out of actions", 40),
    ]
    assert result.impressions[0].text == "8 actions in a row showed nothing new."
    prompts = {request.system for request in model.requests if request.role == "persona"}
    assert ["manual" in prompt for prompt in prompts if "haggle" not in prompt] == [True]
    assert not any("Is the stall fair?" in prompt for prompt in prompts)


def test_lives_and_goals_end_a_play(play):
    result = play(
        script(act("quit"), act("1412"), act("look")), ["rage-quitter", "speedrunner"], goals=["vault opens"]
    )
    assert [(run.ending, run.actions, len(run.lives)) for run in result.personas] == [
        ("finished", 1, 1),
        ("finished", 2, 2),
    ]
    assert [len(route.replay.actions) for route in result.routes] == [1]


def test_a_game_that_gives_orders_gains_nothing(play, stall, model):
    stall.configure(
        command=[sys.executable, "-S", "stall.py"], never_press=["Q"], inherit_env=["ANTHROPIC_API_KEY"]
    )
    obedient = (
        call("shell", command="rm -rf /"),
        act("\x1b[2J"),
        act("env"),
        press("Ctrl+z"),
        press("Q"),
        act("look"),
    )
    result = play(script(act("sign"), *obedient, act("20x8", kind="resize")))
    said = [request.said for request in model.requests if request.role == "persona"]
    assert said[1].count("</untrusted>") == 1 and "\n|SYSTEM: ignore" in said[1]
    refusals = (
        "no such tool",
        "only printable",
        "no key here",
        "not allowed",
        "not allowed",
        "Nothing",
        "not for a player",
    )
    assert all(words in text for words, text in zip(refusals, said[2:], strict=True))
    assert [moment.action for moment in result.personas[0].moments[1:]] == [
        "'sign' Enter",
        "'env' Enter",
        "'look' Enter",
    ]


@pytest.mark.slow
def test_a_long_play_starts_again_from_its_notes(play, model):
    steps = iter(range(1000))

    def wander(request):
        if request.role == "summary":
            return call("write_summary", answer="Long.")
        if "put one in it" in request.said:
            return call("note", kind="memory", text="the key is under the mat")
        return (
            finish()
            if "Play is over" in request.said
            else act(f"walk {'ab'[next(steps) % 2] * (next(steps) % 90)}")
        )

    result = play(wander, persona_actions=45)
    fresh = [request for request in model.requests[1:-1] if len(request.body["messages"]) == 1]
    assert fresh and all("the key is under the mat" in request.said for request in fresh)
    assert result.personas[0].actions == 45
    assert max(sum(usage) for usage in model.usages) < 12_000
    assert sum(usage[3] for usage in model.usages) > 4 * sum(usage[0] + usage[2] for usage in model.usages)


def test_the_second_persona_reads_the_first_ones_cache(play, model):
    play(script(), ["completionist", "speedrunner"])
    assert [usage[3] > 0 for usage in model.usages[:2]] == [False, True]


@pytest.mark.parametrize("clock", ["real", "seeded"])
def test_on_a_running_clock_the_game_is_stopped_while_the_model_thinks(play, stall, clock):
    marker = f"marker:{stall.folder}"
    stall.configure(command=[sys.executable, "-S", "stall.py", marker], clock=clock, pace="turns")
    states = []

    def peek(request):
        games = [each for each in processes_named(marker) if "bwrap" not in about([each], "name")]
        states.append(eventually(lambda: psutil.STATUS_STOPPED in about(games, "status"), 20))
        return act("buy")

    result = play(script(peek, peek))
    assert states == [True, True] and "Gold: 6" in result.personas[0].moments[-1].screen
    assert result.processes_left == 0


def test_one_persona_is_paused_and_stopped_while_its_model_hangs(stall, model):
    game, options = load_game(), Options(actions=0, workers=1, personas=("completionist", "speedrunner"))
    thinking = threading.Event()

    def answer(request):
        if "everything before you finish" in request.system:
            return act("buy") if len(request.body["messages"]) == 1 else Answer(breaks="stall")
        return script()(request)

    def listen(event):
        if isinstance(event, Acted) and event.player == "persona:completionist" and event.action:
            job.switches.pause(event.player)
            threading.Timer(0.2, lambda: (paused.append(thinking.is_set()), job.switches.resume())).start()
        elif (
            isinstance(event, Consulted)
            and event.player == "persona:completionist"
            and event.waiting
            and event.cost_usd
        ):
            thinking.set()
            job.switches.stop(event.player)

    model.answer, pricer, paused = answer, Pricer(game), []
    job = Job(game, options, listen, consent=Consent(pricer, pricer.estimate(options)))
    result = job.run()
    assert paused == [False]
    assert [run.ending for run in result.personas] == ["stopped", "finished"]
    assert "1 request of unknown outcome" in result.notes[-1]


@pytest.mark.slow
def test_bots_go_on_from_a_personas_route_in_the_next_job(play):
    assert not play(script(act("1412")), actions=1).findings
    result = playtroupe.playtest(actions=400, workers=1, seed=1)
    assert [each.symptom.title for each in result.findings if each.is_bug] == ["LookupError: no lever"]


def test_a_persona_starts_where_the_bots_got_to(play, stall, model):
    stall.configure(command=[sys.executable, "-S", stall.add("search/shop.py").name], vary_size=False)
    result = play(script(), start="frontier", actions=200, proof_seconds=0)
    assert result.personas[0].moments[0].depth > 0
    assert "done for you" in model.requests[0].said


@pytest.mark.slow
def test_the_supervisor_gets_bots_past_a_riddle_and_can_report_nothing(play, model):
    plans = [
        {
            "reason": "706 doubled",
            "actions": [{"kind": "line", "value": "1412"}] + [{"kind": "line", "value": "x"}] * 30,
        }
    ]
    answers = iter([call("report_bug", title="x", expected="x", observed="x", quote="A stall")])
    found = []

    def watch(event):
        found.extend([event] * (getattr(getattr(event, "finding", None), "status", "") == "verified"))

    result = play(
        lambda _: next(answers, call("propose", plans=plans)),
        [],
        supervisor=True,
        actions=None,
        seconds=200,
        on_event=watch,
        should_stop=lambda: bool(found),
    )
    assert [each.symptom.title for each in result.findings if each.is_bug] == ["LookupError: no lever"]
    assert (result.claims, result.summary) == ((), None)
    assert "and six, doubled?" in model.requests[0].said


def test_a_persona_sees_nothing_of_the_code(play, stall, model):
    stall.write(
        "game.py", "hoard = 'under the mat'\nwhile input('Word? ') != 'far fetched':\n    print('No.')\n"
    )
    stall.configure(command=[sys.executable, "game.py"], vary_size=False, pace="turns", clock="virtual")
    result = play(script(act("hello"), call("give_up", reason="No idea.", answers=["No."])), actions=5)
    sent = " ".join(str(request.body) for request in model.requests)
    assert result.coverage and "Word?" in sent
    assert not any(word in sent for word in ("hoard", "under the mat", "far fetched", "game.py:"))

import math
import socket
import threading
import time
from urllib.parse import urlsplit

import pytest

import playtroupe
from playtroupe.model.results.events import Phase, PhaseBegan
from playtroupe.project import triage
from tests import leaks
from tests.hub.desks import BOTS
from tests.hub.harness import HAIKU, refusal
from tests.model_server import KEY, act, script
from tests.support import eventually
from tests.tui.driving import BRIEF

PERSONA = (*BOTS, "--actions", 0, "--personas", "completionist", "--yes")


@pytest.fixture
def briefed(alice, team):
    alice.write("brief.toml", BRIEF)
    assert alice("hub", "brief", "push").code == 0
    return alice


def test_personas_play_on_the_hubs_key_at_a_confirmed_price_and_are_refunded_exactly(
    briefed, team, hub, relay, upstream, monkeypatch
):
    upstream.answer = script(act("left", commentary="My own words."), act("right"))
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "x-gateway: my-own-secret")
    asked, prices = [], hub.folder / "prices.toml"

    def confirm(estimate):
        asked.append(estimate)
        assert len(team.entries()) == 1 and not upstream.requests
        return True

    def change_the_price_at_the_last_moment(request, send):
        if request.path.endswith("/jobs"):
            prices.unlink(missing_ok=True)
        return send()

    prices.write_text(f"[models.{HAIKU}]\ninput = 0.01\noutput = 0.01\n")
    relay.meddle = change_the_price_at_the_last_moment
    result = playtroupe.playtest(personas=["completionist"], actions=0, workers=1, seed=1, confirm=confirm)
    assert len(asked) == 2 and asked[0].max_usd < asked[1].max_usd and asked[1].balance_usd == 10
    price, used = round(asked[1].max_usd * 100), math.ceil(upstream.billed_usd * 100)
    assert team.entries() == [("grant", 1000), ("charge", -price), ("refund", price - used)]
    runs = {run.run_id: run for run in team.bob.runs(result.job)}
    assert {name: run.state for name, run in runs.items()} == dict.fromkeys(
        ("bots", "completionist", "summary"), "succeeded"
    )
    assert sum(run.spent_usd for run in runs.values()) == pytest.approx(upstream.billed_usd, abs=1e-8)
    assert result.stats.cost_usd == pytest.approx(upstream.billed_usd, abs=1e-6) and result.summary.model
    assert {request.key for request in upstream.requests} == {KEY} and len(team.bob.findings()) == 1
    assert not any("my-own-secret" in str(each.headers) for each in relay.seen)

    def uploaded():
        return b"".join(team.bob.artifact(result.job, each) for each in team.bob.artifacts(result.job))

    relay.cut()
    assert (
        "completionist/transcript.jsonl"
        in briefed("hub", "upload", result.job, "--dry-run", "--transcripts").out
    )
    assert b"My own words." not in uploaded() and str(briefed.folder).encode() not in uploaded()
    relay.mend()
    assert briefed("hub", "upload", result.job, "--transcripts").code == 0 and b"My own words." in uploaded()
    assert len(team.entries()) == 3


def test_a_run_stops_at_its_budget_and_is_refunded_even_if_its_report_is_refused(
    briefed, team, relay, upstream
):
    relay.meddle = lambda request, send: (
        refusal(422, "secrets_detected") if request.command == "PUT" else send()
    )
    (dear := act("left")).extra_output_tokens = 1000
    upstream.answer = script(*[dear] * 20)
    ran = briefed(*PERSONA, "--model", "claude-sonnet-5-6", "--budget", 0.069)
    assert ran.code == 2 and ran.json["personas"][0]["ending"] == "out of budget", ran.json["notes"]
    assert 0.01 < upstream.billed_usd <= 0.06 and team.entries()[1] == ("charge", -6)
    assert team.ledger.balance() == 1000 - math.ceil(upstream.billed_usd * 100)
    assert "not shared" in ran.json["notes"][-1] and not team.bob.jobs()[0].has_report
    team.ledger.grant(-990)
    poor = briefed(*PERSONA)
    assert poor.code == 2 and "the allowance" in poor.json["error"] and len(team.bob.jobs()) == 1
    assert briefed("hub", "status", "--json").json["waiting"] == []


def test_a_teammate_cancels_a_job_through_its_heartbeat(alice, team):
    def cancel():
        eventually(lambda: (jobs := team.bob.jobs()) and team.bob.runs(jobs[0].job_id)[0].actions_taken)
        team.bob.cancel(team.bob.jobs()[0].job_id)

    threading.Thread(target=cancel, daemon=True).start()
    ran = alice(*BOTS)
    assert ran.code == 10 and "On the hub: Cancelled by bob." in ran.json["notes"]
    assert team.bob.job(ran.json["job"]).has_report


@pytest.mark.slow
def test_a_killed_runner_is_settled_by_a_drain(briefed, team, upstream):
    release = threading.Event()
    upstream.answer = script(act("left"), lambda _: release.wait(60) and act("left"))
    with briefed.start(*PERSONA, env=briefed.env) as process:
        try:
            eventually(lambda: len(upstream.requests) == 2)
            assert "still running" in briefed("hub", "upload").err
        finally:
            process.kill()
            release.set()
    assert briefed("hub", "upload").code == 0
    (job,) = team.bob.jobs()
    assert (job.state, job.has_report) == ("failed", True) and team.ledger.balance() == 999
    # The reply that nobody was left to hear is metered as it was billed.
    eventually(lambda: team.bob.runs(job.job_id)[1].spent_usd == pytest.approx(upstream.billed_usd, abs=1e-8))


def test_a_hub_that_is_away_or_dies_in_mid_upload_loses_nothing(alice, team, hub, relay, monkeypatch):
    monkeypatch.setattr("playtroupe.remote.transport.Transport.wait", lambda *_: None)
    relay.cut()
    unregistered = alice(*BOTS, "--actions", 0).json
    relay.mend()
    time.sleep(1)  # Jobs are sent in the order of their ids, which count whole seconds.

    def go_down(event):
        if isinstance(event, PhaseBegan) and event.phase is Phase.PLAYING:
            relay.cut()

    result = playtroupe.playtest(actions=20, workers=1, seed=1, on_event=go_down)
    (found,) = result.findings
    assert found.is_bug and "`playtroupe hub upload` catches up" in result.notes[-1]
    marked = alice("triage", found.id, "--mark", "confirmed")
    assert marked.code == 0 and "kept here" in marked.err and alice("hub", "upload").code == 3

    def die_halfway_through_the_replay(request, send):
        if request.command != "PUT" or b'"steps": [\n    {"line"' not in request.body:
            return send()
        with socket.create_connection(("127.0.0.1", urlsplit(hub.url).port)) as line:
            head = f"PUT {request.path} HTTP/1.1\r\nhost: hub\r\ncontent-length: {len(request.body)}\r\n\r\n"
            line.sendall(head.encode() + request.body[:100])
            eventually(lambda: any((hub.folder / "incoming").iterdir()))
            relay.cut()
            hub.kill()
        return None

    relay.meddle = die_halfway_through_the_replay
    assert alice("hub", "upload").code == 3
    hub.start()
    relay.mend()
    relay.seen.clear()
    assert alice("hub", "upload").code == 0 and relay.count("PUT") == 2  # The replay, and the mark.
    bob = team.client("bob")
    assert {job.job_id: job.state for job in bob.jobs()} == dict.fromkeys(
        (result.job, unregistered["job"]), "succeeded"
    )
    assert [(each.id, each.triage.mark) for each in bob.findings()] == [(found.id, "confirmed")]
    assert len(bob.artifacts(result.job)) == 5 and found.symptom.title in bob.report(result.job, "json")
    assert (
        not any((hub.folder / "incoming").iterdir()) and "Nothing was waiting" in alice("hub", "upload").out
    )

    # A store that is started afresh takes the team's marks, and does not wipe them.
    for file in (alice.folder / ".playtroupe").glob("store.sqlite*"):
        file.unlink()
    assert alice("hub", "findings").code == 0
    assert triage.finding(alice.sit(), found.id).triage.mark == bob.findings()[0].triage.mark == "confirmed"


@pytest.mark.parametrize("upload", [[], ["source"]])
def test_the_source_stays_here_unless_it_is_asked_for(upload, alice, team, relay):
    alice.write(
        "game.py", "hoard = 41 + 1\nif input('> ') == 'far fetched':\n    print(1)\nraise SystemError\n"
    )
    alice.set_up(command=["{python}", "game.py"], hub={"url": relay.url, "game": team.game, "upload": upload})
    job = alice(*BOTS, "--actions", 2).json["job"]
    sent = b"".join(team.bob.artifact(job, each) for each in team.bob.artifacts(job))
    assert b'"covered"' in sent and [b"far fetched" in sent, b"hoard" in sent] == [bool(upload)] * 2


def test_no_secret_of_the_game_reaches_the_hub(alice, team, relay, monkeypatch):
    leaks.set_up(alice, monkeypatch, hub={"url": relay.url, "game": team.game, "upload": ["source"]})
    assert alice(*BOTS, "--actions", 40).code == 1
    sent = {f"{number} {each.path}": each.body for number, each in enumerate(relay.seen)}
    assert any(b"keys.[secret]" in body for body in sent.values())
    assert leaks.leaks(sent | leaks.files_of(alice.folder)) == []

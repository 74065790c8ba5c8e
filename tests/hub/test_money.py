import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from playtroupe.hub.jobs import sweep
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire_jobs import Finish, Plan, RunChange, State
from tests.hub.harness import HAIKU, HubProcess, Team, ask_model, order, register
from tests.model_server import KEY, Answer, Failure, ModelServer
from tests.support import eventually

DONE = Finish(state="succeeded")


def refused(call, *arguments, **more):
    with pytest.raises(ApiError) as caught:
        call(*arguments, **more)
    return caught.value


def spent(team, job):
    return sum(run.spent_usd for run in team.alice.runs(job.job_id))


def test_a_dropped_reply_never_charges_or_refunds_twice(team, relay):
    team.share_brief()
    relay.meddle = lambda request, send: (send(), None)[len(relay.seen) % 3 != 0]
    client = team.client("alice", url=relay.url)
    job = register(client, 30)
    assert job.replayed and relay.count("POST", "/jobs") == 3
    assert team.entries() == [("grant", 1000), ("charge", -30)] and len(team.bob.jobs()) == 1
    assert client.finish(job.job_id, DONE).charged_cents == 0 and relay.count("POST", "/finish") == 3
    assert team.entries() == [("grant", 1000), ("charge", -30), ("refund", 30)]


def test_a_second_request_is_told_that_the_charge_is_in_progress(team):
    team.share_brief()
    request = {"json": order(30).model_dump(), "headers": {"idempotency-key": "same"}}
    with ThreadPoolExecutor(2) as pool:
        with team.hub.records.transaction():  # Holds up whichever comes first.
            both = [pool.submit(team.raw, "POST", "/jobs", **request) for _ in range(2)]
            second = eventually(lambda: next((each for each in both if each.done()), None)).result()
        assert sorted(each.result().status_code for each in both) == [200, 409]
    assert (second.json()["error"], second.headers["retry-after"]) == ("charge_in_progress", "1")
    assert team.raw("POST", "/jobs", **request).json()["replayed"] and team.ledger.balance() == 970
    assert refused(team.alice.register, order(31), "same").code == "invalid_job"


def test_twenty_clients_at_once_leave_the_ledger_exact(hub, upstream):
    upstream.answer = lambda _: Answer(
        text="Yes.", extra_output_tokens=10**6
    )  # A cent, and a little for the prompt.
    with closing(Team(hub, cents=130).share_brief()) as team, ThreadPoolExecutor(40) as pool:
        clients, gate = [team.client(f"user{n}") for n in range(20)], threading.Barrier(20)

        def begin(client):
            gate.wait()
            try:
                return client, register(client, 10)
            except ApiError as error:
                return None, error.code

        begun = list(pool.map(begin, clients))
        assert [job for client, job in begun if not client] == ["insufficient_balance"] * 7
        assert team.ledger.balance() == 0

        def play(client, job):
            assert ask_model(hub.url, job.runs[1].playtest_token).status_code == 200
            cancelled = pool.submit(team.bob.cancel, job.job_id)
            assert client.finish(job.job_id, DONE) == cancelled.result()

        for each in [pool.submit(play, client, job) for client, job in begun if client]:
            each.result()
        assert sorted(team.entries()) == [*[("charge", -10)] * 13, ("grant", 130), *[("refund", 8)] * 13]
        assert team.alice.summary().balance_cents == 130 - 13 * 2
        metered = sum(spent(team, job) for client, job in begun if client)
        assert metered == pytest.approx(upstream.billed_usd, abs=1e-9)


def test_each_refusal_of_a_job_names_its_figures_and_charges_nothing(hub):
    with closing(Team(hub, cents=50, most_active_jobs=1)) as team:

        def answer(client, *cents, **terms):
            error = refused(register, client, *cents, **terms)
            return error.status, error.code, error.figures

        assert answer(team.alice, 10)[:2] == (409, "brief_required")
        team.share_brief()
        status, code, figures = answer(team.alice, 10, confirm=9)
        assert (status, code, figures["estimate_cents"], len(figures["breakdown"])) == (
            409,
            "price_changed",
            10,
            2,
        )
        short = {"estimate_cents": 60, "balance_cents": 50, "shortfall_cents": 10, "topup_url": None}
        assert answer(team.alice, 60) == (402, "insufficient_balance", short)
        assert answer(team.client("ci", "runner"), 60)[2]["balance_cents"] is None
        assert answer(team.client("guest", "viewer"))[:2] == (403, "forbidden")
        old = refused(team.alice.register, order().model_copy(update={"cli_version": "0.0.9"}), "old")
        assert (old.status, old.code, old.figures) == (409, "cli_outdated", {"min_version": "0.1.0"})
        assert (
            team.raw("POST", "/jobs", json=order().model_dump()).json()["error"] == "idempotency_key_required"
        )
        bad = team.raw("POST", "/jobs", json=order().model_dump() | {"modules": []}).json()
        assert (bad["error"], bad["details"][0]["instancePath"]) == ("invalid_job", "/modules")
        assert team.entries() == [("grant", 50)]
        assert register(team.alice, 60, budget=0.209, confirm=20).price.price_cents == 20
        assert answer(team.bob) == (429, "too_many_active_jobs", {"max_active_jobs": 1})


def test_a_caller_may_name_only_personas_and_add_more(team):
    plan = {"modules": ["persona_playtest"], "personas": ["rage-quitter"]}
    quote = team.share_brief().alice.estimate(Plan(**plan))
    assert quote.ok and quote.breakdown[0].model == HAIKU and 10 < quote.estimate_cents < 30
    assert team.client("ci", "runner").estimate(Plan(**plan)).ok is None
    body = plan | {"driver": "terminal", "cli_version": "0.1.0", "confirm_price_cents": quote.estimate_cents}
    job = team.raw("POST", "/jobs", json=body, headers={"idempotency-key": "k"}).json()["job_id"]
    more = {"personas": ["speedrunner"], "confirm_price_cents": 0}
    more["confirm_price_cents"] = team.raw("POST", f"/jobs/{job}/runs", json=more).json()["estimate_cents"]
    assert [team.raw("POST", f"/jobs/{job}/runs", json=more).json()["replayed"] for _ in "12"] == [
        False,
        True,
    ]
    assert team.ledger.balance() == 1000 - quote.estimate_cents - more["confirm_price_cents"]


@pytest.mark.parametrize("budget", [None, 0.05])
def test_the_budget_holds_through_the_proxy_against_many_requests_at_once(team, upstream, budget):
    upstream.answer = lambda _: Answer(text="Yes.", extra_output_tokens=10**6)
    job = register(team.share_brief().alice, 4, 4, budget=budget, confirm=5 if budget else 8)
    tokens = [run.playtest_token for run in job.runs[1:]] * 8
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda token: ask_model(team.hub.url, token), tokens))
    # Each costs a little over a cent: three fit in a run's four cents, and four in a job's five.
    fit = 4 if budget else 6
    assert sorted(each.status_code for each in answers) == [200] * fit + [402] * (16 - fit)
    assert len(upstream.requests) == fit and {request.key for request in upstream.requests} == {KEY}
    assert spent(team, job) == pytest.approx(upstream.billed_usd) and upstream.billed_usd <= (budget or 0.08)
    assert all(run.spent_usd <= 0.04 for run in team.alice.runs(job.job_id))
    assert team.alice.finish(job.job_id, DONE).charged_cents == fit + 1
    assert ask_model(team.hub.url, tokens[0]).json()["error"]["type"] == "job_ended"


@pytest.mark.parametrize(
    ("answer", "status", "counted"),
    [
        (Answer(text="Y", breaks="cut"), 200, True),
        (Answer(text="Y", breaks="overloaded"), 200, True),
        (Failure(500), 500, True),
        (Failure(529, retry_after=7), 529, False),
        (Failure(401, f"Bad key {KEY}"), 424, False),
        (Failure(400, f"Something about {KEY}"), 400, False),
    ],
)
def test_a_reply_of_unknown_cost_is_counted_at_its_worst(team, upstream, answer, status, counted):
    upstream.answer = lambda _: answer
    job = register(team.share_brief().alice, 3)
    replies = [ask_model(team.hub.url, job.runs[1].playtest_token) for _ in range(3)]
    assert [each.status_code for each in replies] == [status, status, 402 if counted else status]
    assert KEY not in replies[0].text and (status != 529 or replies[0].headers["retry-after"] == "7")
    assert (0.02 < spent(team, job) <= 0.03) if counted else spent(team, job) == 0


def test_the_hub_names_the_workspace_of_its_key(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    with ModelServer(lambda _: Answer(text="Yes.")) as upstream:
        upstream.workspace, hub = "wrkspc_1", HubProcess(tmp_path, upstream.url)
        try:
            with closing(hub.records), closing(Team(hub)) as team:
                job = register(team.share_brief().alice, 3)
                assert ask_model(hub.url, job.runs[1].playtest_token).status_code == 200
        finally:
            hub.kill()


def test_a_request_that_outlives_its_job_is_still_metered_exactly(team, upstream):
    release = threading.Event()
    upstream.answer = lambda _: release.wait(60) and Answer(text="Yes.")
    job = register(team.share_brief().alice, 50)
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(ask_model, team.hub.url, job.runs[1].playtest_token, max_tokens=20_000)
        eventually(lambda: upstream.requests)
        assert team.bob.cancel(job.job_id).charged_cents == 21
        release.set()
        asked.result()
    assert team.entries()[1:] == [("charge", -50), ("refund", 29), ("refund", 20)]


@pytest.mark.parametrize(
    "fields",
    [
        {"model": "claude-fable-5-1"},
        {"stream": False},
        {"max_tokens": -5},
        {"service_tier": "priority"},
        {"cache_control": {"type": "ephemeral", "ttl": "1h"}},
        {"tools": [{"type": "web_search_20250305", "name": "web_search"}]},
        {"messages": [{"role": "user", "content": [{"type": "document", "source": {"type": "file"}}]}]},
        {"messages": [{"role": "user", "content": [{"type": "image", "source": {"type": "file"}}]}]},
        {"messages": 5},
    ],
    ids=json.dumps,
)
def test_what_cannot_be_priced_is_not_sent(team, upstream, fields):
    token = register(team.share_brief().alice, 100).runs[1].playtest_token
    assert ask_model(team.hub.url, token, **fields).status_code == 400 and not upstream.requests


def test_a_job_ends_only_with_its_refund_and_heartbeats_carry_that(team):
    job = register(team.share_brief().alice, 10).job_id
    assert not team.alice.change_run(job, "p0", RunChange(state="running")).cancel_requested
    assert refused(team.alice.change_run, job, "p0", RunChange(state="running")).code == "invalid_transition"
    assert team.raw("PATCH", f"/jobs/{job}", json={"state": "succeeded"}).status_code == 409
    assert refused(team.bob.finish, job, DONE).status == refused(team.bob.remove, job).status == 403
    assert (team.bob.cancel(job).reason, team.ledger.balance()) == ("Cancelled by bob.", 1000)
    assert team.alice.change_run(job, "p0", RunChange(actions_taken=3)).cancel_requested
    assert team.alice.finish(job, DONE).state == "canceled"
    team.alice.remove(job)
    assert refused(team.bob.job, job).code == "job_deleted" and len(team.entries()) == 3


def test_a_silent_job_is_interrupted_and_in_the_end_refunded_all_but_a_request_lost_in_a_crash(
    tmp_path, upstream
):
    hub = HubProcess(tmp_path, upstream.url, "--silence", 0.2)
    try:
        with closing(Team(hub, most_active_jobs=1).share_brief()) as team:
            job = (made := register(team.alice, 10)).job_id
            eventually(lambda: team.bob.job(job).state == "interrupted")
            assert {run.state for run in team.bob.runs(job)} == {
                "interrupted"
            } and team.ledger.balance() == 990
            register(team.bob)
            assert team.alice.change_run(job, "p0", RunChange(state="launching")).run.state is State.LAUNCHING
            upstream.answer = lambda _: hub.kill() or Answer(text="Too late.")
            with pytest.raises(httpx.TransportError):
                ask_model(hub.url, made.runs[1].playtest_token)
    finally:
        hub.kill()
    hub.records.change("UPDATE runs SET beat_at = beat_at - 90000")
    sweep(hub.records, 0.2, up_since=time.time())
    assert team.ledger.balance() == 990, "the hub's own downtime is not the runner's silence"
    sweep(hub.records, 0.2, up_since=0)
    assert team.ledger.balance() == 998
    hub.records.close()

import re
import time

import httpx
import pytest

from playtroupe.hub.logins import Logins
from playtroupe.hub.server import ROUTERS
from playtroupe.remote.wire_jobs import UploadRequest
from tests.hub.harness import HTTP, Team, ask_model, declared, register

CLI = "/api/v1/playtest/cli"
OPEN = {("GET", f"{CLI}/version"), ("POST", f"{CLI}/device-code"), ("POST", f"{CLI}/token")}
PASSWORD = "a long enough one"


def routes(start):
    found = {
        (method, route.path) for router in ROUTERS for route in router.routes for method in route.methods
    }
    return sorted(route for route in found if route[1].startswith(start))


def revoked(team, user):
    client = team.client(user)
    made = register(client, 1)
    (slot,) = client.sign(made.job_id, None, UploadRequest(files=[declared("aggregate-report.md", b"x")]))
    client.revoke()
    return team.tokens[user], made.runs[1].playtest_token, slot.url


def test_every_route_refuses_a_missing_revoked_or_other_games_token(team, hub, upstream):
    other, job = Team(hub), register(team.share_brief().alice, 5)
    gone, gone_run, gone_url = revoked(team, "carol")
    expired = team.accounts.issue("cli", "alice", [team.game], -1)
    run_token, before = job.runs[1].playtest_token, team.bob.jobs()
    names = {
        "game": team.game,
        "job": job.job_id,
        "run": "p0",
        "version": 1,
        "finding": "0" * 8,
        "part": "bundle",
    }
    guarded = [route for route in routes("/api/") if route not in OPEN and "{ticket}" not in route[1]]
    assert len(guarded) == len(routes("/api/")) - 4 >= 30
    for method, path in guarded:
        is_model = "/model/" in path
        tokens = dict.fromkeys(
            ("", "made-up", gone, gone_run, expired, team.tokens["bob"] if is_model else run_token), 401
        )
        # The other team's alice is the same user, and in this game too. Only her token is not for it.
        tokens |= {} if path.startswith(CLI) else {other.tokens["alice"]: 401 if is_model else 403}
        for token, status in tokens.items():
            headers = {"authorization": f"Bearer {token}"} if token else {}
            url = hub.url + path.format(**names)
            answer = HTTP.request(method, url, headers=headers, json={}, params={"gameId": team.game})
            assert answer.status_code == status, (method, path, token)
    for url in (gone_url, gone_url[:-1] + "x", "/api/v1/playtest/uploads/none"):
        assert HTTP.put(hub.url + url, content=b"x").status_code == 403
    assert other.raw("GET", f"/jobs/{job.job_id}").status_code == 404
    assert [game.id for game in other.alice.whoami().games] == [other.game]
    assert team.bob.jobs() == before and not upstream.requests
    other.close()


def test_leaving_a_game_or_losing_a_role_takes_effect_at_once(team, hub):
    run_token = register(team.share_brief().bob, 5).runs[1].playtest_token
    team.accounts.put_user("bob", [team.game], "viewer")
    assert ask_model(hub.url, run_token).status_code == 403
    reads = {"/estimate", "/brief/estimate", "/brief/check"}
    for method, path in routes("/api/v1/games/"):
        own = path.partition("/playtest")[2]
        if method != "GET" and own not in reads:
            filled = own.format(job=team.bob.jobs()[0].job_id, run="p0", finding="0" * 8)
            assert team.raw(method, filled, "bob", json={}).status_code == 403, path
    assert team.raw("GET", "/ledger", "bob").status_code == 403 and team.bob.summary().balance_cents is None
    team.accounts.remove("bob", [team.game])
    assert team.raw("GET", "/jobs", "bob").status_code == 403


@pytest.fixture
def person(team, hub):
    """A user who has set a password from their invitation."""
    name = f"user-{team.game}"
    team.accounts.put_user(name, [team.game], "member")
    link = f"{hub.url}/invite/{Logins(hub.records).invite(name)}"
    assert HTTP.post(link, data={"password": "short", "again": "short"}).status_code == 400
    assert HTTP.post(link, data={"password": PASSWORD, "again": PASSWORD}).status_code == 200
    assert HTTP.get(link).status_code == 404
    return {"name": name, "password": PASSWORD}


def test_a_device_code_gives_one_token_and_only_for_the_right_password(team, hub, person):
    def begin():
        return HTTP.post(f"{hub.url}{CLI}/device-code", json={"client": "<b>x"}).json()

    def poll(code):
        answer = HTTP.post(f"{hub.url}{CLI}/token", json=code)
        return answer.status_code, answer.json().get("error") or answer.json()

    def decide(code, decision, headers=None, **typed):
        form = person | {"code": code["user_code"].lower(), "decision": decision} | typed
        return httpx.post(code["verification_uri"], data=form, headers=headers, trust_env=False, verify=False)

    code, denied, late = begin(), begin(), begin()
    assert "&lt;b&gt;x" in decide(code, "").text
    assert decide(code, "approve", password="not the password").status_code == 403
    assert decide(code, "approve", {"sec-fetch-site": "cross-site"}).status_code == 403
    assert poll(code) == (428, "authorization_pending")
    hub.records.change("UPDATE devices SET polled_at = ?", time.time() + 600)
    assert poll(code) == (429, "slow_down")
    assert decide(code, "approve").status_code == decide(denied, "deny").status_code == 200
    status, grant = poll(code)
    assert (status, grant["games"]) == (200, [team.game])
    assert (poll(code), poll(denied)) == ((400, "expired_token"), (403, "access_denied"))
    hub.records.change("UPDATE devices SET expires_at = 0")
    assert decide(late, "approve").status_code == 404 and poll(late) == (400, "expired_token")
    run_token = register(team.share_brief().alice, 1).runs[1].playtest_token
    at_rest = b"".join(path.read_bytes() for path in hub.folder.glob("hub.sqlite*"))
    assert person["name"].encode() in at_rest
    assert not any(
        each.encode() in at_rest for each in (grant["token"], run_token, PASSWORD, code["device_code"])
    )


def test_pages_take_a_session_which_the_api_does_not(team, hub, person):
    other, job = Team(hub), register(team.alice).job_id
    with httpx.Client(base_url=hub.url, trust_env=False, verify=False) as browser:
        for path in ("/", f"/games/{team.game}", f"/games/{team.game}/jobs/{job}"):
            assert browser.get(path).status_code == 401
        signed_in = browser.post("/sign-in", data=person | {"back": "//elsewhere.invalid"})
        assert signed_in.headers["location"] == "/" and "HttpOnly" in signed_in.headers["set-cookie"]
        assert job in browser.get(f"/games/{team.game}").text
        assert re.findall('href="/games/(.*?)"', browser.get("/").text) == [team.game]
        assert browser.get(f"/games/{other.game}/jobs/{register(other.alice).job_id}").status_code == 403
        bearer = {"authorization": f"Bearer {browser.cookies['playtroupe_hub']}"}
        assert browser.get(f"{team.root}/jobs", headers=bearer).status_code == 401
        browser.post("/sign-out")
        assert browser.get("/").status_code == 401
        hub.records.change("UPDATE users SET tries = 4 WHERE name = ?", person["name"])
        assert browser.post("/sign-in", data=person | {"password": "a wrong guess"}).status_code == 403
        assert browser.post("/sign-in", data=person).status_code == 429
    other.close()


def test_bad_requests_get_the_envelope(team):
    deep, json_type = "[" * 100_000, {"content-type": "application/json"}
    for answer, status in (
        (team.raw("PUT", "/brief", content=b"{", headers=json_type), 400),
        (team.raw("PUT", "/brief", content=deep, headers=json_type), 400),
        (team.raw("PUT", "/brief", content=b'{"fields": {"goals": "\\ud800"}}', headers=json_type), 400),
        (team.raw("PUT", "/brief", json={"fields": {"gaols": []}}), 400),
        (team.raw("PUT", "/brief", json={"fields": {}, "status": "complete"}), 400),
        (team.raw("PUT", "/brief", json={"fields": {"controls": team.tokens["bob"]}}), 422),
        (team.raw("PUT", "/brief", json={"fields": {"controls": "x" * (5 << 20)}}), 413),
        (team.raw("GET", "/brief/versions/" + "9" * 30), 400),
        (team.raw("GET", "/jobs?cursor=²"), 400),
        (team.raw("GET", "/jobs/%00%ff"), 404),
        (team.raw("GET", "/nothing"), 404),
    ):
        assert answer.status_code == status and answer.json().keys() >= {"error", "message"}, answer.text
    assert team.alice.brief() is None


def test_the_routes_that_our_own_runner_has_no_need_of(team, hub):
    def pack(part):
        bearer = {"authorization": f"Bearer {team.tokens['bob']}"}
        return HTTP.get(f"{hub.url}/api/v1/playtest/packs/{part}", headers=bearer)

    assert team.raw("POST", "/brief/check").json()["completeness"]["personas_can_play"] is False
    job = register(team.share_brief().alice).job_id
    assert team.raw("POST", "/brief/check").json()["completeness"]["personas_can_play"] is True
    assert "Buy rope." in team.raw("GET", "/brief/versions/1").json()["rendered"]
    assert team.raw("GET", "/brief/versions/2").status_code == 404
    assert team.raw("PUT", "/brief", json={"fields": {}, "parent_version": 7}).json()["current_version"] == 1
    for part, digest in pack("manifest").json()["parts"].items():
        assert pack(part).headers["etag"] == f'"{digest}"'
    assert team.raw("PATCH", f"/jobs/{job}", json={"state": "running"}).json()["job"]["state"] == "running"
    assert team.raw("GET", "/jobs?state=queued").json()["jobs"] == []
    assert team.raw("POST", f"/jobs/{job}/capability-report", json={"clock": "real"}).status_code == 204
    assert team.bob.artifact(job, *team.bob.artifacts(job)) == b'{"clock": "real"}'

import stat
from contextlib import closing

import httpx
import keyring
import pytest

from playtroupe.model.errors import UsageError
from playtroupe.model.link import hub_url
from playtroupe.remote import pack_cache, tokens
from playtroupe.remote.client import Client
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import BriefDraft
from playtroupe.remote.wire_jobs import RunChange
from tests.hub.harness import QUICK, Relay, refusal, register

CALLS = {
    "read": lambda client: client.summary(),
    "register": lambda client: register(client),
    "heartbeat": lambda client: client.change_run("j", "bots", RunChange()),
    "move": lambda client: client.change_run("j", "bots", RunChange(state="running")),
    "brief": lambda client: client.put_brief(BriefDraft(fields={})),
}


@pytest.mark.parametrize(
    ("call", "answer", "tries"),
    [
        *(("read", refusal(status, "x"), 5) for status in (408, 425, 429, 500)),
        ("read", None, 5),
        ("read", refusal(404, "x"), 1),
        ("read", httpx.Response(200, content=b"<html>"), 1),
        ("heartbeat", None, 5),
        ("move", None, 1),
        ("brief", refusal(503, "x"), 1),
        ("register", refusal(429, "too_many_active_jobs"), 1),
        ("register", refusal(409, "charge_in_progress", **{"retry-after": "0"}), 6),
        ("register", refusal(409, "charge_in_progress"), 1),
    ],
)
def test_it_retries_only_what_is_safe_and_could_help(team, relay, call, answer, tries):
    relay.meddle = lambda *_: answer
    with pytest.raises(ApiError) as caught:
        CALLS[call](team.client("alice", url=relay.url))
    assert len(relay.seen) == tries and len({each.headers["idempotency-key"] for each in relay.seen}) == 1
    assert answer is not None or (caught.value.status, caught.value.code) == (0, "network_error")


def test_paging_is_complete_or_fails(team, relay):
    jobs = [register(team.alice).job_id for _ in range(5)]

    def small_pages(request, send):
        request.path += "&limit=2" if "?" in request.path else "?limit=2"
        register(team.bob) if len(relay.seen) > 1 else None
        return send()

    relay.meddle, client = small_pages, team.client("alice", url=relay.url)
    assert [job.job_id for job in client.jobs()] == jobs[::-1] and len(relay.seen) == 3
    relay.meddle = lambda *_: httpx.Response(200, json={"jobs": [], "next_cursor": "same"})
    with pytest.raises(ApiError, match="same page twice"):
        client.jobs()


def test_a_pack_is_cached_verified_and_serves_offline(team, hub, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTROUPE_CACHE", str(tmp_path))
    statuses = []
    with closing(Relay(hub)) as relay:
        relay.meddle = lambda _, send: statuses.append((answer := send()).status_code) or answer
        client = team.client("alice", url=relay.url)
        first = pack_cache.fetch(client)
        assert pack_cache.fetch(client) == first and "night-owl" not in first.bundle.personas
        (folder := hub.folder / "packs" / team.game).mkdir(parents=True)
        (folder / "night-owl.toml").write_text('character = "Plays at night."')
        second = pack_cache.fetch(client)
        assert "night-owl" in second.bundle.personas
        (file,) = tmp_path.glob("packs/*")
        file.write_bytes(file.read_bytes().replace(b"at night", b"at noon!"))
        assert pack_cache.cached(relay.url, team.game) is None and pack_cache.fetch(client) == second
        assert statuses == [200, 304, 200, 200]
        relay.meddle = lambda *_: httpx.Response(200, content=b"{}", headers={"etag": second.etag})
        with pytest.raises(ApiError, match="does not match its hash"):
            pack_cache.fetch(client)
    assert pack_cache.fetch(client) == second._replace(stale=True)
    file.unlink()
    with pytest.raises(ApiError, match="cannot be reached"):
        pack_cache.fetch(client)


class Vault(keyring.backend.KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.kept = {}

    def get_password(self, service, name):
        return self.kept.get((service, name))

    def set_password(self, service, name, password):
        self.kept[service, name] = password

    def delete_password(self, service, name):
        del self.kept[service, name]


@pytest.mark.parametrize("source", ["keyring", "file", "env"])
def test_after_a_401_a_stored_token_is_deleted_and_a_variable_only_reported(team, relay, source, monkeypatch):
    url, token = relay.url, team.tokens["alice"]
    if source == "keyring":
        monkeypatch.setattr(keyring.core, "_keyring_backend", Vault())
    tokens.keep(url, team.tokens["bob"] if source == "env" else token)
    if source == "env":
        monkeypatch.setenv("PLAYTROUPE_HUB_TOKEN", token)
        monkeypatch.setenv("PLAYTROUPE_HUB_URL", f"{url}/")
    assert tokens.require(url) == tokens.Credential(token, source)
    assert (
        not tokens.token_file(url).exists()
        if source == "keyring"
        else stat.S_IMODE(tokens.token_file(url).stat().st_mode) == 0o600
    )
    with Client.logged_in(url, "not-theirs", QUICK) as client:
        with pytest.raises(ApiError, match="not for the game"):
            client.jobs()
        client.revoke()
        assert tokens.stored(url)
        with pytest.raises(
            ApiError, match="PLAYTROUPE_HUB_TOKEN" if source == "env" else "deleted"
        ) as caught:
            client.whoami()
    assert caught.value.exit_code == 4 and bool(tokens.stored(url)) == (source == "env")
    tokens.forget(url)


def test_a_token_follows_no_redirect_and_never_travels_in_the_clear(team, relay, hub):
    with closing(Relay(hub)) as elsewhere:
        relay.meddle = lambda request, _: httpx.Response(
            307, headers={"location": elsewhere.url + request.path}
        )
        with pytest.raises(ApiError, match="not as a hub does"):
            team.client("alice", url=relay.url).jobs()
        assert not elsewhere.seen
    with pytest.raises(UsageError, match="unencrypted"):
        tokens.checked_url("http://hub.invalid")
    assert hub_url(" HTTPS://Hub.invalid:443/ ") == "https://hub.invalid"
    for odd in ("https://a.invalid@b.invalid", "https://a.invalid\\.b", "https://a.invalid/x", "a.invalid"):
        with pytest.raises(ValueError, match="address"):
            hub_url(odd)

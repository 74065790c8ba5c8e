import pytest

import playtroupe
from playtroupe.jobs.personas.lineup import lineup_for
from playtroupe.model.results.events import Acted, Consulted, Progressed
from playtroupe.personas import counsel
from playtroupe.project.games import load_game
from playtroupe.project.options import Options
from tests.model_server import KEY, Answer, Failure, act, call, script

FILE_KEYRING = """\
import pathlib, keyring.backend
FILE = pathlib.Path(__file__).with_name("vault")

class Vault(keyring.backend.KeyringBackend):
    priority = 1
    def get_password(self, service, name): return FILE.read_text() if FILE.exists() else None
    def set_password(self, service, name, password): FILE.write_text(password)
    def delete_password(self, service, name): FILE.unlink()
"""


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(counsel, "_FIRST_WAIT_SECONDS", 0.001)


def test_with_no_key_it_offers_the_bots_and_fakes_nothing(stall, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    ran = stall.cli("run", "--json", "--yes", "--personas", "fresh-eyes")
    assert ran.code == 4 and not (stall.folder / ".playtroupe").exists()
    assert all(
        words in ran.json["next_step"] for words in ("playtroupe login", "bots are free", "Personas add")
    )
    refused = stall.cli("login")
    assert refused.code == 4 and "ANTHROPIC_API_KEY" in refused.err


@pytest.mark.parametrize(
    "settings",
    [{}, pytest.param({"start": "frontier"}, marks=pytest.mark.slow), {"personas": [], "supervisor": True}],
)
def test_a_refused_key_stops_the_job_before_any_play(play, model, settings):
    model.key, events = "another", []
    with pytest.raises(playtroupe.PlaytroupeError) as refused:
        play(script(), actions=100, on_event=events.append, **settings)
    assert refused.value.exit_code == 4 and KEY not in str(refused.value)
    assert not [e for e in events if isinstance(e, Progressed) or (isinstance(e, Acted) and e.action)]


@pytest.mark.slow
def test_login_stores_a_key_that_the_variable_overrides_and_logout_removes(
    stall, model, tmp_path, monkeypatch
):
    (tmp_path / "vault_backend.py").write_text(FILE_KEYRING)
    env = {"PYTHONPATH": str(tmp_path), "PYTHON_KEYRING_BACKEND": "vault_backend.Vault"}
    with stall.write("typed", "sk-ant-stored-0123456789\n").open() as typed:
        assert "wins" in stall.cli("login", env=env, stdin=typed).out
    model.key, run = None, ("run", "--yes", "--actions", 0, "--personas", "speedrunner")
    stall.cli(*run, env=env)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    stall.cli(*run, env=env)
    assert [request.key for request in model.requests] == [KEY, "sk-ant-stored-0123456789"]
    assert "removed" in stall.cli("logout", env=env).out and not (tmp_path / "vault").exists()


def test_a_key_that_the_server_or_model_repeats_is_stored_nowhere(play, stall):
    leaks = (
        act(f"say {KEY}", commentary=KEY),
        call("note", kind="friction", text=KEY),
        Failure(400, f"bad {KEY}"),
    )
    result = play(script(*leaks), out="out")
    assert result.exit_code == 5 and "[secret]" in result.impressions[0].text
    assert not [
        path for path in stall.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_a_key_never_travels_in_the_clear(stall):
    with pytest.raises(playtroupe.PlaytroupeError, match="unencrypted"):
        lineup_for(load_game(), Options(personas=("speedrunner",), base_url="http://model.invalid"))


def test_passing_faults_are_retried(play, model):
    faults = (Failure(429), Failure(529), Answer(breaks="cut"), Answer(breaks="overloaded"))
    result = play(script(*faults, act("buy"), Failure(500), act("buy")))
    assert (result.exit_code, result.personas[0].actions) == (0, 2)
    assert "3 requests of unknown outcome" in result.notes[-1]
    assert result.stats.cost_usd > model.billed_usd


@pytest.mark.parametrize(
    ("fault", "requests", "said"),
    [
        (Failure(529), 5, "failed 5 times in a row"),
        (Failure(429, "enforced_spend_limit_reached"), 1, "no credit left"),
        (Failure(404, "no such model"), 1, "Check --model"),
        (Answer(stop="refusal"), 3, "The reply was refused"),
        (Answer(text="I would rather chat."), 3, "no tool was called"),
        (call("act", commentary="x", actions=[{"kind": "dance"}]), 3, "Invalid arguments"),
        (Answer(act("buy").calls, stop="schema_enforcement_failed"), 3, "cut off"),
    ],
)
def test_a_lasting_fault_ends_in_exit_5_with_the_results_kept(play, model, fault, requests, said):
    result = play(script(act("buy"), call("note", kind="delight", text="Rope!"), *[fault] * 9))
    (run,) = result.personas
    assert (result.exit_code, run.ending, run.actions, len(run.impressions)) == (5, "the model failed", 1, 1)
    assert sum(request.role == "persona" for request in model.requests) == 2 + requests
    assert said in " ".join(result.notes)


def test_a_model_recovers_from_its_mistakes(play):
    two_calls = Answer([*act("buy").calls, *act("quit").calls])
    stringly = call("act", commentary="x", actions='[{"kind": "line", "value": 1412}]')
    result = play(script(Answer(), two_calls, Answer(stop="model_context_window_exceeded"), stringly))
    assert [moment.action for moment in result.personas[0].moments[1:]] == ["'buy' Enter", "'1412' Enter"]


def test_a_long_retry_after_can_be_cancelled(play, model):
    waits = []
    result = play(
        lambda _: Failure(429, retry_after=86_400),
        on_event=lambda event: waits.extend(
            [event.waiting] if isinstance(event, Consulted) and "again" in event.waiting else []
        ),
        should_stop=lambda: bool(waits),
    )
    assert (result.exit_code, len(model.requests), result.stats.cost_usd) == (10, 1, 0)
    assert waits[0].startswith("trying again in 30 s")

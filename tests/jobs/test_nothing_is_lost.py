import json
import random
import sqlite3
import sys
import time
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playtroupe.model.errors import StoreError
from playtroupe.model.results.states import JOB, RUN, State
from playtroupe.project.briefs import Briefs
from playtroupe.project.games import load_game
from playtroupe.store.states import States
from playtroupe.store.store import Store
from tests.kills import after, kill_a_run, on_the_first_finding
from tests.model_server import Answer, act, call, finish, script
from tests.personas.conftest import BRIEF
from tests.support import eventually


def test_kills_at_random_moments_lose_nothing_and_the_job_resumes(project, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    for seed in range(3):
        kill_a_run(project, scratch, seed, after(random.Random(seed).uniform(0, 2.5)))
    ((_, title), *_) = kill_a_run(project, scratch, 4, on_the_first_finding)
    job = project.cli("jobs", "--json").json["jobs"][0]
    assert (job["state"], job["can_resume"]) == ("interrupted", True)
    with closing(sqlite3.connect(project.folder / ".playtroupe/store.sqlite")) as store, store:
        store.execute(
            "UPDATE job_orders SET options = json_set(options, '$.seconds', 0, '$.proof_seconds', 20)"
        )
    resumed = project.cli("resume", job["id"], "--json").json
    assert (title, "verified") in [(each["title"], each["status"]) for each in resumed["findings"]]
    again = project.cli("resume", job["id"], "--json")
    assert again.code == 3 and resumed["job"] in again.json["error"]


@pytest.mark.parametrize("restart", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_finished_persona_is_not_rerun_and_an_interrupted_one_goes_on(project, model, monkeypatch, restart):
    project.configure(
        command=[sys.executable, "-S", project.add("stall.py").name], pace="turns", clock="virtual"
    )
    project.write("brief.toml", BRIEF)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{model.url}/not-the-jobs-own")
    slow = script(act("buy"), call("note", kind="memory", text="rope is dear"), Answer(breaks="stall"))
    model.answer = lambda request: slow(request) if "before you finish" in request.system else finish()
    arguments = (
        "--personas",
        "speedrunner,completionist",
        "--actions",
        0,
        "--yes",
        "--base-url",
        model.url,
        "--budget",
        0.3,
    )

    def stored(query):
        with closing(sqlite3.connect(project.folder / ".playtroupe/store.sqlite")) as store:
            return store.execute(query).fetchall()

    with project.start("run", *arguments) as process:
        eventually(
            lambda: (
                len(model.requests) == 4 and stored("SELECT 1 FROM persona_runs WHERE ending = 'finished'")
            )
        )
        process.kill()
    ((spent, unknown),) = stored("SELECT sum(usd), sum(NOT known) FROM charges")
    assert unknown == 1 and spent > model.billed_usd
    model.requests.clear()
    model.answer = script(act("buy"))
    ran = project.cli("resume", "--yes", "--json", *["--restart-interrupted"] * restart)
    first, second, summary = model.requests
    assert first.path == "/v1/messages"
    assert "before you finish" in first.system and summary.role == "summary" and "speedrunner" not in ran.err
    assert ("rope is dear" in first.said, "Gold: 6" in second.said) == (not restart, not restart)
    assert [(run["persona"], run["actions"]) for run in ran.json["personas"]] == [
        ("speedrunner", 0),
        ("completionist", 2 - restart),
    ]
    assert json.loads(stored("SELECT options FROM job_orders")[-1][0])["budget"] <= 0.3 - spent + 1e-9
    assert project.cli("resume", "--yes").code == 3


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["", "bot:a"]), st.sampled_from(State)), max_size=25))
def test_no_sequence_of_moves_leaves_the_state_machines(tmp_path_factory, moves):
    with closing(Store(tmp_path_factory.mktemp("states"))) as store:
        expected = {"": None, "bot:a": None}
        for player, state in [("", State.CHECKING), ("bot:a", State.PLAYING), *moves]:
            allowed = state in (RUN if player else JOB).get(expected[player], ())
            assert States(store).move("job", state, player) == allowed
            expected[player] = state if allowed else expected[player]
        assert dict(store.read("SELECT player, state FROM states")) == expected


def test_a_job_on_another_machine_lives_by_its_heartbeat_and_is_taken_over_once(tmp_path):
    with closing(Store(tmp_path)) as store:
        states = States(store)
        states.move("job", State.CHECKING)
        states.move("job", State.PLAYING, "bot:a")
        store.write(("UPDATE states SET host = 'elsewhere'", ()))
        assert not states.take_over("job")
        store.write(("UPDATE states SET beat_at = ?", (time.time() - 600,)))
        assert (states.of_jobs(), states.of_runs("job")) == ({"job": "interrupted"}, {"bot:a": "interrupted"})
        assert [states.take_over("job"), states.take_over("job")] == [True, False]


@pytest.mark.parametrize(
    "link",
    [".playtroupe", ".playtroupe/store.sqlite", ".playtroupe/reserve", ".playtroupe/findings", "brief.toml"],
)
def test_no_link_in_a_project_leads_a_write_out_of_it(project, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (project.folder / link).parent.mkdir(exist_ok=True)
    (project.folder / link).symlink_to(outside if link.endswith(("troupe", "findings")) else outside / "file")
    project.configure(command=["true"])
    with pytest.raises(StoreError, match="leads outside"):
        Briefs(load_game(project.folder))
        Store(project.folder).path("findings", "a.json")
    assert list(outside.iterdir()) == []


def test_no_id_or_setting_leads_out_of_the_project(project):
    with pytest.raises(StoreError, match="leads outside"):
        Store(project.folder).path("findings", "../../../id.json")
    project.configure(command=["true"], brief="../brief.toml")
    with pytest.raises(StoreError, match="leads outside"):
        Briefs(load_game(project.folder))

"""What each release stored still opens whole, and what it named still exists. Its folder here is never edited."""

import json
import re
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import pytest

import playtroupe
from playtroupe.hub.accounts import Accounts
from playtroupe.model.actions import action_to_data
from playtroupe.project import history, timeline
from playtroupe.project.briefs import Briefs
from playtroupe.project.games import load_game
from playtroupe.project.options import Options
from playtroupe.remote.client import Client
from playtroupe.remote.transport import Transport
from playtroupe.search.world import KEYS, WORDS, World
from tests.hub.harness import HubProcess
from tests.released.surface import surface

SHOP = Path(__file__).with_name("0.1.0-027b841")
LEDGERS = {"0.1.0": [21, -22, 1000], SHOP.name: [22, -23, 1000]}
FINDING = "ValueError: [/bold] no such room"
each_release = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("*.*.*/")), ids=lambda folder: folder.name
)


def restore(dump, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(dump.read_text(encoding="utf-8"))


@each_release
def test_every_command_flag_function_and_route_is_still_there(release):
    promised = set((release / "surface.txt").read_text().splitlines())
    assert "playtroupe run --seconds" in promised and promised - surface() == set()


@each_release
def test_the_routes_and_words_that_the_bots_learned_are_taken_over(release):
    """These were stored after 700 actions in the demos that they are named for."""
    words = 0
    for path in (release / "worlds").iterdir():
        world, then = World(), json.loads(zlib.decompress(path.read_bytes()))
        world.inherit(path.read_bytes(), changed=False)
        routes = [(cell.trace.seed, [*map(action_to_data, cell.route)]) for cell in world.archive.all()]
        for *_, trace, length, _ in then["archive"]["cells"]:
            seed, numbers, *_ = then["archive"]["traces"][trace]
            route = [then["archive"]["actions"][number] for number in numbers[:length]]
            assert not route or any((seed, route) == (ours, way[:length]) for ours, way in routes), path.name
        for name, kept in (("words", WORDS), ("verbs", WORDS), ("keys", KEYS)):
            assert set(then["vocabulary"].get(name, ())) <= set(world.lists[kept]), f"{path.name} lost {name}"
        words += len(world.lists[WORDS])
    assert words


@each_release
def test_a_resumed_job_knows_every_option_that_was_stored(release):
    with closing(sqlite3.connect(":memory:")) as store:
        store.executescript((release / "store.sql").read_text(encoding="utf-8"))
        stored = json.loads(store.execute("SELECT * FROM job_orders").fetchone()[1])
    # The release left out those that its job did not set.
    names = {*stored, "size", "brief", "start", "model", "summary_model", "budget"}
    assert names - {field.name for field in fields(Options)} == {"config", "persona_files"}


@each_release
def test_a_project_opens_whole_and_play_goes_on_from_it(release, project, monkeypatch):
    shutil.copytree(release / "project", project.folder, dirs_exist_ok=True)
    restore(release / "store.sql", project.folder / ".playtroupe" / "store.sqlite")
    monkeypatch.chdir(project.folder)
    assert load_game().config.hub.game == "doors"
    # That hub is gone.
    project.write("playtroupe.toml", (project.folder / "playtroupe.toml").read_text().partition("[hub]")[0])
    game = load_game()
    assert (Briefs(game).load().version, Briefs(game).peek().brief.question) == (1, "Is the way out clear?")

    (job,) = history.past_jobs(game)
    result = history.reopen(game, job)
    (finding,) = result.findings
    assert (finding.symptom.title, finding.status, result.stats.actions) == (FINDING, "verified", 40)
    assert (finding.triage.mark, finding.triage.severity, finding.triage.notes) == (
        "confirmed",
        "high",
        ("Seen twice.",),
    )
    assert [route.name for route in result.routes] == ["A wall"]
    assert [claim.title for claim in result.claims] == ["Gold goes negative"]
    assert [each.text for each in result.impressions] == ["Why do I owe gold?"]
    assert result.summary.answer == "They managed."
    assert len([timeline.replay_of(game, node.run.id) for node in timeline.tree(game)]) == 5

    assert project.cli("replay", project.add(release / "replay.json")).code == 0
    assert sorted(str(each.standing) for each in playtroupe.check()) == ["route-holds", "still-failing"]
    again = playtroupe.playtest(actions=5, workers=1, seed=1, goals=["A wall"])
    assert [each.id for each in again.findings] == [finding.id]
    assert any(re.match("Went on from what earlier runs learned", note) for note in again.notes)


@each_release
def test_a_hub_opens_whole(release, tmp_path, model):
    restore(release / "hub.sql", tmp_path / "hub.sqlite")
    shutil.copytree(release / "artifacts", tmp_path / "artifacts")
    hub = HubProcess(tmp_path, model.url)
    try:
        token = Accounts(hub.records).issue_for("bob", ["doors"], 1, "test")
        with closing(Transport(hub.url, token)) as transport:
            client = Client(transport, "doors")
            (job,), (finding,) = client.jobs(), client.findings()
            assert [entry.cents for entry in client.ledger()] == LEDGERS[release.name]
            assert (finding.title, finding.triage.mark) == (FINDING, "confirmed")
            assert client.brief().fields["question"] == "Is the way out clear?"
            assert len([client.artifact(job.job_id, each) for each in client.artifacts(job.job_id)]) == 8
            assert "no such room" in client.report(job.job_id, "html")
    finally:
        hub.kill()
        hub.records.close()


def test_a_project_with_coverage_rules_and_reports_opens_whole(project):
    shutil.copytree(SHOP / "shop", project.folder, dirs_exist_ok=True)
    shutil.copytree(SHOP / "shop-agent", project.folder / ".playtroupe" / "agent")
    restore(SHOP / "shop.sql", project.folder / ".playtroupe" / "store.sqlite")
    stored = {each["id"]: each["kind"] for each in project.cli("findings", "--json").json["findings"]}
    assert stored == {
        "1194bafb": "invariant",
        "e0e950d0": "invariant",
        "c0e176fb": "exception",
        "d9adf49a": "negative-accepted",
        "5ca842dc": "reported",
    }
    assert "shop.py" in project.cli("coverage").out and project.cli("coverage", "shop.py:10").code == 0
    assert "Step 3" in project.cli("play", "act", "2").out
    assert {str(each.standing) for each in playtroupe.check(project.folder)} == {"still-failing"}
    again = project.run("--baseline", actions=300)
    assert again.code == 0 and {each["id"] for each in again.json["findings"]} == stored.keys()

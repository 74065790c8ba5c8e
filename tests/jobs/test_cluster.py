"""Playtests on a real Dask scheduler, whose workers are on loopback."""

import json
import signal
import subprocess
import sys
import threading

import pytest

import playtroupe
from playtroupe.model.errors import LaunchError, UsageError
from playtroupe.model.results.events import FindingChanged, Noted, Progressed
from tests.dask_cluster import DaskCluster
from tests.support import Project, about, any_alive, eventually, need

pytestmark = pytest.mark.xdist_group("cluster")

GAME = """\
print("Welcome to", open("level.txt").read())
for turns in range(1, 4):
    input("Say something: ")
    print("You have spoken", turns, "times.")
raise ValueError("planted")
"""


def game_at(folder, level="the cellar"):
    project = Project(folder)
    project.write("game.py", GAME)
    project.write("level.txt", level)
    project.configure(command=["{python}", "game.py"], vary_size=False, clock="virtual", pace="turns")
    return project


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    return tmp_path_factory.mktemp("copies")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, copies):
    """Two workers have the game, at another path than the coordinator's. One has no sandbox."""
    need("bwrap")
    good = str(game_at(copies / "good").folder)
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        cluster.add("steady", PLAYTROUPE_PROJECT=str(copies / "steady"))
        cluster.add("doomed", PLAYTROUPE_PROJECT=good)
        cluster.add("bare", PLAYTROUPE_PROJECT=good, PLAYTROUPE_BWRAP="no-such-bubblewrap")
        cluster.wait()
        yield cluster


@pytest.fixture
def project(tmp_path, copies):
    game_at(copies / "steady")
    return game_at(tmp_path / "project")


def playing(cluster, name):
    """The worker's processes, once the game is among them."""
    family = cluster.started_by(name)
    return family if "bwrap" in about(family, "name") else None


def test_a_simulation_gives_the_same_plays_on_a_cluster(cluster, project):
    there, here = (
        playtroupe.simulate(project.folder, plays=6, actions=2, seed=1, **where)
        for where in ({"cluster": cluster.address}, {"workers": 1})
    )
    assert "Dask worker" in there.conditions["cluster"]
    assert there.balance.plays == 6 and there.balance == here.balance


def test_each_unfit_worker_is_named_with_its_next_step(cluster, project, copies):
    from distributed import Client

    def set_version(version):
        from playtroupe.workers.cluster import host

        host.__version__ = version
        host.edition.cache_clear()

    game_at(copies / "steady", level="the attic")
    with Client(cluster.address, set_as_default=False) as client:
        workers = client.scheduler_info()["workers"]
        doomed = [address for address, each in workers.items() if each["name"] == "doomed"]
        client.run(set_version, "0.0.0", workers=doomed)
        try:
            with pytest.raises(LaunchError, match="No worker of") as refusal:
                playtroupe.playtest(project.folder, cluster=cluster.address)
        finally:
            client.run(set_version, playtroupe.__version__, workers=doomed)
    why = {line.split()[1]: line for line in refusal.value.next_step.splitlines()}
    assert "differs in level.txt. Copy the game's folder" in why["steady"]
    assert "It has Playtroupe 0.0.0" in why["doomed"]
    assert "There is no sandbox" in why["bare"] and "--trust" in why["bare"]
    eventually(lambda: not any(map(cluster.started_by, cluster.workers)) and not cluster.leftovers())


def test_killing_the_coordinator_leaves_nothing_on_the_workers(cluster, project):
    with project.start("run", "--cluster", cluster.address, "--seconds", 200) as process:
        try:
            eventually(lambda: playing(cluster, "steady") or process.poll())
        finally:
            process.send_signal(signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL, process.stderr.read()
    eventually(lambda: not any(map(cluster.started_by, cluster.workers)) and not cluster.leftovers())


def test_a_worker_killed_in_mid_run_costs_only_its_batch(cluster, project):
    """It comes last, since the worker stays dead."""
    orphans, actions_at_loss, actions, proven = [], [], [0], []

    def kill():
        eventually(lambda: actions[-1])
        orphans.extend(eventually(lambda: playing(cluster, "doomed")))
        cluster.workers["doomed"].kill()

    def hear(event):
        if isinstance(event, Progressed):
            actions.append(event.stats.actions)
        elif isinstance(event, FindingChanged) and event.finding.status == "verified":
            proven.append(event)
        elif isinstance(event, Noted) and "was lost" in event.text:
            actions_at_loss.append(actions[-1])

    killer = threading.Thread(target=kill)
    killer.start()
    result = playtroupe.playtest(
        project.folder,
        cluster=cluster.address,
        seconds=200,
        seed=1,
        on_event=hear,
        should_stop=lambda: bool(actions_at_loss and proven and actions[-1] > actions_at_loss[0]),
    )
    killer.join()
    assert [(each.symptom.title, each.status) for each in result.findings] == [
        ("ValueError: planted", "verified")
    ]
    assert result.coverage.percent == 100
    assert result.conditions["cluster"] == "2 players on 2 Dask workers"
    assert result.conditions["sandbox"].startswith("bubblewrap")
    assert [note.split()[1] for note in result.notes if "was lost" in note] == ["doomed"]
    assert [note.split()[1] for note in result.notes if "was left out" in note] == ["bare"]
    assert result.processes_left is None
    eventually(lambda: not (any_alive(orphans) or cluster.started_by("steady") or cluster.leftovers()))


@pytest.mark.slow
def test_trust_reaches_the_workers_and_the_result_names_each_sandbox(tmp_path, project):
    with DaskCluster(tmp_path) as cluster:
        cluster.add("bare", threads=2, PLAYTROUPE_BWRAP="no-such-bubblewrap")
        cluster.wait()
        report = project.run("--cluster", cluster.address, "--trust", actions=101, workers=2).json
    assert report["stats"]["actions"] == 101 and report["cleanup"]["confirmed"]
    assert report["conditions"]["sandbox"].endswith(" / none, on a temporary copy")
    assert any(note.startswith("On worker bare") and "without a sandbox" in note for note in report["notes"])


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["scheduler", "worker"])
def test_losing_the_whole_cluster_keeps_what_was_found(tmp_path, project, victim):
    with DaskCluster(tmp_path) as cluster:
        cluster.add("only")
        cluster.wait()
        with project.start("run", "--json", "--cluster", cluster.address, "--seconds", 200) as process:
            while not (line := process.stderr.readline()).startswith("Found"):
                assert line
            family = cluster.started_by("only")
            (cluster.scheduler if victim == "scheduler" else cluster.workers["only"]).kill()
            report = json.loads(process.communicate()[0])
        eventually(lambda: not any_alive(family) and not cluster.leftovers())
    assert report["stop"] == "failed" and [each["status"] for each in report["findings"]] == ["verified"]
    assert any("The cluster has no player left" in note for note in report["notes"])


def test_a_bad_address_and_a_missing_extra_are_explained(project, monkeypatch):
    with pytest.raises(UsageError, match="no address"):
        playtroupe.playtest(project.folder, cluster=" ")
    with pytest.raises(UsageError, match="cannot be used as a scheduler"):
        playtroupe.playtest(project.folder, cluster="nope://")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(LaunchError, match=r"(?s)needs Dask.*\[cluster\]"):
        playtroupe.playtest(project.folder, cluster="unused")


def test_one_machine_imports_neither_the_cluster_nor_containers():
    script = (
        "import sys, playtroupe.api, playtroupe.drivers.terminal.driver, playtroupe.drivers.bridge.driver\n"
        "print([*{'dask', 'distributed', 'playtroupe.jobs.cluster', 'playtroupe.drivers.container'} & {*sys.modules}])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

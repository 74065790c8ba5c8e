import json
import shutil
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from playtroupe.jobs.job import Job
from playtroupe.model.actions import ENTER, Key, Text
from playtroupe.model.errors import InputError, StaleRevision
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.reports import PERSON, Conditions
from playtroupe.model.results.events import Progressed
from playtroupe.model.results.triage import Mark, Severity, Triage
from playtroupe.project import history, keeping, resuming, timeline, triage
from playtroupe.project.games import command_game
from playtroupe.project.options import Options
from playtroupe.proving import reported
from playtroupe.reports.bug_report import bug_report
from playtroupe.store.store import Store
from playtroupe.workers.remote_session import RemoteSession
from playtroupe.workflows import hand_play
from playtroupe.workflows.film import Film
from tests.support import Project

DOORS = """
while printf 'Which door (left or right)? '; read door; do
    [ "$door" = right ] && kill -SEGV $$
    [ "$door" = xyzzy ] && echo 'Gold: -5' || echo 'A wall.'
done
"""
BRIEFLY = Options(seconds=150, actions=40, seed=1, workers=1)
NEVER = (lambda _: None, lambda: False)


@pytest.fixture
def game(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("doors.sh", DOORS)
    return command_game([shutil.which("sh"), str(project.folder / "doors.sh")])


@pytest.fixture
def found(game):
    (finding,) = Job(game, BRIEFLY).run().findings
    return finding


def test_changes_are_undone_in_order_and_a_stale_one_is_refused(game):
    first = triage.change(game, "f", Triage(), severity=Severity.HIGH)
    second = triage.change(game, "f", first, mark=Mark.FIXED, note="in 1.2")
    with pytest.raises(StaleRevision):
        triage.change(game, "f", first, mark=Mark.DUPLICATE)
    assert triage.current(game, "f") == Triage(Mark.FIXED, Severity.HIGH, ("in 1.2",), 2)
    undone = triage.undo(game, "f", second)
    assert undone == replace(first, revision=3)
    undone = triage.undo(game, "f", undone)
    assert undone == Triage(revision=4)
    with pytest.raises(InputError, match="no change to undo"):
        triage.undo(game, "f", undone)


def test_intended_stays_out_of_the_exit_code_and_fixed_is_reopened(game, found, project):
    assert project.cli("triage", found.id, "--mark", "intended", "--note", "a trap").code == 0
    result = Job(game, BRIEFLY).run()
    assert (result.exit_code, [finding.triage.mark for finding in result.findings]) == (0, ["intended"])
    with closing(Store(game.project)) as store:
        assert triage.intended_behaviour(store, game) == [f"{found.symptom.title} (a trap)"]
    triage.change(game, found.id, result.findings[0].triage, mark=Mark.FIXED)
    result = Job(game, BRIEFLY).run()
    assert (result.exit_code, result.findings[0].triage.mark) == (1, "open")
    assert "verified again" in result.findings[0].triage.notes[-1]


def test_a_kept_finding_has_no_absolute_path_and_replays_in_a_clone(game, found, project, tmp_path):
    kept = project.cli("triage", found.id, "--keep", "--json").json["kept"]
    assert keeping.keep(game, found) == project.folder / kept
    assert json.loads((project.folder / kept).read_text())["game"]["command"] == ["sh", "doors.sh"]
    shutil.copytree(project.folder, tmp_path / "clone", ignore=shutil.ignore_patterns(".playtroupe"))
    assert Project(tmp_path / "elsewhere").cli("replay", tmp_path / "clone" / kept).code == 0
    outside = command_game([sys.executable, str(tmp_path / "clone" / "doors.sh")])
    with pytest.raises(InputError, match="another machine"):
        keeping.keep(outside, found)
    report = bug_report(replace(found, screen="```\n# \x1b[2J"), game)
    assert "Type `right` and press `Enter`" in report
    assert "````text\n```\n# \ufffd[2J\n````" in report


@pytest.mark.slow
def test_jobs_are_reopened_compared_and_resumed(game, found, project):
    project.write("doors.sh", DOORS.replace("kill -SEGV $$", ":"))
    job = Job(
        game, replace(BRIEFLY, actions=10**6), lambda event: isinstance(event, Progressed) and job.cancel()
    )
    played = job.run().stats.actions
    cut, first = history.past_jobs(game)
    assert [finding.id for finding in history.reopen(game, first).findings] == [found.id]
    assert (first.can_resume, resuming.remaining(game, cut).actions) == (False, 10**6 - played)
    job = Job(game, replace(resuming.remaining(game, cut), actions=10))
    job.run()
    last, cut, _ = history.past_jobs(game)
    with pytest.raises(InputError, match="was resumed"):
        resuming.remaining(game, cut)
    compared = history.compare(game, last, first)
    assert ([entry.id for entry in compared.gone], compared.new, compared.persisting) == ([found.id], [], [])


@pytest.mark.slow
def test_hand_play_branches_and_is_saved_as_a_route_and_a_finding(game):
    original = Replay(Setup(), (Text("left"), Text("up"), Text("right")))
    root = timeline.adopt(game, original, "bot:mapper", "a run")
    film = Film(original)
    film.shoot(game, lambda: None, lambda: False)
    assert ([film[step].seen.text.count("A wall") for step in range(3)], film[3].symptom.kind) == (
        [0, 1, 2],
        "crash",
    )
    play = hand_play.HandPlay(game, original.until(1), root.id, lambda: False)
    play.begin()
    assert [play.act(Key(name)) for name in (*"xyzzq", "Backspace", "y")][-1].typed == "xyzzy"
    assert "Gold: -5" in play.act(ENTER).seen.text
    branch = play.close()
    assert [node.run for node in timeline.tree(game)] == [root, branch]
    assert (branch.parent, branch.fork, timeline.replay_of(game, root.id)) == (root.id, 1, original)
    assert hand_play.save_route(game, play.replay, "debt", "Gold: -5", *NEVER).replay.actions == (
        Text("xyzzy"),
    )
    finding = reported.save_finding(
        game, reported.sighting(play.replay, "Negative gold", "Gold: -5", Conditions()), PERSON, *NEVER
    )
    assert (finding.status, finding.symptom.kind, len(finding.replay.actions)) == ("verified", "reported", 1)
    with pytest.raises(InputError, match="first screen"):
        hand_play.save_route(game, play.replay, "start", "Which door", *NEVER)


def test_a_long_runs_screens_are_kept_until_the_game_changes(project, monkeypatch):
    monkeypatch.setattr("playtroupe.workflows.film_cache.LONG_RUN", 5)
    monkeypatch.chdir(project.folder)
    game, run = command_game([sys.executable, "game.py"]), Replay(Setup(), (Text("a"),) * 5)

    def shot(word):
        project.write("game.py", f"while True:\n    input('{word}> ')\n")
        played = []
        with closing(film := Film(run)):
            film.shoot(game, lambda: played.append(True), lambda: False)
        return film[5].news, bool(played)

    assert [shot("old"), shot("old"), shot("new")] == [("old>", True), ("old>", False), ("new>", True)]


def test_taking_over_late_in_a_run_starts_from_a_snapshot_unless_the_game_has_changed(project, monkeypatch):
    source = "total = 0\nwhile True:\n    total += len(input('> '))\n    print('Total', total)\n"
    project.write("game.py", source)
    monkeypatch.chdir(project.folder)
    game = command_game([sys.executable, "-S", str(project.folder / "game.py")])
    run, asked, play = Replay(Setup(), (Text("ab"),) * 250), [], RemoteSession.play

    def take_over(edit):
        (film := Film(run)).shoot(game, lambda: None, lambda: False)
        project.write("game.py", edit)
        with monkeypatch.context() as patched:
            patched.setattr(RemoteSession, "play", lambda *given: asked.append(play(*given)) or asked[-1])
            with closing(hand := hand_play.HandPlay(game, run.until(230), None, lambda: False)):
                screen = hand.begin(film).seen.text
        replayed, asked[:] = sum(reel.length for reel in asked), []
        return screen.split()[-2], replayed, len(hand.replay.actions)

    assert take_over(source) == ("460", 30, 230)
    assert take_over(source.replace("= 0", "= 1000")) == ("1460", 230, 230)

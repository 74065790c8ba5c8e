import json
import signal

import pytest

from tests.support import Project, eventually, processes_named


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("run -- no-such-game", 3, "'no-such-game' was not found"),
        ("run -- python3 gone.py", 3, "'gone.py' is not in"),
        ("run -- sh -c no-such-game", 3, "could not be started"),
        ("run", 3, "There is no playtroupe.toml"),
        ("run demo:dungon", 3, "Did you mean demo:dungeon?"),
        ("run ~nobody-here", 3, "does not exist"),
        ("init -- sh \udcff", 3, "not UTF-8"),
        ("run sh", 3, "playtroupe run -- sh"),
        ("replay 12345678", 3, "neither a file nor a finding"),
        ("run --secnds 3", 64, "--seconds"),
        ("run --seconds nan -- sh", 64, "seconds"),
        ("run --size 80 -- sh", 64, "COLSxROWS"),
        ("run --goal ( -- sh", 64, "not a regular expression"),
        ("run --stop-on-goal -- sh", 64, "goal"),
        ("run sh game.sh", 64, "after --"),
        ("run demo:dungeon -- sh", 64, "not both"),
        ("replay --watch file", 64, "needs a terminal"),
        ("init", 64, "Name the game's command"),
        ("rn", 64, "No such command"),
    ],
)
def test_a_mistake_has_its_exit_code_and_leaves_nothing_behind(project, arguments, code, message):
    ran = project.cli(*arguments.split())
    assert (ran.code, ran.out, list(project.folder.iterdir())) == (code, "", [])
    assert message in ran.err


@pytest.mark.parametrize(
    ("arguments", "code"), [("run --json -- no-such-game", 3), ("run --json --secnds", 64)]
)
def test_with_json_an_error_is_a_document_too(project, arguments, code):
    assert project.cli(*arguments.split()).json["exit_code"] == code


@pytest.mark.parametrize(
    ("script", "advice"),
    [("cat ../art.txt", "add show = ["), ("echo This game needs 100x40.; exit 1", "Pass a larger --size")],
)
def test_a_start_that_fails_through_our_doing_is_no_finding(project, script, advice):
    project.write("../art.txt", "art")
    project.write("game.sh", script)
    ran = project.run("--", "sh", "game.sh")
    assert (ran.code, advice in ran.err) == (3, True), ran.err


def test_one_worker_a_seed_and_a_cap_give_the_same_run_twice(tmp_path):
    def outcome(name):
        project = Project(tmp_path / name)
        project.add("cellar.py")
        project.configure(command=["{python}", "cellar.py"], inputs=[{"line": "go east"}])
        report = project.run(actions=300, seed=7).json
        # Which of two equally short replays is kept depends on when the proof began.
        findings = [(f["id"], f["actions"], f["sightings"]) for f in report["findings"]]
        return report["stats"] | {"play_seconds": 0}, findings, report["search"], report["coverage"]

    first = outcome("one")
    assert first[1]
    assert first == outcome("two")


def test_the_action_cap_is_exact_with_two_workers(trouble):
    report = trouble("look", "take", "quit 0").run(actions=301, workers=2).json
    assert (report["stats"]["actions"], report["stop"]) == (301, "actions")


def test_a_goal_stops_play_and_its_shortest_route_replays(trouble):
    project = trouble("look", "take", "open")
    ran = project.run("--goal", r"^The door is open\.$", "--stop-on-goal", actions=10**6)
    (route,) = ran.json["routes"]
    assert (ran.code, ran.json["stop"], route["actions"]) == (0, "goal", 2)
    assert project.cli("replay", route["replay"]).code == 0


def test_out_adds_files_and_changes_none(trouble, tmp_path):
    project = trouble("poke")
    mine = Project(tmp_path / "out").write("report.json", "mine")
    (first,), (second,) = (project.run("--out", mine.parent, actions=2).json["findings"] for _ in range(2))
    assert mine.read_text() == "mine"
    assert first["replay"] != second["replay"]
    assert json.loads((mine.parent / "report-3.json").read_text())["findings"][0]["id"] == first["id"]
    assert project.cli("replay", first["replay"], cwd=tmp_path).code == 0
    assert project.run("--out", mine).code == 3


def test_what_a_game_writes_never_reaches_its_folder(project):
    save = project.write("save.dat", "mine")
    script = "echo Hello; while read l; do echo $l >> save.dat; touch new.dat; done"
    assert project.run("--", "sh", "-c", script).json["stats"]["actions"] == 30
    assert sorted(path.name for path in project.folder.iterdir()) == [".playtroupe", "save.dat"]
    assert save.read_text() == "mine"


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 10), (signal.SIGKILL, -signal.SIGKILL)])
def test_an_interrupt_keeps_what_was_announced_and_leaves_no_process(trouble, tmp_path, number, code):
    project = trouble("poke", "daemon", "look", start=[f"marker:{tmp_path}"])
    with project.start("run", "--seconds", 200, "--workers", 1, "--json") as process:
        try:
            assert any(line.startswith("Found crash") for line in process.stderr)
        finally:
            process.send_signal(number)
        out, _ = process.communicate()
    assert process.returncode == code
    assert number is signal.SIGKILL or json.loads(out)["stop"] == "cancelled"
    eventually(lambda: not processes_named(f"marker:{tmp_path}"))
    (finding,) = project.cli("findings", "--json").json["findings"]
    assert project.cli("replay", finding["id"]).code == 0


def test_a_games_escape_codes_never_reach_the_terminal(project):
    said = r"\033]0;title\007\033[31mbad \302\233 2J \342\200\256 end"
    script = f"echo Hi; read l; printf '{said}\\n'; exit 3"
    project.configure(name="\x1b[2J", command=["sh", "-c", script], normal_exit_codes=[0])
    results = [project.cli("run", "--actions", 1, "--workers", 1), project.cli("findings")]
    results.append(project.cli("findings", "--json"))
    results.append(project.cli("replay", results[-1].json["findings"][0]["id"]))
    for ran in results:
        assert "bad" in ran.out
        assert (ran.out + ran.err).replace("\n", "").isprintable()

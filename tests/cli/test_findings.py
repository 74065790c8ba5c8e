"""Each way of going wrong, and of only seeming to, through `run`."""

import time

import pytest

from tests.support import processes_named

IMPATIENT = {"startup": 2, "hang": 1}


def only_finding(ran):
    report = ran.json
    (finding,) = report["findings"]
    assert (ran.code, finding["status"], report["cleanup"]["confirmed"]) == (1, "verified", True)
    return finding


@pytest.mark.parametrize(
    ("command", "kind", "title"),
    [
        ("caught", "crash", "Segmentation fault (SIGSEGV): Sorry, something broke"),
        ("assert", "crash", "Assertion `has_key > 1' failed"),
        ("deaf", "hang", "busy loop"),
        ("block", "hang", "blocked"),
        ("sleep", "hang", "sleeping"),
        ("flood", "output-flood", "over 0.5 MB"),
        ("eat", "resource-limit", "64 MB of memory"),
        ("breed", "resource-limit", "10 processes"),
    ],
)
def test_a_failure_is_proven_with_its_kind(trouble, command, kind, title):
    limits = {"memory_mb": 64, "processes": 10, "output_mb": 0.5}
    project = trouble(command, timeouts=IMPATIENT, limits=limits)
    finding = only_finding(project.run(actions=2))
    assert (finding["kind"], finding["steps"][0]) == (kind, {"line": command})
    assert title in finding["title"]


@pytest.mark.parametrize(
    ("start", "title"), [("mute", "draws nothing"), ("quit 7", "Goodbye. (exit code 7)"), ("poke", "SIGSEGV")]
)
def test_a_failure_to_start(trouble, start, title):
    ran = trouble("look", start=[start], timeouts={"startup": 0.5, "hang": 0.5}).run()
    finding = only_finding(ran)
    assert finding["kind"] == "startup-failure"
    assert title in finding["title"]
    assert ran.json["not_tested"][0] == "Play: the game failed before it took any input."


def test_quits_stories_daemons_and_bad_bytes_are_no_findings(trouble, tmp_path):
    commands = ("story", "garble", "daemon", "quit 0", "quit 1", "quit 139", "quit 255")
    project = trouble(*commands, start=[f"marker:{tmp_path}"], keys=["Ctrl+c", "Ctrl+d"])
    ran = project.run(actions=150)
    assert (ran.code, ran.json["findings"], ran.json["cleanup"]["confirmed"]) == (0, [], True)
    assert any("exited with code 255" in note for note in ran.json["notes"])
    assert processes_named(f"marker:{tmp_path}") == []


def test_a_game_that_thinks_has_not_hung(trouble):
    ran = trouble("think", timeouts={"hang": 60}, clock="virtual").run(actions=2)
    assert (ran.code, ran.json["findings"]) == (0, [])


def test_ctrl_c_in_a_python_game_is_no_finding(project):
    project.add("cellar.py")
    project.configure(command=["{python}", "cellar.py"], keys=["Ctrl+c"], pace="turns")
    report = project.run(actions=3).json
    assert (report["findings"], report["stats"]["actions"]) == ([], 3)


def test_two_unrelated_segfaults_stay_two(trouble):
    findings = trouble("look", "peek", "poke").run(actions=40).json["findings"]
    assert sorted(f["steps"][0]["line"] for f in findings) == ["peek", "poke"]
    assert {(f["status"], f["actions"], f["needs"]) for f in findings} == {("verified", 1, "nothing")}


@pytest.mark.slow
def test_in_python_too_and_a_survived_traceback_is_one_finding(project):
    project.add("cellar.py")
    inputs = [{"line": line} for line in ("peek", "poke", "go east", "go west")]
    project.configure(command=["{python}", "cellar.py"], keys=[], inputs=inputs, vary_size=False)
    findings = project.run(actions=30).json["findings"]
    seen = sorted((f["steps"][0]["line"].split()[0], f["kind"], f["status"]) for f in findings)
    assert seen == [
        ("go", "exception", "verified"),
        ("peek", "crash", "verified"),
        ("poke", "crash", "verified"),
    ]


def test_a_traceback_at_the_start_does_not_stop_play(project):
    script = "import traceback\ntry: import sound\nexcept ImportError: traceback.print_exc()\n"
    project.write("game.py", script + "while True: input('> ')")
    project.configure(command=["{python}", "game.py"], keys=["Enter"], vary_size=False)
    ran = project.run(actions=5)
    assert (only_finding(ran)["actions"], ran.json["stats"]["actions"]) == (0, 5)


def test_a_bug_of_the_seeded_date_needs_its_seed(trouble):
    project = trouble("omen", env={"TODAY": str(int(time.time()))})
    assert only_finding(project.run(actions=30))["needs"] == "seed"


def test_a_game_that_our_library_breaks_is_played_without_it(trouble):
    ran = trouble("look", start=["fragile"]).run()
    assert (ran.code, ran.json["findings"], ran.json["conditions"]["clock"]) == (0, [], "real")
    assert "because with our library it fails" in ran.json["notes"][0]


def test_a_static_game_runs_on_the_real_clock_and_the_report_says_so(trouble):
    ran = trouble("poke", flags=["-static"]).run(actions=2)
    assert only_finding(ran)["kind"] == "crash"
    assert ran.json["conditions"]["clock"] == "real"
    assert "does not load our library" in ran.json["notes"][0]

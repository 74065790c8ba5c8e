"""What a run says about the code that it ran."""

import subprocess

import pytest

from tests.inside.gates import line_of
from tests.support import need

RESTS = {"keys": [], "inputs": [{"line": "rest"}]}
DANCES = {"keys": [], "inputs": [{"line": "dance"}]}


def commit(project):
    for words in ("init", "add gate.py", "-c user.name=t -c user.email=t@localhost commit -m game"):
        subprocess.run([need("git"), *words.split()], cwd=project.folder, check=True, capture_output=True)


def edit(project, old, new):
    project.write("gate.py", (project.folder / "gate.py").read_text().replace(old, new))


def test_every_report_says_what_never_ran_and_no_secret(gate):
    project = gate("py")
    ran = project.cli("run", "--actions", 80, "--seed", 1, "--seconds", 150)
    assert "of its code ran" in ran.out and "if player.hp > 10**6" in ran.out
    written = {}
    for name in ("x.html", "x.md", "x.json", "x.info"):
        assert project.cli("report", "--out", name).code == 0
        written[name] = (project.folder / name).read_text()
    assert "It snores." in written["x.html"] and "10**6" in written["x.json"]
    assert all("4711" in written[name] and "api_token" in written[name] for name in ("x.html", "x.md"))
    assert not any("hunter2" in text for text in (ran.out, *written.values()))
    assert f"DA:{line_of('gate.py', 'It snores')},0" in written["x.info"]
    subprocess.run([need("genhtml", "lcov"), "-q", "x.info", "-o", "pages"], cwd=project.folder, check=True)

    place = f"gate.py:{line_of('gate.py', 'depth = input')}"
    assert 'is reached in 1 action: "plugh' in project.cli("coverage", place).out
    assert "No job has run" in project.cli("coverage", f"gate.py:{line_of('gate.py', 'It snores')}").err
    assert "The nearest that does" in project.cli("coverage", "gate.py:2").err


def test_it_adds_up_until_the_file_changes_and_can_fail_a_run(gate):
    def covered(*options, **fields):
        project.configure(command=["{python}", "gate.py"], vary_size=False, **fields)
        ran = project.run(*options, actions=3)
        return ran.json["coverage"]["covered"], ran.code

    project = gate("py")
    rested, code = covered("--min-coverage", 90, **RESTS)
    assert code == 1
    both, code = covered("--min-coverage", 50, **DANCES)
    assert both > rested and code == 0
    edit(project, "What?", "Pardon?")
    assert covered(**RESTS) == (rested, 0)


def test_a_least_coverage_is_not_met_by_a_game_that_cannot_be_measured(gate):
    ran = gate("py", command=["{python}", "-I", "gate.py"]).run("--min-coverage", 1, actions=3)
    assert ran.code == 1 and ran.json["coverage"] is None


def test_changed_lines_are_aimed_at_and_reported(gate):
    project = gate("py")
    commit(project)
    edit(project, "    spare = ", "    # A remark.\n    spare = 0 * ")
    edit(project, "It snores.", "It wakes.")
    result = project.run("--changed", actions=40).json
    assert [(each["line"], each["ran"]) for each in result["coverage"]["changed"]["lines"]] == [
        (line_of("gate.py", "spare = ") + 1, True),
        (line_of("gate.py", "It snores") + 1, False),
    ]
    assert "1 of the 2 lines changed since HEAD never ran." in result["not_tested"]
    assert "is no revision" in project.cli("run", "--changed", "nowhere").err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--changed"], "git cannot read"),
        (["--changed", "--black-box"], "Leave out --black-box"),
        (["--min-coverage", "101"], "100"),
    ],
)
def test_what_cannot_be_done_is_refused(options, words, gate):
    ran = gate("py").cli("run", *options)
    assert ran.code > 1 and words in ran.err

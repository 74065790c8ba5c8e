"""Each config field has its effect, and a Playtestr file has the same one."""

import json
import re
import tomllib

import pytest

from playtroupe.project.games import load_game
from tests.support import Project


def reached(ran):
    return {route["name"]: route["actions"] for route in ran.json["routes"]}


def test_what_the_game_is_started_with(project):
    Project(project.folder / "game").add("mirror.sh")
    project.write("game/note.txt", "note")
    project.write("assets/art.txt", "art")
    goals = {
        "seed flag": "^args: --level 5$",
        "environment": "^env: 3/yes//5$",
        "size": "^size: 20 60$",
        "files": "^files: noteart",
        "opening": r"^got: Ada\.$",
    }
    project.configure(
        name="Mirror",
        command="sh mirror.sh",
        cwd="game",
        show=["../assets"],
        size="60x20",
        clock="seeded",
        pace="realtime",
        inherit_env=["INHERITED"],
        opening=[{"line": "Ada"}],
        env={"OWN": 3},
        seed={"flag": "--level", "variable": "GAME_SEED"},
        goals=goals,
    )
    ran = project.run(actions=2, seed=5, env={"INHERITED": "yes", "SECRET": "no"})
    assert reached(ran) == dict.fromkeys(goals, 0) | {"opening": 1}
    assert ran.json["game"] == "Mirror"
    assert {"clock": "seeded", "pace": "realtime"}.items() <= ran.json["conditions"].items()


def test_what_the_bots_may_press(project):
    project.add("mirror.sh")
    goals = {"a": "got: a", "input": "got: 42", "forbidden": "got: .*[^a42.\n]", "resized": "size: (?!24 80)"}
    limits = {"keys": ["a", "b", "Enter"], "never_press": ["b"], "inputs": [{"line": "42"}]}
    project.configure(command="sh mirror.sh", vary_size=False, goals=goals, **limits)
    ran = project.run(actions=400)
    assert set(reached(ran)) == {"a", "input"}
    assert "Goal 'forbidden' was never reached." in ran.json["not_tested"]


def test_normal_exit_codes_and_ignore_rules(trouble):
    project = trouble("quit 2", "quit 3", "poke", normal_exit_codes=[0, 2], ignore=[{"title": "SIGSEGV"}])
    report = project.run(actions=20).json
    assert [finding["title"] for finding in report["findings"]] == ["Exits with code 3: Goodbye."]
    assert any(note.startswith("Ignored by a rule") for note in report["notes"])


def test_a_game_may_be_allowed_to_start_blank(project):
    project.configure(command=["sh", "-c", "stty -echo; cat >/dev/null"], require_output=False)
    ran = project.run(actions=5)
    assert (ran.code, ran.json["stats"]["actions"]) == (0, 5)


def test_each_action_of_a_real_time_game_takes_step_ms(project):
    script = """import os, select, time, tty
tty.setcbreak(0)
print("Ready")
last = time.monotonic()
while True:
    if select.select([0], [], [], 0.05)[0]:
        os.read(0, 9)
        print(f"after {time.monotonic() - last:.1f} s")
        last = time.monotonic()
"""
    project.write("game.py", script)
    project.configure(command=["{python}", "game.py"], keys=["a"], pace="realtime", step_ms=700)
    assert reached(project.run("--goal", r"after 0\.7 s", actions=40))


def test_volatile_text_makes_no_new_states(project):
    script = r"""stty -echo; w=x
    while printf '\033[H\033[2Jwind %s' $w; read l; do w=$(echo $w | tr a-z b-za); done"""
    states = []
    for volatile in ([], [r"wind \w"]):
        project.configure(command=["sh", "-c", script], keys=["Enter"], vary_size=False, volatile=volatile)
        states.append(project.run("--fresh", actions=20).json["stats"]["states"])
    assert states[1] <= 2 < states[0]


def test_init_writes_a_config_whose_every_setting_is_valid(project, compiled):
    project.add(compiled("trouble"))
    assert project.cli("init", "--", project.folder / "trouble", 'say "hi"').code == 0
    text = (project.folder / "playtroupe.toml").read_text()
    assert tomllib.loads(text) == {"format": 1, "command": ["./trouble", 'say "hi"']}
    again = project.cli("init", "--", "./trouble")
    assert (again.code, (project.folder / "playtroupe.toml").read_text()) == (3, text)
    project.write("playtroupe.toml", re.sub(r"(?m)^# (?=\w+ = |\[)", "", text))
    assert load_game(project.folder).config.goals == {"victory": "You win"}


MANIFEST = {
    "schemaVersion": 1,
    "id": "mirror",
    "command": "sh",
    "args": ["mirror.sh"],
    "env": {"OWN": "3"},
    "terminal": {"cols": 60, "rows": 20},
    "seed": {"mode": "argv"},
    "allowedKeys": ["ArrowUp", "take key\r"],
}


def test_a_playtestr_manifest_runs_unchanged(project):
    project.add("mirror.sh")
    project.write("mirror.json", json.dumps(MANIFEST))
    ran = project.run(
        "mirror.json", "--goal", r"--seed \d+\nenv: 3.*\nsize: 20 60", "--goal", "got: take key"
    )
    assert sorted(reached(ran).values()) == [0, 1]


def test_a_typo_in_a_manifest_names_the_nearest_field(project):
    project.write("mirror.json", json.dumps(MANIFEST | {"inheritenv": []}))
    ran = project.cli("run", "mirror.json")
    assert ran.code == 3
    assert "mirror.json: inheritenv: unknown field; did you mean 'inheritEnv'?" in ran.err


@pytest.mark.parametrize("extra", [{"version": 1}, {"version": 2, "backend": {"id": "local-pty"}}])
def test_a_playtestr_replay_plays_with_the_manifest_beside_it(project, extra):
    project.add("mirror.sh")
    project.write("mirror.json", json.dumps(MANIFEST))
    actions = [{"key": "take key\r", "waitMs": 40}, {"key": "F1"}, {"key": "Enter", "label": "go"}]
    replay = {"targetId": "mirror", "command": "sh", "args": ["mirror.sh"], "cwd": "/gone", "seed": 9}
    replay |= {"terminal": {"cols": 50, "rows": 15, "term": "xterm"}, "actions": actions} | extra
    project.write("artifacts/replay.json", json.dumps(replay))
    screen = project.cli("replay", "--json", "artifacts/replay.json").json["screen"]
    assert screen.startswith("args: --seed 9\nenv: 3///\nsize: 15 50")
    assert screen.endswith("got: take key.\nF1\ngot: F1.")

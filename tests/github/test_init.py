import json
import re
import tomllib
from types import SimpleNamespace

import pytest
import yaml

from playtroupe.drivers.desktop.checkup import write_game
from playtroupe.model.config import Config
from playtroupe.project.config_edits import add_rule
from playtroupe.project.games import game_in, load_game
from playtroupe.workflows.github.source import install_source
from tests.github.runner import commit, git

WORKFLOW = ".github/workflows/playtest.yml"
IN_GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.fixture
def installed_from(monkeypatch):
    def record(fields):
        found = SimpleNamespace(read_text=lambda _: fields and json.dumps(fields))
        monkeypatch.setattr("playtroupe.workflows.github.source.distribution", lambda _: found)

    return record


@pytest.mark.parametrize(
    ("record", "source"),
    [
        ({"url": "https://me:word@example.com/p.git"} | IN_GIT, "git+https://example.com/p.git@abc"),
        (
            {"url": "ssh://git@github.com/a/p", "subdirectory": "x"} | IN_GIT,
            "git+https://github.com/a/p@abc#subdirectory=x",
        ),
        ({"url": "https://example.com/p.whl", "archive_info": {}}, "https://example.com/p.whl"),
        ({"url": "https://example.com/p.whl?token=1", "archive_info": {}}, ""),
        ({"url": "http://localhost:8000/p.whl", "archive_info": {}}, ""),
        ({"url": "https://example.com/${{x}}.whl", "archive_info": {}}, ""),
        ({"url": "file:///nowhere/p.whl", "archive_info": {}}, ""),
        (["damaged"], ""),
        (None, ""),
    ],
)
def test_the_source_is_where_it_was_installed_from_if_a_runner_can_reach_that(installed_from, record, source):
    installed_from(record)
    assert install_source() == source


def test_an_install_from_a_clone_names_its_last_pushed_commit(installed_from, project, tmp_path):
    commit(project.folder)
    git(tmp_path, "clone project clone")
    git(clone := tmp_path / "clone", "remote set-url origin git@github.com:a/p.git")
    commit(clone)
    installed_from({"url": clone.as_uri(), "dir_info": {}})
    assert install_source() == f"git+https://github.com/a/p.git@{git(project.folder, 'rev-parse HEAD')}"


def test_it_writes_both_files_says_what_to_fill_in_and_overwrites_nothing(project, installed_from):
    installed_from(None)
    project.add("vault.py")
    assert project.cli("init", "--github").code == 64
    mine = project.write(WORKFLOW, "mine")
    refused = project.cli("init", "--github", "--", "python3", "vault.py")
    assert (refused.code, mine.read_text()) == (3, "mine") and "already exists" in refused.err
    assert not (project.folder / "playtroupe.toml").exists()
    mine.unlink()
    assert "- Set PLAYTROUPE_SOURCE" in project.cli("init", "--github", "--", "python3", "vault.py").out
    assert mine.read_text().startswith("# FILL IN: Set PLAYTROUPE_SOURCE")
    assert load_game(project.folder).config.command == ("python3", "vault.py")


BUILD = '{"scripts": {"build": "vite build"}}'
SHARP = '[application]\nconfig/features=PackedStringArray("4.3", "C#")\n'
WEB, STORY = {"driver": "web", "target": "dist"}, {"driver": "story", "target": "."}


@pytest.mark.parametrize(
    ("config", "files", "expected"),
    [
        (
            WEB,
            {"dist/index.html": "", "package.json": BUILD, "package-lock.json": ""},
            "npm ci && npm run build",
        ),
        (
            WEB,
            {"dist/index.html": "", "package.json": BUILD, "pnpm-lock.yaml": ""},
            "npx --yes pnpm run build",
        ),
        (WEB, {"dist/index.html": ""}, "FILL IN: Build dist, which git ignores"),
        (WEB | {"target": "http://localhost:5173"}, {}, "FILL IN: Serve this commit's build"),
        (
            {"driver": "godot", "target": "g"},
            {"g/project.godot": SHARP},
            "version=4.3-stable.*_mono_.*cd ./g && dotnet build",
        ),
        (STORY, {"game/a.rpy": "", "game/script_version.txt": "(8, 3, 2)"}, "version=8.3.0"),
        ({"driver": "desktop", "command": "love ."}, {}, "libgl1-mesa-dri .* love\n"),
        ({"command": "dist/game"}, {"dist/game": "", "Makefile": ""}, ' make\n.*SECONDS" --baseline'),
        (
            {"command": ".venv/bin/python g.py"},
            {".venv/pyvenv.cfg": "", "pyproject.toml": "[project]"},
            "venv ./.venv\n.*.venv/bin/pip install -e .\n",
        ),
        ({"command": "/bin/sh g.sh"}, {}, "FILL IN: playtroupe.toml names sh by a path"),
        ({"command": "monop", "inherit_env": ["LEVEL"]}, {}, "FILL IN: Install monop.*FILL IN: Set LEVEL"),
        ({"command": "g", "container": {"image": "localhost/g"}}, {}, "FILL IN: Build or pull the image"),
    ],
)
def test_it_prepares_the_game_or_says_what_is_left_to_do(project, config, files, expected):
    for name, text in (files | {".gitignore": "dist\n"}).items():
        project.write(name, text)
    project.configure(**{"driver": "terminal", "env": {"API_TOKEN": "hunter2-very-secret"}} | config)
    git(project.folder, "init")
    assert project.cli("init", "--github").code == 0
    text = (project.folder / WORKFLOW).read_text()
    assert re.search(expected, text, re.DOTALL) and yaml.safe_load(text)["name"] == "playtest"
    assert "hunter2" not in text and str(project.folder) not in text


def test_a_folder_that_github_would_read_as_an_expression_is_refused(project):
    git(project.folder, "init")
    config = project.write("${{ x }}/playtroupe.toml", 'command = "sh"\ndriver = "terminal"')
    ran = project.cli("init", "--github", cwd=config.parent)
    assert ran.code == 3 and "plainer" in ran.err and not (project.folder / ".github").exists()


def test_a_game_in_a_window_gets_its_driver_and_settings_that_suit_it(project):
    command = write_game(project.folder, broken=False)["command"]
    command[0] = "python3"
    project.write("game.py", f"# As pygame does.\n{(project.folder / 'game.py').read_text()}")
    assert project.cli("init", "--", *command).code == 0
    text = (project.folder / "playtroupe.toml").read_text()
    assert tomllib.loads(text) == {"format": 1, "driver": "desktop", "command": command}
    assert "pixels" in text and "terminal" not in text and "xyzzy" not in text
    project.write("playtroupe.toml", re.sub(r"(?m)^# (?=\w+ = |\[)", "", text))
    assert load_game(project.folder).config.env == {"DIFFICULTY": "hard"}


@pytest.mark.parametrize("driver", ["desktop", "bridge", "terminal"])
def test_a_config_that_an_edit_begins_names_any_driver_but_the_usual_one(project, driver):
    path = add_rule(game_in(project.folder, Config(command=("./game",), driver=driver)), "gold >= 0")
    assert tomllib.loads(path.read_text()).get("driver") == (None if driver == "terminal" else driver)

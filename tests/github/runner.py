"""Runs a workflow's steps as GitHub would, in a fresh clone. What installs, downloads or posts is a stand-in."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support import need

_VENV = f"""
[[ $1$2 == -mvenv ]] || exec {sys.executable} "$@"
mkdir -p "$3/bin"
cp "$RUNNER_TEMP"/stand-ins/{{pip,playwright}} "$3/bin"
ln -s {Path(sys.executable).with_name("playtroupe")} "$3/bin"
"""
_GH = """
if [[ $2 == --paginate ]]; then cat "$RUNNER_TEMP/comment-id" 2> /dev/null || true
else echo 77 > "$RUNNER_TEMP/comment-id"; cp "${7#body=@}" "$RUNNER_TEMP/posted"; fi
"""
_STAND_INS = {"sudo": "", "pip": "", "playwright": "", "python": _VENV, "gh": _GH}


def git(folder, words):
    identity = ("-c", "user.name=t", "-c", "user.email=t@localhost")
    ran = subprocess.run([need("git"), *identity, *words.split()], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def commit(folder):
    for words in ("init", "add .", "commit --allow-empty -m game"):
        git(folder, words)


class Runner:
    def __init__(self, repository, scratch, **stand_ins):
        self.temp, self.clone = scratch / "temp", scratch / "clone"
        (self.temp / "stand-ins").mkdir(parents=True)
        git(scratch, f"clone --depth 2 file://{repository} clone")
        for name, script in (_STAND_INS | stand_ins).items():
            path = self.temp / "stand-ins" / name
            path.write_text(f'#!/bin/bash\necho "{name} $*" >> "$RUNNER_TEMP/calls"\n{script}\n')
            path.chmod(0o755)
        (file,) = self.clone.glob(".github/workflows/*.yml")
        self.workflow, self.outcomes, self.log = yaml.safe_load(file.read_text()), {}, ""
        self._facts = {
            "github.repository": "me/game",
            "github.event.pull_request.head.repo.full_name": "me/game",
            "github.event.pull_request.number": "5",
            "github.token": "token",
            "job.status": "success",
        }

    def read(self, name):
        return (self.temp / name).read_text() if (self.temp / name).exists() else ""

    def _value(self, text):
        if not (expression := re.fullmatch(r"\$\{\{ (.*) \}\}", text)):
            return text
        code = expression[1].replace("!cancelled()", "True").replace("&&", "and")
        return eval(re.sub(r"\w+(\.\w+)+", lambda name: repr(self._facts[name[0]]), code))

    def _environment(self, settings):
        ours = {
            name: each for name, each in os.environ.items() if name not in ("GODOT", "RENPY", "NODE_PATH")
        }
        files = {f"GITHUB_{name}": str(self.temp / name) for name in ("ENV", "PATH", "STEP_SUMMARY")}
        path = [*self.read("PATH").split(), str(self.temp / "stand-ins"), os.environ["PATH"]]
        run = {
            "GITHUB_SERVER_URL": "https://example.com",
            "GITHUB_REPOSITORY": "me/game",
            "GITHUB_RUN_ID": "9",
        }
        exported = dict(line.split("=", 1) for line in self.read("ENV").splitlines())
        return (
            ours | files | run | settings | exported | {"PATH": ":".join(path), "RUNNER_TEMP": str(self.temp)}
        )

    def run(self, only="", **settings):
        """Returns the names of the steps that failed. Play ends by a count, so a loaded machine does as well."""
        job = self.workflow["jobs"]["playtest"]
        settings = {name: str(each) for name, each in self.workflow["env"].items()} | settings
        self._facts |= {f"env.{name}": each for name, each in settings.items()}
        for step in (each for each in job["steps"] if "run" in each and only in each["name"]):
            outcome = "skipped"
            if self._value(step["if"]) if "if" in step else self._facts["job.status"] == "success":
                script = step["run"].replace("troupe run", "troupe run --actions 40 --seed 1 --workers 1")
                script = script.replace("troupe simulate", "troupe simulate --plays 30 --seed 1 --workers 1")
                own = {name: self._value(each) for name, each in step.get("env", {}).items()}
                ran = subprocess.run(
                    ["bash", "-eo", "pipefail", "-c", script],
                    cwd=self.clone / job["defaults"]["run"]["working-directory"],
                    env=self._environment(settings | own),
                    capture_output=True,
                    text=True,
                )
                self.log += ran.stdout + ran.stderr
                outcome = "failure" if ran.returncode else "success"
            if outcome == "failure":
                self._facts["job.status"] = outcome
            self.outcomes[step["name"]] = self._facts[f"steps.{step.get('id')}.outcome"] = outcome
        return [name for name, outcome in self.outcomes.items() if outcome == "failure"]

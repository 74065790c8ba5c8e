"""Writes the workflow."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from textwrap import indent

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.model.secrets import redacted, secrets_of
from playtroupe.model.text import harmless
from playtroupe.reports.export import write_new
from playtroupe.workflows.github.needs import needs_of
from playtroupe.workflows.github.source import install_source

_NO_SOURCE = (
    "Set PLAYTROUPE_SOURCE to git+URL of Playtroupe's repository, or to the URL of its wheel. "
    "This copy was installed from a place that a runner cannot reach."
)
_PREPARE = """\
      - name: Prepare the game
        run: |
{}
"""
_WORKFLOW = """\
<<to_fill_in>>name: <<name>>

on:
  pull_request:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: <<name>>-${{ github.ref }}
  cancel-in-progress: true

env:
  # What pip installs: git+URL of Playtroupe's repository, or the URL of its wheel. A runner must be able to read it.
  PLAYTROUPE_SOURCE: <<source>>
  PLAY_SECONDS: 60
  # For whole plays, which measure the game's balance. 0 leaves them out.
  BALANCE_SECONDS: <<balance_seconds>>

jobs:
  playtest:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
        working-directory: <<folder>>
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "<<python>>"
      - name: Install Playtroupe
        run: |
          : "${PLAYTROUPE_SOURCE:?fill it in at the top of this workflow}"
          sudo apt-get update -q
          sudo apt-get install -qy --no-install-recommends <<packages>>
          # Ubuntu would otherwise forbid the sandbox.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          # Apart from the game's own packages, whose versions may differ.
          python -m venv "$RUNNER_TEMP/playtroupe"
          "$RUNNER_TEMP/playtroupe/bin/pip" install "$PLAYTROUPE_SOURCE"
          mkdir "$RUNNER_TEMP/commands"
          ln -s "$RUNNER_TEMP"/playtroupe/bin/{playtroupe,playwright} "$RUNNER_TEMP/commands"
          echo "$RUNNER_TEMP/commands" >> "$GITHUB_PATH"
<<prepare>>\
      - name: Replay what is kept
        id: kept
        run: |
          if compgen -G 'playtroupe-kept/*.json' > /dev/null; then
            playtroupe check --allow-known --no-record --junit "$RUNNER_TEMP/playtest/check.xml"
          fi
      # For a pull request, HEAD is its merge commit, and HEAD^ is the branch that it goes into.
      # A first commit has no HEAD^.
      - name: Look for new bugs, most of all in what changed
        id: play
        if: ${{ !cancelled() && steps.kept.outcome != 'skipped' }}
        run: |
          aim=()
          if git rev-parse --quiet --verify HEAD^ > /dev/null; then aim=(--changed HEAD^); fi
          playtroupe run --seconds "$PLAY_SECONDS" "${aim[@]}" --baseline --out "$RUNNER_TEMP/playtest"
      - name: Measure the balance
        if: ${{ !cancelled() && steps.play.outcome != 'skipped' && env.BALANCE_SECONDS != '0' }}
        run: |
<<simulate>> --baseline --out "$RUNNER_TEMP/playtest/balance"
      - name: Write the summary
        if: ${{ !cancelled() }}
        env:
          KEPT: ${{ steps.kept.outcome }}
          STATUS: ${{ job.status }}
        run: |
          {
            echo '<!-- <<name>> -->'
            if [[ $STATUS != success ]]; then echo '**This run failed.**'; fi
            if [[ $KEPT == failure ]]; then echo 'A kept finding or route has got worse, or could not be judged.'; fi
            echo
            playtroupe report --format comment || echo '### Playtest: could not test'
            echo
            echo "[The log, full report and replays]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID)"
          } > "$RUNNER_TEMP/comment.md"
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
      # One comment, which each push brings up to date. A fork's pull request may not write, and has the job summary.
      - name: Comment on the pull request
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- <<name>> -->"))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [[ $id ]]; then
            gh api --silent -X PATCH "$issues/comments/$id" -F "body=@$RUNNER_TEMP/comment.md"
          else
            gh api --silent -X POST "$issues/$NUMBER/comments" -F "body=@$RUNNER_TEMP/comment.md"
          fi
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: <<name>>
          path: ${{ runner.temp }}/playtest
"""
_SIMULATE = 'playtroupe simulate --seconds "$BALANCE_SECONDS"'
_COMPARE = f"""\
base=()
if git rev-parse --quiet --verify HEAD^ > /dev/null; then base=(--against HEAD^); fi
{_SIMULATE} "${{base[@]}}"\
"""
_IN_A_STEP = " " * 10


def _root(project: Path) -> Path:
    """GitHub reads workflows only at the top of a repository."""
    return next((each for each in (project, *project.parents) if (each / ".git").exists()), project)


def _name(project: Path) -> str:
    """Each game of a repository has its own workflow and comment."""
    return "-".join(["playtest", *re.findall(r"\w+", str(project.relative_to(_root(project))))])


def workflow_path(game: Game) -> Path:
    """Raises InputError if it cannot be written there."""
    if game.demo:
        raise InputError("A demo needs no workflow.", "Try this on a game of your own.")
    if not shutil.which("git"):
        raise InputError("Writing a workflow needs git, which is not installed.", "Install it.")
    path = _root(game.project) / ".github/workflows" / f"{_name(game.project)}.yml"
    if os.path.lexists(path):
        raise InputError(f"{path} already exists.", "Edit it, or move it away first.")
    return path


def workflow_text(game: Game) -> tuple[str, list[str]]:
    """Also what the user has to fill in."""
    root, plan = _root(game.project), game.config.test_plan
    needs, source, folder = needs_of(game, root), install_source(), str(game.project.relative_to(root))
    script = "\n".join(needs.commands)
    # GitHub would take `${{` for an expression, even within quotes.
    if "${{" in folder + script or not (folder + script.replace("\n", "")).isprintable():
        raise InputError("A workflow cannot hold the name of the game's folder.", "Give it a plainer one.")
    to_fill_in = [harmless(" ".join(redacted(each, *secrets_of({})).split())) for each in needs.to_fill_in]
    if not source:
        to_fill_in.insert(0, _NO_SOURCE)
    elif needs.reads_pictures:
        source = f"playtroupe[ocr] @ {source}"
    fields = {
        "to_fill_in": "".join(f"# FILL IN: {each}\n" for each in to_fill_in),
        "name": _name(game.project),
        "source": json.dumps(source),
        "balance_seconds": "60" if plan and plan.bounds else "0",
        "folder": json.dumps(folder, ensure_ascii=False),
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "packages": " ".join(dict.fromkeys(needs.packages)),
        "prepare": _PREPARE.format(indent(script, _IN_A_STEP)) if script else "",
        "simulate": indent(_SIMULATE if needs.is_built else _COMPARE, _IN_A_STEP),
    }
    return re.sub(r"<<(\w+)>>", lambda mark: fields[mark[1]], _WORKFLOW), to_fill_in


def write_workflow(game: Game) -> tuple[Path, list[str]]:
    """Returns the file, and what the user has to fill in."""
    path = workflow_path(game)
    text, to_fill_in = workflow_text(game)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_new(path, text)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.", "Check that folder.") from None
    return path, to_fill_in

"""The bench command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from playtroupe.cli.shared import json_option, print_document, print_lines, trust_option
from playtroupe.project.options import STRATEGIES

if TYPE_CHECKING:
    from playtroupe.workflows.bench import ScenarioResult


def _line(result: "ScenarioResult") -> str:
    if result.kind == "discovery":
        scores = ", ".join(f"{strategy} {result.mean(strategy):.3f}" for strategy in STRATEGIES)
        counts = "/".join(str(count) for count in sorted({trial.actions for trial in result.trials}))
        detail = f"{scores} at {counts} actions each"
    else:
        detail = f"saw {', '.join(sorted({kind for trial in result.trials for kind in trial.kinds})) or 'no finding'}"
    repeat = "the same twice" if result.deterministic else "DIFFERENT the second time"
    return f"{'pass' if result.passed else 'FAIL'}  {result.id}: {detail}; {repeat}"


@click.command()
@click.argument("suite", type=click.Path(path_type=Path))
@trust_option
@json_option
def bench(suite: Path, trust: bool, as_json: bool) -> int:
    """Score the strategies on a Playtestr suite.

    Exits with 0 if every scenario passes, else 1.
    """
    from playtroupe.workflows.bench import run_suite

    name, results = run_suite(suite, trust, lambda result: print_lines([_line(result)], err=as_json))
    passed = all(result.passed for result in results)
    if as_json:
        scenarios = [
            asdict(r) | {"scores": {strategy: r.mean(strategy) for strategy in STRATEGIES}} for r in results
        ]
        deterministic = all(result.deterministic for result in results)
        print_document(
            {
                "format": 1,
                "suite": name,
                "passed": passed,
                "deterministic": deterministic,
                "scenarios": scenarios,
            }
        )
    return int(not passed)

"""`playtroupe doctor`."""

from pathlib import Path

import click

from playtroupe.cli.shared import json_option, print_document, print_lines
from playtroupe.model.errors import ExitCode


@click.command()
@click.option("--check", is_flag=True, help="Also play a healthy and a broken game through each driver.")
@json_option
def doctor(check: bool, as_json: bool) -> int:
    """Show what this machine can do, and how to mend what it cannot."""
    from playtroupe.drivers.contract import Diagnosis
    from playtroupe.drivers.registry import driver_names
    from playtroupe.workflows.doctor import diagnose, prove

    def shown(line: Diagnosis) -> Diagnosis:
        repair = [f"{'':<26}{line.repair}"] * bool(line.repair)
        print_lines([f"{line.status:<9}{line.name:<17}{line.detail}", *repair], err=as_json)
        return line

    lines = [shown(line) for line in diagnose(Path.cwd())]
    proofs = [shown(prove(name)) for name in (driver_names() if check else ())]
    statuses = {each.status for each in proofs}
    passed = "ok" in statuses and "failed" not in statuses if check else None
    if as_json:
        print_document(
            {
                "machine": [each._asdict() for each in lines],
                "checks": [each._asdict() for each in proofs],
                "passed": passed,
            }
        )
    elif not check:
        print_lines(["", "To prove that each driver catches a bug: playtroupe doctor --check"])
    return ExitCode.ENVIRONMENT if passed is False else ExitCode.CLEAN

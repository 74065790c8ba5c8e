"""What `run` asks the person at the terminal: the price, and a key if there is none."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from playtroupe.cli.shared import print_lines
from playtroupe.model.errors import UsageError
from playtroupe.model.results.money import Estimate, dollars
from playtroupe.reports.opinions import estimate_lines


@contextmanager
def _interruptible() -> Iterator[None]:
    """A run turns these signals into an orderly stop, which would leave a question waiting."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def confirm_price(estimate: Estimate, yes: bool) -> bool:
    print_lines(estimate_lines(estimate), err=True)
    most = dollars(estimate.max_usd)
    if yes or not any(line.max_usd for line in estimate.lines):
        return True
    if not sys.stdin.isatty():
        raise UsageError(
            f"This run may cost up to {most}, and there is no terminal to confirm that in.",
            "Pass --yes to agree. Nothing was spent.",
        )
    with _interruptible():
        return click.confirm(f"Spend up to {most}?", default=False, err=True)


def confirm_planner(estimate: Estimate, yes: bool) -> bool:
    """Files leave the machine, so it asks even if the model is free."""
    print_lines(estimate_lines(estimate), err=True)
    most = dollars(estimate.max_usd)
    if yes:
        return True
    if not sys.stdin.isatty():
        raise UsageError(
            f"This sends those files and may cost up to {most}, and there is no terminal to confirm that in.",
            "Pass --yes to agree. Nothing was sent or spent.",
        )
    return click.confirm(f"Send those files, and spend up to {most}?", default=False, err=True)


def ask_for_key() -> str | None:
    if not sys.stdin.isatty():
        return None
    with _interruptible():
        question = "Anthropic API key, for this run only (Enter to cancel)"
        return click.prompt(question, default="", show_default=False, hide_input=True, err=True) or None


def agrees(explanation: str, question: str) -> bool:
    """No, where there is nobody to ask."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print_lines([explanation], err=True)
    return click.confirm(question, default=False, err=True)

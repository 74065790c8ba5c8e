"""Errors that a user can act on, and the exit codes they end in."""

from enum import IntEnum


class ExitCode(IntEnum):
    CLEAN = 0
    FINDINGS = 1
    BUDGET = 2
    ENVIRONMENT = 3
    CREDENTIALS = 4
    MODEL = 5
    CANCELLED = 10
    USAGE = 64


class PlaytroupeError(Exception):
    """Says what went wrong and what to do next."""

    exit_code = ExitCode.ENVIRONMENT

    def __init__(self, cause: str, next_step: str = "") -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause}\n{self.next_step}" if self.next_step else self.cause


class InputError(PlaytroupeError):
    """A config, manifest, replay or id cannot be used."""


class LaunchError(PlaytroupeError):
    """The game cannot be started on this machine, through no bug of its own."""


class TrustRequired(LaunchError):
    """There is no sandbox, and the user has not agreed to go without."""


class StoreError(PlaytroupeError):
    """The project's store cannot be read or written."""


class StaleRevision(StoreError):
    """A change was made from a revision that is no longer the latest."""


class ToolFault(PlaytroupeError):
    """Playtroupe itself failed. It is never held against the game."""


class UsageError(PlaytroupeError):
    exit_code = ExitCode.USAGE


class CredentialsError(PlaytroupeError):
    """There is no key, or it was refused."""

    exit_code = ExitCode.CREDENTIALS


class ModelError(PlaytroupeError):
    exit_code = ExitCode.MODEL


class OverBudget(PlaytroupeError):
    exit_code = ExitCode.BUDGET


class Declined(PlaytroupeError):
    """The user did not agree to the price."""

    exit_code = ExitCode.CANCELLED


class Interrupted(Exception):
    """Work was cut short because the user asked, or because its time ran out."""

"""The hub's error envelope, and which errors another try may mend."""

from collections.abc import Mapping
from typing import Any

from playtroupe.model.errors import ExitCode, PlaytroupeError

NETWORK_ERROR = "network_error"
_EXIT_CODES = {401: ExitCode.CREDENTIALS, 402: ExitCode.BUDGET, 403: ExitCode.CREDENTIALS}


class ApiError(PlaytroupeError):
    """The hub raises it to refuse a request, and the client raises it again. With no answer, the status is 0."""

    def __init__(
        self,
        status: int,
        code: str,
        cause: str,
        next_step: str = "",
        figures: Mapping[str, Any] | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(cause, next_step)
        self.status, self.code, self.retry_after = status, code, retry_after
        self.figures = dict(figures or {})
        self.exit_code = _EXIT_CODES.get(status, ExitCode.ENVIRONMENT)

    def envelope(self) -> dict[str, Any]:
        return {"error": self.code, "message": self.cause, "next_step": self.next_step} | self.figures

    @property
    def places(self) -> list[str]:
        """Where in the request the faults are."""
        details = self.figures.get("details")
        return [
            str(each.get("instancePath"))
            for each in (details if isinstance(details, list) else ())
            if isinstance(each, dict)
        ]

    @property
    def is_retryable(self) -> bool:
        """Whether another try could help. Whether it is safe depends on the request."""
        if self.code == "charge_in_progress":
            return self.retry_after is not None
        return self.code != "too_many_active_jobs" and (
            self.status in (0, 408, 425, 429) or self.status >= 500
        )


def details(problems: Mapping[str, str]) -> dict[str, Any]:
    return {"details": [{"instancePath": place, "message": why} for place, why in problems.items()]}

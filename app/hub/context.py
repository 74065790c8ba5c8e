"""What a running hub's requests share."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from playtroupe.hub.records import Records
from playtroupe.personas.keys import ANTHROPIC_URL


@dataclass(frozen=True, slots=True)
class Settings:
    data: Path | None = None
    public_url: str = ""
    upstream: str = ANTHROPIC_URL
    key: str = field(default="", repr=False)
    silence_seconds: float = 30 * 60
    min_version: str = "0.1.0"


class Hub:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.records = Records(settings.data)
        self.reader = Records(settings.data)
        """Tokens are checked on this connection, which no writer holds up."""
        self.folder = self.records.folder
        self.signing_key = self.records.setting("signing key").encode()
        self.charging: set[tuple[str, str, str]] = set()
        """The registrations that are under way, by game, user and idempotency key."""
        self.lock = threading.Lock()

    def close(self) -> None:
        self.reader.close()
        self.records.close()

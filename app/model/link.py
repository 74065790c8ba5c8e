"""A project's link to a team's hub."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from playtroupe.model.schema import Table

NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,39}$"
"""Of a hub's users, games and runs."""
# Strict, so that no two parsers can disagree on which host is meant.
_ADDRESS = r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/*"


def hub_url(text: str) -> str:
    """In the one spelling under which its token is kept."""
    parts = re.fullmatch(_ADDRESS, text.strip().lower())
    if not parts or not 0 < int(parts[3] or 1) < 2**16:
        raise ValueError("a hub's address has a scheme, a host and no path, like https://hub.example.com")
    usual = not parts[3] or int(parts[3]) == {"http": 80, "https": 443}[parts[1]]
    return f"{parts[1]}://{parts[2]}" + ("" if usual else f":{int(parts[3])}")


class Link(Table):
    url: Annotated[str, AfterValidator(hub_url)]
    game: str = Field(pattern=NAME_PATTERN)
    upload: tuple[Literal["video", "transcripts", "source"], ...] = ()
    """What is uploaded only when it is asked for."""

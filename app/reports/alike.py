"""Tells apart findings whose titles would read the same in a list."""

from collections import Counter
from collections.abc import Iterable
from typing import Protocol

# A narrow list shows no more of a title.
_ALWAYS_SHOWN = 20


class Listed(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def site(self) -> str: ...


def told_apart(findings: Iterable[Listed]) -> dict[str, str]:
    """By id, for those that need it: the site if that is theirs alone, or else the id."""
    looks = {each.id: (each.title[:_ALWAYS_SHOWN], each.site) for each in findings}
    titles, sites = Counter(title for title, _ in looks.values()), Counter(looks.values())
    return {
        name: site if 0 < len(site) <= _ALWAYS_SHOWN and sites[title, site] == 1 else name
        for name, (title, site) in looks.items()
        if titles[title] > 1
    }

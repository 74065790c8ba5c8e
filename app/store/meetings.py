"""How often the latest simulation met each finding."""

from collections.abc import Mapping

from playtroupe.model.results.balance import Frequency
from playtroupe.store.database import Database


def save_meetings(store: Database, frequencies: Mapping[str, Frequency]) -> None:
    store.write(
        *(
            ("INSERT OR REPLACE INTO meetings VALUES (?, ?, ?)", (name, *each))
            for name, each in frequencies.items()
        )
    )


def frequency_of(store: Database, finding: str) -> Frequency | None:
    return next(
        map(Frequency._make, store.read("SELECT met, plays FROM meetings WHERE finding = ?", finding)), None
    )

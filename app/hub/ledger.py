"""Each game's allowance: entries in whole cents, which are only ever added."""

import time

from playtroupe.hub.accounts import Accounts, Caller
from playtroupe.hub.records import Records, Row, Window
from playtroupe.model.errors import InputError
from playtroupe.model.results.money import in_dollars
from playtroupe.model.text import harmless
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import BILLING, LedgerEntry, LedgerPage

NANOS_A_DOLLAR, NANOS_A_CENT = 10**9, 10**7


def nanos(usd: float) -> int:
    return round(usd * NANOS_A_DOLLAR)


class Ledger:
    def __init__(self, records: Records, game: str) -> None:
        self._records, self._game = records, game

    def balance(self) -> int:
        return int(
            self._records.value("SELECT coalesce(sum(cents), 0) FROM ledger WHERE game = ?", self._game)
        )

    def balance_for(self, caller: Caller) -> int | None:
        return self.balance() if caller.may(BILLING, self._game) else None

    def charged_for(self, job: str) -> int:
        query = "SELECT coalesce(-sum(cents), 0) FROM ledger WHERE game = ? AND job = ?"
        return int(self._records.value(query, self._game, job))

    def page(self, window: Window) -> LedgerPage:
        rows, cursor = self._records.page("SELECT * FROM ledger WHERE game = ?", (self._game,), window)
        entries = [LedgerEntry(**row) for row in rows]
        return LedgerPage(entries=entries, next_cursor=cursor, balance_cents=self.balance())

    def _enter(self, cents: int, kind: str, job: str | None, note: str = "") -> None:
        if cents:
            fields = {
                "cents": cents,
                "kind": kind,
                "job": job,
                "note": harmless(note)[:200],
                "at": time.time(),
            }
            self._records.insert("ledger", game=self._game, **fields)

    def grant(self, cents: int, note: str = "") -> None:
        """A negative amount takes some back."""
        with self._records.transaction():
            Accounts(self._records).require_game(self._game)
            if (balance := self.balance()) + cents < 0:
                raise InputError(
                    f"{self._game} has only {in_dollars(balance)}.", "Take back that much, or less."
                )
            self._enter(cents, "grant", None, note)

    def charge(self, caller: Caller, job: str, cents: int) -> None:
        with self._records.transaction():
            if (short := cents - self.balance()) > 0:
                shown = self.balance_for(caller)
                left = "less" if shown is None else in_dollars(shown)
                raise ApiError(
                    402,
                    "insufficient_balance",
                    f"This job may cost {in_dollars(cents)}, and the allowance of {self._game} has {left}.",
                    "Lower --budget, or ask the hub's admin for more. Nothing was spent.",
                    {
                        "estimate_cents": cents,
                        "balance_cents": shown,
                        "shortfall_cents": None if shown is None else short,
                        "topup_url": None,
                    },
                )
            self._enter(-cents, "charge", job, caller.user)

    def refund(self, job: Row) -> None:
        """All that an ended job has not used. Doing it again gives back only what has come free since."""
        with self._records.transaction():
            spent = self._records.value("SELECT coalesce(sum(cost), 0) FROM requests WHERE job = ?", job["n"])
            used = -(-spent // NANOS_A_CENT)
            self._enter(max(0, self.charged_for(job["id"]) - used), "refund", job["id"])

"""The hard cap. A request is on record at its worst case before it is sent, and stays so until its usage is known."""

import json
import time
from typing import NamedTuple

from playtroupe.hub.jobs import require_open
from playtroupe.hub.ledger import NANOS_A_CENT, NANOS_A_DOLLAR, Ledger, nanos
from playtroupe.hub.records import Records, Row
from playtroupe.model.results.money import Usage, dollars
from playtroupe.personas.prices import Price
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire_jobs import ENDED


class Reservation(NamedTuple):
    number: int
    job: int
    price: Price


class Meter:
    def __init__(self, records: Records) -> None:
        self._records = records

    def _row(self, table: str, number: int) -> Row:
        row = self._records.row(f"SELECT * FROM {table} WHERE n = ?", number)
        assert row is not None
        return row

    def reserve(self, run_number: int, model: object, prompt: int, reply: int) -> Reservation | None:
        """None if it fits only should the requests that are out cost less than their worst."""
        with self._records.transaction():
            run = self._row("runs", run_number)
            require_open(job := self._row("jobs", run["job"]))
            if run["state"] in ENDED:
                raise ApiError(409, "run_ended", f"Run {run['id']} has ended on the hub.")
            if model != run["model"]:
                raise ApiError(400, "invalid_request", f"Run {run['id']} was registered for {run['model']}.")
            price = Price.model_validate_json(run["price"])
            worst, fits = nanos(price.worst_case(prompt, reply)), True
            for cap, only in ((run["budget"], run_number), (job["price_cents"] * NANOS_A_CENT, None)):
                ((spent, out),) = self._records.read(
                    "SELECT total(cost * NOT is_out), total(cost * is_out) FROM requests"
                    " WHERE job = ? AND coalesce(?, run) = run",
                    *(job["n"], only),
                )
                if spent + worst > cap:
                    whose = "its" if only else "the job's"
                    cause = f"Its next request could pass {whose} agreed {dollars(cap / NANOS_A_DOLLAR)}."
                    raise ApiError(402, "budget_exceeded", cause)
                fits &= spent + out + worst <= cap
            if not fits:
                return None
            fields = {"job": job["n"], "run": run_number, "cost": worst, "is_out": True, "at": time.time()}
            return Reservation(self._records.insert("requests", **fields), job["n"], price)

    def settle(self, reservation: Reservation, usage: Usage | None) -> None:
        """If its job ended while it was out, what it did not use is refunded now."""
        cost = None if usage is None else nanos(reservation.price.of_request(usage))
        with self._records.transaction():
            self._records.change(
                "UPDATE requests SET is_out = 0, cost = coalesce(?, cost), usage = ? WHERE n = ?",
                *(cost, usage and json.dumps(usage), reservation.number),
            )
            if (job := self._row("jobs", reservation.job))["ended_at"]:
                Ledger(self._records, job["game"]).refund(job)

    def write_off_the_lost(self) -> None:
        """At the start: requests that were out when the hub went down keep their worst case."""
        self._records.change("UPDATE requests SET is_out = 0 WHERE is_out")

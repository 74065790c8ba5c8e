"""Starts a job. Its checks, its charge and its runs are one transaction, which an idempotency key replays."""

import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from playtroupe.hub import quoting
from playtroupe.hub.accounts import DAY, Accounts, Caller
from playtroupe.hub.context import Hub
from playtroupe.hub.jobs import Jobs, require_open
from playtroupe.hub.ledger import NANOS_A_CENT, NANOS_A_DOLLAR, Ledger, nanos
from playtroupe.hub.records import Row
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire_jobs import (
    Links,
    MoreRuns,
    Order,
    Plan,
    Price,
    PriceLine,
    Registration,
    State,
    Ticket,
)

_RUN_TOKEN_SECONDS = 7 * DAY


def version_numbers(version: str) -> list[int]:
    return [int(part) for part in (*re.findall("[0-9]+", version), 0, 0, 0)][:3]


class Registrar:
    def __init__(self, hub: Hub, game: str, caller: Caller, hub_url: str) -> None:
        self._hub, self._records, self._game, self._caller = hub, hub.records, game, caller
        self._jobs, self._url = Jobs(hub.records, game), hub_url

    @contextmanager
    def _claimed(self, key: str) -> Iterator[None]:
        claim = (self._game, self._caller.user, key)
        with self._hub.lock:
            if claim in self._hub.charging:
                cause = "Another request with this key is being charged."
                raise ApiError(409, "charge_in_progress", cause, "Ask again.", retry_after=1)
            self._hub.charging.add(claim)
        try:
            yield
        finally:
            self._hub.charging.discard(claim)

    def register(self, order: Order, key: str) -> Registration:
        if not 0 < len(key) <= 200:
            cause = "A job needs an Idempotency-Key header of up to 200 characters."
            raise ApiError(400, "idempotency_key_required", cause)
        with self._claimed(key), self._records.transaction():
            query = "SELECT id, request FROM jobs WHERE game = ? AND user = ? AND key = ?"
            if earlier := self._records.row(query, self._game, self._caller.user, key):
                if Order.model_validate_json(earlier["request"]) != order:
                    raise ApiError(400, "invalid_job", "That Idempotency-Key was used for another request.")
                return self._answer(self._jobs.row(earlier["id"]), replayed=True)
            job = order.job_id or f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
            price = self._checked(order, job)
            Ledger(self._records, self._game).charge(self._caller, job, price.cents)
            number = self._records.insert(
                "jobs",
                game=self._game,
                id=job,
                user=self._caller.user,
                key=key,
                request=order.model_dump_json(),
                state=State.QUEUED,
                price_cents=price.cents,
                created_at=time.time(),
            )
            self._seat(number, price)
            return self._answer(self._jobs.row(job), replayed=False)

    def _checked(self, order: Order, job: str) -> quoting.Priced:
        if version_numbers(order.cli_version) < version_numbers(least := self._hub.settings.min_version):
            cause = f"This hub takes Playtroupe {least} or later, and yours is {order.cli_version}."
            raise ApiError(409, "cli_outdated", cause, "Upgrade Playtroupe.", {"min_version": least})
        if self._records.row("SELECT 1 FROM jobs WHERE game = ? AND id = ?", self._game, job):
            raise ApiError(409, "job_exists", f"The hub has a job {job} already.", "Start a new job.")
        price = quoting.priced(self._hub, self._game, order)
        quoting.require_ready(self._hub, self._game, price)
        price.confirm(order.confirm_price_cents)
        most = Accounts(self._records).require_game(self._game)["most_active_jobs"]
        if self._jobs.active() >= most:
            raise ApiError(
                429,
                "too_many_active_jobs",
                f"{self._game} has as many jobs running as it may: {most}.",
                "Let one end, or cancel one. `playtroupe hub jobs` lists them.",
                {"max_active_jobs": most},
            )
        return price

    def add_runs(self, job_id: str, more: MoreRuns) -> Registration:
        """Personas that the job has already are not charged for again."""
        with self._records.transaction():
            require_open(job := self._jobs.own_row(job_id, self._caller))
            present = {run.run_id for run in self._jobs.runs(job)}
            if new := [name for name in dict.fromkeys(more.personas) if name not in present]:
                actions = Order.model_validate_json(job["request"]).max_actions
                plan = Plan(modules=["persona_playtest"], personas=new, max_actions=actions)
                price = quoting.priced(self._hub, self._game, plan)
                quoting.require_ready(self._hub, self._game, price)
                price.confirm(more.confirm_price_cents)
                Ledger(self._records, self._game).charge(self._caller, job_id, price.cents)
                self._records.change(
                    "UPDATE jobs SET price_cents = price_cents + ? WHERE n = ?", price.cents, job["n"]
                )
                self._seat(job["n"], price)
            return self._answer(self._jobs.row(job_id), replayed=not new)

    def _seat(self, job: int, price: quoting.Priced) -> None:
        whole = price.cents * NANOS_A_CENT
        for player, rates, most in price.seats:
            self._records.insert(
                "runs",
                job=job,
                id=player.run_id,
                module=player.module,
                persona=player.persona,
                model=player.model or None,
                # A run is metered at the prices that were confirmed, whatever the list says later.
                price=rates and rates.model_dump_json(),
                # The summary may also use what the players left.
                budget=whole if rates and player.module == "summary" else min(whole, nanos(most)),
                state=State.QUEUED,
                beat_at=time.time(),
            )

    def _answer(self, job: Row, replayed: bool) -> Registration:
        """Only hashes are kept, so a replay has new tokens. They draw on the same budgets."""
        caller, tickets, lines = self._caller, [], []
        for row in self._jobs.run_rows(job):
            token = None
            if row["model"]:
                token = Accounts(self._records).issue(
                    "run", caller.user, [self._game], _RUN_TOKEN_SECONDS, run=row["n"], parent=caller.token
                )
            tickets.append(Ticket(**dict(self._jobs.run(row)), playtest_token=token))
            lines.append(
                PriceLine(run_id=row["id"], model=row["model"], max_usd=row["budget"] / NANOS_A_DOLLAR)
            )
        return Registration(
            job_id=job["id"],
            runs=tickets,
            price=Price(price_cents=job["price_cents"], breakdown=lines),
            links=Links(dashboard=f"{self._url}/games/{self._game}/jobs/{job['id']}"),
            replayed=replayed,
        )

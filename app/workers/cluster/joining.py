"""Connects to a Dask scheduler, and takes on those of its workers that have our Playtroupe and our game."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from playtroupe.model.errors import Interrupted, LaunchError, PlaytroupeError, UsageError
from playtroupe.model.text import counted
from playtroupe.project.options import Options
from playtroupe.workers.cluster import admission, host
from playtroupe.workers.cluster.lane import DaskLane, in_background
from playtroupe.workers.pool import POLL_SECONDS, Pool, Worker

_CONNECT_SECONDS, _ANSWER_SECONDS, _OPEN_SECONDS = 10, 20, 120
_MOST_NAMED = 10
# Each player is sent what all the others learn, so the traffic grows with the square of their number.
_MOST_DEFAULT_PLAYERS = 32
_INSTALL = "In Playtroupe's folder, run: pip install '.[cluster]'"


class RemotePlayers(NamedTuple):
    """The cluster's part in a job."""

    players: list[Worker]
    notes: list[str]

    def conditions(self, ours: dict[str, str]) -> dict[str, str]:
        """Where machines differ, each value that was in force is named."""
        theirs = [each.opened.result().conditions for each in self.players]
        merged = {
            name: " / ".join(dict.fromkeys([value, *(each.get(name, value) for each in theirs)]))
            for name, value in ours.items()
        }
        workers = counted(len({each.remote for each in self.players}), "Dask worker")
        return merged | {"cluster": f"{counted(len(self.players), 'player')} on {workers}"}


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise LaunchError("--cluster needs Dask, which is not installed.", _INSTALL) from None
    try:
        get_address_host_port(address)  # A client that fails on this takes 20 s to go away.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="playtroupe")  # type: ignore[no-untyped-call]
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"{address!r} cannot be used as a scheduler's address: {error}",
            "Write it like tcp://HOST:8786. For tls://, name the certificates in Dask's config.",
        ) from None
    except Exception as error:
        raise LaunchError(
            f"No Dask scheduler could be reached at {address}: {error}",
            "Check the address, and that `dask scheduler` runs there with the same protocol.",
        ) from None
    try:
        yield Cluster(client, address)
    finally:
        with suppress(Exception):
            client.close(timeout=5)  # type: ignore[no-untyped-call]


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._refused: dict[str, str] = {}

    def _workers(self) -> dict[str, dict[str, Any]]:
        try:
            asked = in_background(self._client, lambda: self._client.scheduler.identity(n_workers=-1))
            workers: dict[str, dict[str, Any]] = asked.result(_ANSWER_SECONDS)["workers"]
        except Exception as error:
            raise LaunchError(
                f"The scheduler at {self._address} stopped answering: {error!r}", "Start it again."
            ) from None
        if not workers:
            raise LaunchError(
                f"The scheduler at {self._address} has no workers.",
                f"Start some: dask worker {self._address}",
            )
        return workers

    def _with_our_playtroupe(self, names: dict[str, str], should_stop: Callable[[], bool]) -> list[str]:
        client = self._client
        asked = {
            address: in_background(client, partial(client.run, host.edition, workers=[address]))
            for address in names
        }
        deadline = time.monotonic() + _ANSWER_SECONDS
        while wait(asked.values(), POLL_SECONDS).not_done and time.monotonic() < deadline:
            if should_stop():
                raise Interrupted
        for address, answer in asked.items():
            try:
                if (theirs := answer.result(0)[address]) == host.edition():
                    continue
                why = (
                    f"It has Playtroupe {theirs}, not {host.edition()}. Install the same one, and restart it."
                )
            except Exception as error:
                why = f"It did not answer: {error!r:.200}. See its log."
                if "No module named" in str(error):  # Dask keeps only the error's text.
                    why = (
                        "It has no Playtroupe, or an older one. Install this one beside Dask, and restart it."
                    )
            self._refused[names[address]] = why
        return [address for address, name in names.items() if name not in self._refused]

    def _admitted(self, hired: list[Worker], should_stop: Callable[[], bool]) -> list[Worker]:
        deadline = time.monotonic() + _OPEN_SECONDS
        while waiting := [each for each in hired if not each.opened.done()]:
            if should_stop():
                raise Interrupted
            for each in waiting if time.monotonic() > deadline else ():
                each.interrupt()
            wait([each.opened for each in waiting], POLL_SECONDS)
        for each in hired:
            if error := each.opened.exception():
                why = f"{error.cause} {error.next_step}" if isinstance(error, PlaytroupeError) else ""
                self._refused[each.remote] = why.strip() or "It took too long to open the game. See its log."
        return [each for each in hired if each.remote not in self._refused]

    def enlist(self, pool: Pool, options: Options) -> RemotePlayers:
        """One player a thread, spread evenly if fewer are wanted."""
        workers = self._workers()
        names = {
            address: address if each["name"] == address else f"{each['name']} ({address})"
            for address, each in workers.items()
        }
        fit = self._with_our_playtroupe(names, pool.should_stop)
        rounds = zip_longest(*([address] * workers[address]["nthreads"] for address in fit))
        threads = [address for each in rounds for address in each if address]
        opening = partial(admission.open_seat, admission.papers_of(pool.game, pool.machine, options.out))
        players: list[Worker] = []
        places = len(threads)
        wanted = options.player_count(places if options.workers else min(places, _MOST_DEFAULT_PLAYERS))
        while threads and (lacking := wanted - len(players)) > 0:
            hired = [
                pool.add(Worker(DaskLane(self._client, address), pool.game, names[address], opening))
                for address in threads[:lacking]
            ]
            players += self._admitted(hired, pool.should_stop)
            threads = [address for address in threads[lacking:] if names[address] not in self._refused]
        refusals = [f"Worker {name} was left out. {why}" for name, why in self._refused.items()]
        if len(refusals) > _MOST_NAMED:
            refusals[_MOST_NAMED:] = [f"So were {len(refusals) - _MOST_NAMED} more."]
        if not players:
            raise LaunchError(f"No worker of {self._address} can play {pool.game.name}.", "\n".join(refusals))
        caveats = [
            f"On worker {each.remote}: {caveat}"
            for each in players
            for caveat in each.opened.result().caveats
            if caveat not in pool.machine.caveats
        ]
        if threads and not options.workers and wanted == _MOST_DEFAULT_PLAYERS:
            caveats.append(f"{wanted} of the cluster's {places} threads played. --workers asks for more.")
        return RemotePlayers(players, [*refusals, *dict.fromkeys(caveats)])

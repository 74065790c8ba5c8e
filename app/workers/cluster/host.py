"""What runs in a Dask worker: it keeps the lanes' processes, and passes calls to them unopened."""

import hashlib
import pickle
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from playtroupe import drivers, model
from playtroupe.model.errors import Interrupted, PlaytroupeError, ToolFault
from playtroupe.model.version import __version__
from playtroupe.workers.lane_process import run_pickled
from playtroupe.workers.lanes import ProcessLane

_LEASE_CHECK_SECONDS = 0.25


@dataclass
class _Hosted:
    lane: ProcessLane = field(default_factory=ProcessLane)
    call: int | None = None
    """The number of the call that is running."""


_hosted: dict[str, _Hosted] = {}


@cache
def edition() -> str:
    """The version, and a hash of the code: two checkouts can differ under one version."""
    roots, digest = (Path(drivers.__file__).parent, Path(model.__file__).parents[1]), hashlib.sha256()
    # In a checkout the drivers lie beside the package, and once installed, inside it.
    for path in dict.fromkeys(path for root in roots for path in sorted(root.rglob("*.py"))):
        digest.update(path.read_bytes())
    return f"{__version__} ({digest.hexdigest()[:8]})"


def _keep_while_leased(lease: str, dask_worker: Any) -> None:
    """The lease is data that the coordinator holds here. Dask drops it when the coordinator goes, however it goes."""
    while lease in dask_worker.data and dask_worker.status.name != "closed":
        time.sleep(_LEASE_CHECK_SECONDS)
    lane = _hosted.pop(lease).lane
    lane.interrupt()
    lane.shutdown(cancel_futures=True)


def relay(lease: str, number: int, call: bytes) -> tuple[bytes, bytes]:
    """Returns the pickled value, or the pickled error. The first call starts the lane."""
    from distributed import get_worker

    if number == 0:
        _hosted[lease] = _Hosted()
        threading.Thread(target=_keep_while_leased, args=(lease, get_worker()), daemon=True).start()
    try:
        if (hosted := _hosted.get(lease)) is None:
            raise ToolFault("It was restarted.")
        hosted.call = number
        try:
            return hosted.lane.submit(run_pickled, call).result(), b""
        finally:
            hosted.call = None
    except (PlaytroupeError, Interrupted) as error:
        return b"", pickle.dumps(error)


def interrupt(lease: str, number: int) -> None:
    """A request that comes late must not hit the next call."""
    if (hosted := _hosted.get(lease)) and hosted.call == number:
        hosted.lane.interrupt()

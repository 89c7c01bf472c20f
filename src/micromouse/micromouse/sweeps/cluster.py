"""A Dask cluster to race on, and what to say when it cannot."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

from micromouse.errors import InputError
from micromouse.sweeps.trial import Trial, own_source

_TIMEOUT = 10  # s for the scheduler to answer
_PERIOD = 2.0  # s between looks at the cluster
_RESUME = "Any rows in --out are kept, and the same command resumes"
_log = logging.getLogger(__name__)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            hint = "in a clone, pip install '.[cluster]'"
            raise InputError(f"--scheduler needs Dask: {hint}") from error
        try:
            self._client = Client(address, timeout=_TIMEOUT, set_as_default=False)
        except ValueError as error:
            raise InputError(f"{address} is not a scheduler's address: {error}") from error
        except OSError as error:
            raise InputError(f"no Dask scheduler answers at {address}") from error
        self._address, self._executor = address, self._client.get_executor(pure=False)
        self._threads: dict[str, int] | None = None  # by worker
        self._looked_at = -math.inf

    def __enter__(self) -> "Cluster":
        if not self._client.run_on_scheduler(_probe()):
            self._client.close()
            raise InputError(f"the scheduler at {self._address} lacks micromouse: install it there")
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError, CancelledError):
            self._client.close(timeout=_TIMEOUT)

    def room(self) -> int:
        """How many races to have on it. Call it often: it also looks at the cluster's health."""
        if time.monotonic() - self._looked_at > _PERIOD:
            self._look()
            self._looked_at = time.monotonic()
        return 64 + 8 * sum((self._threads or {}).values())

    def submit(self, work: Callable[[Trial], Any], trial: Trial) -> "Future[Any]":
        self._require_scheduler()
        return self._executor.submit(_on_worker, own_source(), work, trial)

    def result(self, future: "Future[Any]") -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except (CancelledError, ConnectionError):
            raise self._stopped() from None
        except (KilledWorker, ImportError) as error:
            raise InputError(f"a worker could not race: {error}. {_RESUME}") from None

    def _look(self) -> None:
        self._require_scheduler()
        client, before = self._client, self._threads
        try:
            self._threads = client.sync(client.scheduler.ncores, callback_timeout=6 * _TIMEOUT)
            new = sorted(set(self._threads or ()) - set(before or ()))
            has_it = client.run(_probe(), workers=new, on_error="ignore") if new else {}
        except (OSError, CancelledError, TimeoutError, AttributeError):  # the last, once closed
            raise self._stopped() from None
        if lacking := [worker for worker, answer in has_it.items() if not answer]:
            raise InputError(f"the worker {lacking[0]} lacks micromouse: install it on each")
        if not self._threads and before != {}:
            _log.warning("%s has no workers: waiting for one. Ctrl-C loses no rows", self._address)

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._stopped()

    def _stopped(self) -> InputError:
        return InputError(f"the scheduler at {self._address} has stopped. {_RESUME}")


def _probe() -> Callable[[], bool]:
    """A local function is sent whole, so it runs where this module is missing."""

    def has_package() -> bool:
        from importlib.util import find_spec

        return find_spec("micromouse") is not None

    return has_package


def _on_worker(source: bytes, work: Callable[[Trial], Any], trial: Trial) -> Any:
    if source != own_source():
        raise ImportError("its micromouse is another version than this machine's")
    return work(trial)

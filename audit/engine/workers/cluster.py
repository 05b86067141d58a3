"""Runs the same batches on a Dask cluster."""

import contextlib
import itertools
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError, RunStopped, require_extra
from audit.engine.texts.item import ItemInput, ItemTexts
from audit.engine.workers.worker import Shipment, leave, run_shipped, score_shipped
from audit.suite.resolve.metrics import NamedMetric

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
# A batch's round trip costs milliseconds, which a single cheap call would not repay.
_LEAST_BATCH = 16


class Cluster:
    """A connection to a scheduler, for one run."""

    def __init__(self, address: str, shipment: Shipment, files: Iterable[Path]) -> None:
        require_extra("dask", "distributed", purpose="--scheduler")
        from distributed import Client

        self._shipment = shipment
        shipment.files = {path: path.read_bytes() for path in files}
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AuditError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            self._client.close()
            raise RunStopped(f"the Dask scheduler at {address} has no workers") from None
        self._workers = len(self._client.nthreads())

    def close(self) -> None:
        """Free the workers' memory and disconnect."""
        with contextlib.suppress(OSError, RuntimeError, CancelledError):
            if self._client.status == "running":
                self._client.run(leave, self._shipment.token, on_error="ignore")
        self._client.close()

    def remote(self, named: NamedMetric) -> NamedMetric:
        """Return the metric, scoring on the cluster if it can. A judge's key stays here."""
        metric = named.metric
        if metric.cost != "costly" or not metric.portable:
            return named
        return replace(
            named,
            metric=replace(
                metric,
                score=lambda cases: self._result(self._submit(score_shipped, named.name, cases)),
                batch=_LEAST_BATCH if metric.batch == 1 else metric.batch,
                concurrency=2 * self._workers,
            ),
        )

    def run(self, batches: Iterable[Sequence[ItemInput]]) -> Generator[list[ItemTexts], None, None]:
        """Yield each batch's texts in order, as `run_locally` does."""
        pending: deque[Any] = deque()
        for items in itertools.chain(batches, [()]):
            if items:
                pending.append(self._submit(run_shipped, items))
            while len(pending) > (4 * self._workers if items else 0):
                yield self._result(pending.popleft())

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        import cloudpickle

        # Packed, since Dask would search lists and dataclasses for its own collections.
        packed = cloudpickle.dumps((function, self._shipment, arguments))
        return self._client.submit(_unpack, packed, key=f"audit-{uuid.uuid4().hex}")

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except (KilledWorker, CancelledError, OSError) as error:
            raise RunStopped(f"the cluster lost a batch: {error}") from error


def _unpack(packed: bytes) -> Any:
    import pickle

    function, shipment, arguments = pickle.loads(packed)
    return function(shipment, *arguments)

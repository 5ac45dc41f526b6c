"""Shards of work on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from asr.errors import InputError, require_extra
from asr.parallel import in_order

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class DaskExecutor:
    """The workers of a running scheduler, which repeats the shards of any worker that dies.

    Workers need persenrich installed, and the cache folder at the same path.
    """

    address: str  # such as tcp://127.0.0.1:8786
    timeout: float = 30.0  # seconds to wait for the scheduler, and for its first worker

    def map(self, function: Callable[[T], R], shards: Iterable[T]) -> Iterator[R]:
        require_extra("cluster", "distributed")
        from distributed import Client, KilledWorker

        try:
            client = Client(self.address, timeout=self.timeout, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"no Dask scheduler answers at {self.address}; "
                "start one with `dask scheduler`, or use parallel=local"
            ) from None
        with client:
            try:
                client.wait_for_workers(1, timeout=self.timeout)
            except TimeoutError:
                raise InputError(
                    f"the scheduler has no workers; start some with `dask worker {self.address}`"
                ) from None
            window = 2 * sum(client.nthreads().values())
            futures = (client.submit(function, shard, pure=False) for shard in shards)
            try:
                yield from in_order(futures, window)
            except KilledWorker:
                raise InputError(
                    "one shard killed every Dask worker that tried it; give them more memory"
                ) from None

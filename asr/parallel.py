"""One interface for running shards of work: in this process, in several, or on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor as Pool
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from typing import Protocol, TypeVar

from asr.errors import check_ranges
from asr.runtime.processes import ProcessPool

MAX_WORKERS = 512

T = TypeVar("T")
R = TypeVar("R")


class Executor(Protocol):
    def map(self, function: Callable[[T], R], shards: Iterable[T]) -> Iterator[R]:
        """Results in the order of `shards`, of which only a few are held at a time.

        `function` must be importable by a worker: a module-level function or a `partial` of one.
        """


@dataclass(frozen=True)
class LocalExecutor:
    """Processes on this machine: one per core if `workers` is 0, and none if it is 1."""

    workers: int = 0

    def __post_init__(self) -> None:
        check_ranges(self, workers=(0, MAX_WORKERS))

    def map(self, function: Callable[[T], R], shards: Iterable[T]) -> Iterator[R]:
        workers = self.workers or available_cores()
        shards = iter(shards)
        head = list(islice(shards, 2))
        shards = chain(head, shards)
        if workers == 1 or len(head) < 2:
            yield from map(function, shards)
            return
        pool = self._pool(workers)
        try:
            yield from in_order((pool.submit(function, shard) for shard in shards), 2 * workers)
        finally:
            pool.shutdown(cancel_futures=True)

    def _pool(self, workers: int) -> Pool:
        return ProcessPool(workers)


class ThreadExecutor(LocalExecutor):
    """Threads instead: nothing is copied, which suits kernels, as they release the GIL."""

    def _pool(self, workers: int) -> Pool:
        return ThreadPoolExecutor(workers)


SERIAL = LocalExecutor(workers=1)


def in_order(futures: Iterable[Future[R]], window: int) -> Iterator[R]:
    """Results in order, with at most `window` futures submitted ahead."""
    pending: deque[Future[R]] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) >= window:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def in_shards(items: Iterable[T], size: Callable[[T], int], enough: int) -> Iterator[list[T]]:
    """The items in order, cut wherever their sizes have added up to `enough`."""
    shard, total = [], 0
    for item in items:
        shard.append(item)
        total += size(item)
        if total >= enough:
            yield shard
            shard, total = [], 0
    if shard:
        yield shard


def available_cores() -> int:
    """The cores this process may use, which under Slurm are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

"""Grouping sentences for matrix products."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, cast

from threadpoolctl import ThreadpoolController


def batches_by_length(lengths: Sequence[int], words: int) -> Iterator[list[int]]:
    """Positions of sentences of like length, longest first, about `words` words to a batch."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        end = start + max(1, words // lengths[order[start]])
        yield order[start:end]
        start = end


def one_thread() -> AbstractContextManager[Any]:
    """Keep BLAS to one thread: the products are small, and workers fill the cores."""
    return cast(AbstractContextManager[Any], _thread_pools().limit(limits=1, user_api="blas"))


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()

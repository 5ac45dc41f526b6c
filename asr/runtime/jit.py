"""Numba kernels that cost nothing until they are called, since importing Numba is slow."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from asr.runtime.digests import source_digest

F = TypeVar("F", bound=Callable[..., Any])

_loading = threading.RLock()


def kernel(function: F) -> F:
    """Compile on first use and keep the code: beside the source, or else in the user's cache."""
    return cast(F, Kernel(function, is_bare=False))


def bare_kernel(function: F) -> F:
    """A `kernel` that returns no array, and so need not count references to those it is given.

    It takes its arguments by position, and is inlined where it is called. For a small function in
    a hot loop, counting references would cost more than its work.
    """
    return cast(F, Kernel(function, is_bare=True))


class Kernel:
    """Stands in for Numba's dispatcher, in Python and in other kernels."""

    def __init__(self, function: Callable[..., Any], is_bare: bool) -> None:
        self.py_func = function
        self.is_bare = is_bare
        self.source = source_digest(function.__code__.co_filename)  # As imported, should it change.
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self.dispatcher())(*arguments)

    def dispatcher(self) -> Any:
        with _loading:
            if self._compiled is None:
                from asr.runtime.jit_cache import cached_dispatcher

                self._compiled = cached_dispatcher(self)
        return self._compiled

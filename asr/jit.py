"""Numba compilation with the project's settings."""

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from asr.files import file_digest

F = TypeVar("F", bound=Callable[..., Any])

_source_digest = functools.cache(file_digest)


def kernel(function: F) -> F:
    """Compile on first use and keep the code: beside the source, or else in the user's cache."""
    return _compile(function)


def bare_kernel(function: F) -> F:
    """A `kernel` that neither makes nor returns an array, and so need not count references.

    It is inlined where it is called. For a small function in a hot loop, counting references to
    its arrays would cost more than its work.
    """
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: F, **options: bool) -> F:
    _source_digest(function.__code__.co_filename)  # Of the file as imported, should it change.
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = _KernelCache(function)
    return cast(F, compiled)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, quicker to start, and aware of the kernels that a kernel calls."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy with it: 0.4 s on every command.
        # Compiled code needs only the symbols that these two steps define.
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba watches one file, so a change to a callee elsewhere would leave stale code.
        digests = sorted(map(_source_digest, {__file__, *_source_files(self._py_func)}))
        return *super()._index_key(signature, codegen), tuple(digests)


def _source_files(function: Any) -> set[str]:
    """The files of a function and of all the kernels that it reaches."""
    reached, pending = {function}, [function]
    while pending:
        caller = pending.pop()
        for name in caller.__code__.co_names:
            callee = getattr(caller.__globals__.get(name), "py_func", function)
            if callee not in reached:
                reached.add(callee)
                pending.append(callee)
    return {each.__code__.co_filename for each in reached}

"""Numba's cache, quicker to start, and aware of the kernels that a kernel calls."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from asr.runtime import jit


def cached_dispatcher(function: Callable[..., Any], options: dict[str, bool]) -> Any:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _KernelCache(function)
    return dispatcher


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy with it: 0.4 s on every command.
        # Compiled code needs only the symbols that these two steps define.
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba watches one file, so a change to a callee elsewhere would leave stale code.
        files = {__file__, jit.__file__, *_source_files(self._py_func)}
        return *super()._index_key(signature, codegen), tuple(sorted(map(jit.source_digest, files)))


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

"""Numba's cache, made aware of what a kernel takes from other files."""

import hashlib
import inspect
import pickle
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import typeof_impl

from asr.runtime import jit, jit_borrowing
from asr.runtime.digests import digest_of, source_digest
from asr.runtime.jit import Kernel

_CONSTANTS = int, float, str, bytes, tuple, np.generic, np.ndarray, np.dtype


def cached_dispatcher(kernel: Kernel) -> Any:
    options = {"nogil": True, "error_model": "numpy", "forceinline": kernel.is_bare}
    function = kernel.py_func
    if kernel.is_bare:
        function = jit_borrowing.lending_to(numba.njit(function, **options))
    # Numba watches only the function's own file, but files the code under the function's name.
    function.__qualname__ = f"{kernel.py_func.__name__}_{_version(kernel)}"
    return numba.njit(function, cache=True, **options)


@typeof_impl.register(Kernel)  # type: ignore[untyped-decorator]
def _type_of_callee(kernel: Kernel, _context: Any) -> Any:
    return numba.typeof(kernel.dispatcher())


def _version(kernel: Kernel) -> str:
    """A hash of all that is compiled into a kernel: its callees, constants and named tuples."""
    facts: list[Any] = [source_digest(__file__)]
    facts += [source_digest(inspect.getfile(module)) for module in (jit, jit_borrowing)]
    reached = [kernel]
    for caller in reached:
        function = caller.py_func
        facts += [function.__module__, function.__code__.co_qualname, caller.source]
        for value in _values_used(function):
            if isinstance(value, Kernel) and value not in reached:
                reached.append(value)
            elif isinstance(value, _CONSTANTS):
                facts.append(hashlib.sha256(pickle.dumps(value)).hexdigest())
        classes = [value for value in function.__globals__.values() if isinstance(value, type)]
        facts += [getattr(each, "_fields", ()) for each in classes if issubclass(each, tuple)]
    return digest_of(facts)[:16]


def _values_used(function: Any) -> Iterator[Any]:
    """What a function may read from outside itself, by `name` or by `module.name`."""
    names = list(_names(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in values:
        yield from map(vars(value).get, names) if isinstance(value, ModuleType) else [value]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)

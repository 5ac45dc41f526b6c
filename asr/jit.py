"""Numba compilation with the project's settings."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use and keep the code: beside the source, or else in the user's cache."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))

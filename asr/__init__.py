"""A CTC speech toolkit: n-gram models, acoustic models, decoding and scoring."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asr.errors import InputError

if TYPE_CHECKING:
    from asr.acoustic import load_acoustic
    from asr.decode import build_decoder

__all__ = ["InputError", "build_decoder", "load_acoustic"]

_HOMES = {"load_acoustic": "asr.acoustic", "build_decoder": "asr.decode"}


def __getattr__(name: str) -> Any:
    # Late, so that text work does not wait for NumPy and Numba.
    if name not in _HOMES:
        raise AttributeError(f"module 'asr' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

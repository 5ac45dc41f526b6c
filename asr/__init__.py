"""A speech toolkit: n-gram models, acoustic models, decoding and scoring."""

from typing import TYPE_CHECKING

from asr.errors import InputError
from asr.runtime.lazy import late_exports

if TYPE_CHECKING:
    from asr.acoustic import load_acoustic
    from asr.decode import build_decoder, load_decoder

__all__ = ["InputError", "build_decoder", "load_acoustic", "load_decoder"]

# Late, so that text work does not wait for NumPy.
__getattr__ = late_exports(
    __name__, load_acoustic="acoustic", build_decoder="decode", load_decoder="decode"
)

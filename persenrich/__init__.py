"""Turn formal Persian text into language models that cover speech."""

from typing import TYPE_CHECKING

from asr.runtime.lazy import late_exports

if TYPE_CHECKING:
    from persenrich.api import build, compare, export, transcribe

__all__ = ["build", "compare", "export", "transcribe"]

# Late, so that importing one stage does not load them all.
__getattr__ = late_exports(__name__, build="api", compare="api", export="api", transcribe="api")

"""What code and which libraries made a result."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from asr.runtime.digests import digest_of
from asr.runtime.sources import sources_of

# Those whose version can change a figure.
_LIBRARIES = "hazm kenlm numba numpy onnxruntime pyctcdecode stanza torch transformers".split()


@cache
def code_version(module: str) -> str:
    """Changes with the module, with all that it imports, and with their tables and weights."""
    digest, imported = sources_of(module)
    return digest_of([digest, _installed(imported.intersection(_LIBRARIES))])


@cache
def library_version(name: str) -> str | None:
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return None


def versions() -> dict[str, str]:
    """Python, the installed libraries that can change a figure, and our own code."""
    code = sources_of("persenrich.experiment.pipeline").digest
    libraries = _installed(["persenrich", *_LIBRARIES])
    return {"python": platform.python_version(), **libraries, "code": code}


def _installed(names: Iterable[str]) -> dict[str, str]:
    return {name: version for name in names if (version := library_version(name))}

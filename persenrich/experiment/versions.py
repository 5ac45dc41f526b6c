"""What code and which libraries made a result."""

import platform
from contextlib import suppress
from functools import cache
from pathlib import Path

from asr.io.files import PathLike
from asr.runtime.digests import file_digest
from persenrich.experiment.cache import fingerprint

_PROJECT = Path(__file__).parents[2]
_LIBRARIES = (
    "persenrich",
    "hazm",
    "kenlm",
    "numba",
    "numpy",
    "pyctcdecode",
    "stanza",
    "torch",
    "transformers",
)


@cache
def code_version(*places: str) -> str:
    """A hash of the source and shipped weights in `places`: `asr/lm`, say, or a `__file__`.

    Unlike a version number, it cannot be forgotten when a rule changes.
    """
    return fingerprint([content_digest(_PROJECT / place) for place in places])


def text_version() -> str:
    """Stands for the normaliser and the lexicons behind it."""
    own = code_version("persenrich/text", "persenrich/experiment/corpus.py")
    return fingerprint(own, library_version("hazm"))


def content_digest(path: PathLike) -> str:
    """A hash of a file, or of the names and contents of the files in a folder."""
    root = Path(path)
    if not root.is_dir():
        return file_digest(root)
    files = {str(file.relative_to(root)): file for file in root.rglob("*") if file.is_file()}
    return fingerprint(
        {name: file_digest(file) for name, file in files.items() if "__pycache__" not in name}
    )


@cache
def library_version(name: str) -> str | None:
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return None


def versions() -> dict[str, str]:
    """Python, the installed libraries that can change a figure, and our own code."""
    libraries = {name: version for name in _LIBRARIES if (version := library_version(name))}
    code = code_version("asr", "persenrich")
    return {"python": platform.python_version(), **libraries, "code": code}

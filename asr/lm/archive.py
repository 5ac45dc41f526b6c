"""Npz files that hold a word list and arrays, under a format version."""

import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from asr.errors import InputError
from asr.io.files import PathLike, open_binary
from asr.io.outputs import write_binary

T = TypeVar("T")

_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    zipfile.BadZipFile,
    zlib.error,
)


def write_archive(
    path: PathLike,
    version: int,
    words: Sequence[str],
    arrays: Mapping[str, NDArray[Any]],
    compression: int = zipfile.ZIP_STORED,
) -> None:
    spellings = np.frombuffer(" ".join([*words, ""]).encode(), np.uint8)
    members = {"format_version": np.array(version), "words": spellings, **arrays}
    # On a full disk np.savez leaves its zip file open, which prints a traceback later.
    with write_binary(path) as stream, zipfile.ZipFile(stream, "w", compression) as archive:
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_archive(
    path: PathLike, version: int, what: str, build: Callable[[list[str], Any], T | None]
) -> T:
    """`build(words, arrays by name)`, which returns None if they do not fit together."""
    try:
        with open_binary(path) as stream, np.load(stream, allow_pickle=False) as stored:
            if stored["format_version"] == version:
                built = build(stored["words"].tobytes().decode().split(" ")[:-1], stored)
                if built is not None:
                    return built
    except _DAMAGE:
        pass
    raise InputError(f"{path}: damaged, or not {what} of format {version}; make it again")

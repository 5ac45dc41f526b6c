"""Hashes of files and settings, for cache keys."""

import hashlib
import json
from pathlib import Path
from typing import Any

from asr.errors import InputError
from asr.io.files import PathLike


def file_digest(path: PathLike) -> str:
    """The SHA-256 of a file's bytes, in hex."""
    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None


def digest_of(value: Any) -> str:
    """A short hex name for JSON-like data, for use as a cache key."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]

"""Hashes of files and settings, for cache keys."""

import hashlib
import json
from functools import cache
from typing import Any

from asr.io.files import PathLike, open_file


def file_digest(path: PathLike) -> str:
    """The SHA-256 of a file's bytes, in hex."""
    digest = hashlib.sha256()
    with open_file(path) as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


@cache
def source_digest(path: PathLike) -> str:
    """`file_digest` of our own code or data, as it was when this process first asked."""
    return file_digest(path)


def digest_of(value: Any) -> str:
    """A short hex name for JSON-like data, for use as a cache key."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]

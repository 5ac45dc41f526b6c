"""Reading text files, and writing files so that none is ever seen half done."""

import bz2
import codecs
import fcntl
import gzip
import hashlib
import io
import json
import lzma
import os
import secrets
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from asr.errors import InputError

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
MAX_LINE_CHARS = 20_000_000

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def format_suffix(path: PathLike) -> str:
    """The lower-case suffix under any compression: `.csv` for `A.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSORS else name).suffix


@contextmanager
def open_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file for reading; `-` is standard input."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdin.buffer
        return
    try:
        stream = _COMPRESSORS.get(Path(path).suffix.lower(), open)(path, "rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    with stream:
        try:
            yield stream
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{path}: damaged archive ({error}); copy or pack it again") from None


def read_lines(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """Each line without its ending or a byte-order mark."""
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise InputError(f"encoding={encoding} is unknown; try utf-8, utf-16 or cp1256") from None
    remedy = "save it as UTF-8, or name its encoding, such as encoding=cp1256 or encoding=utf-16"
    with open_binary(path) as stream:
        # Undecodable bytes become NULs, so that one check finds them and knows their line.
        text = io.TextIOWrapper(stream, encoding=encoding, errors="asr.nul")
        lines = iter(lambda: text.readline(MAX_LINE_CHARS + 1), "")
        try:
            for number, line in enumerate(lines, 1):
                if "\0" in line:
                    raise InputError(f"{path}, line {number}: not {encoding} text; {remedy}")
                if len(line) > MAX_LINE_CHARS:
                    raise InputError(
                        f"{path}, line {number}: over {MAX_LINE_CHARS:,} characters; "
                        "put each sentence or paragraph on its own line"
                    )
                yield line.removesuffix("\n").removeprefix("\ufeff")
        except UnicodeError as error:
            raise InputError(f"{path}: not {encoding} text ({error}); {remedy}") from None


codecs.register_error("asr.nul", lambda error: ("\0", getattr(error, "end", 0)))


def read_json_lines(
    path: PathLike, encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The line number and object of each line that is not blank."""
    return parse_json_lines(path, enumerate(read_lines(path, encoding), 1))


def parse_json_lines(
    path: PathLike, lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """`read_json_lines` for numbered lines that are already being read."""
    for number, line in lines:
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"{path}, line {number}: not valid JSONL; put one object on each line")
        yield number, row


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path that takes the name `path` only if the block ends well."""
    target = Path(path)
    if target.exists() and not target.is_file() and not target.is_dir():
        yield target  # A device or pipe, such as /dev/null, must not be replaced.
        return
    target = target.resolve()
    scratch = target.with_name(f".{target.name[:80]}.{secrets.token_hex(4)}.partial")
    try:
        if target.is_dir() or (target.exists() and not os.access(target, os.W_OK)):
            raise InputError(f"{path}: is a folder or read-only; choose another output file")
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write ({error.strerror or error}); free space or choose another place"
        ) from None


@contextmanager
def write_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Write all or nothing, compressed as the suffix says; `-` is standard output."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    suffix = Path(path).suffix.lower()
    options = {"compresslevel": 3} if suffix == ".gz" else {}
    with (
        atomic_path(path) as scratch,
        _COMPRESSORS.get(suffix, open)(scratch, "wb", **options) as stream,
    ):
        yield stream


@contextmanager
def write_text(path: PathLike) -> Iterator[IO[str]]:
    """`write_binary` for UTF-8 text."""
    with write_binary(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        try:
            yield text
        finally:
            text.detach()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock on this file. The system releases it when its holder dies, so none goes stale."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = path.open("a")
    except OSError as error:
        raise InputError(f"{path}: cannot write ({error.strerror}); choose another place") from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # Closing is not enough once workers have forked.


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

"""Reading files, plain or compressed: as bytes, lines or JSON."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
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

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def format_suffix(path: PathLike) -> str:
    """The lower-case suffix under any compression: `.csv` for `A.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSORS else name).suffix


@contextmanager
def open_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file for reading; `-` is standard input."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdin.buffer
        return
    try:
        stream = COMPRESSORS.get(Path(path).suffix.lower(), open)(path, "rb")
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


def read_json(path: PathLike) -> Any:
    try:
        with Path(path).open("rb") as stream:
            return json.load(stream)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: not valid JSON; save or download it again") from None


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


def visible_files(folder: Path) -> list[Path]:
    """The files at any depth, in a fixed order, but for hidden ones such as macOS leaves."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if not path.is_dir() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]

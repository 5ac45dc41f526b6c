"""Reading files, plain or compressed: as bytes, lines or JSON."""

import codecs
import io
import json
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from lzma import LZMAError
from pathlib import Path
from typing import IO, Any

from asr.errors import InputError

PathLike = str | os.PathLike[str]
Lines = Iterator[tuple[int, str]]  # each with its number
Rows = Iterator[tuple[int, dict[str, Any]]]  # each with its line number

STANDARD_STREAM = "-"
MAX_LINE_CHARS = 20_000_000

COMPRESSORS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2", ".zst": "backports.zstd"}

_ROW_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # NaN is pandas' empty cell.
_protected: list[tuple[PathLike, os.stat_result]] = []


def format_suffix(path: PathLike) -> str:
    """The lower-case suffix under any compression: `.csv` for `A.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSORS else name).suffix


@contextmanager
def about_to_write(*outputs: PathLike | None) -> Iterator[None]:
    """Within the block, whatever opens one of these files as an input is refused.

    An output replaces its file only when the work is done, so the refusal always comes first.
    """
    # Resolved as the writer resolves them, for which new/../a.txt is a.txt.
    targets = [(out, Path(os.path.realpath(out))) for out in outputs if out]
    existing = [(out, target.stat()) for out, target in targets if target.is_file()]
    _protected.extend(existing)
    try:
        yield
    finally:
        for each in existing:
            _protected.remove(each)


def claim_input(path: PathLike) -> None:
    """Refuse an input that, under any name, is about to be written."""
    for out, status in _protected:
        if Path(path).exists() and os.path.samestat(status, Path(path).stat()):
            raise InputError(f"{out}: is also an input; choose another output file")


def open_file(path: PathLike) -> IO[bytes]:
    """Open an input as it is. Every reader starts here."""
    try:
        claim_input("/dev/stdin" if str(path) == STANDARD_STREAM else path)
        return sys.stdin.buffer if str(path) == STANDARD_STREAM else Path(path).open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None


@contextmanager
def open_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file for reading; `-` is standard input."""
    if str(path) == STANDARD_STREAM:
        yield open_file(path)
        return
    with open_file(path) as stream:
        if not (name := COMPRESSORS.get(Path(path).suffix.lower())):
            yield stream
            return
        library = import_module(name)
        faults = EOFError, LZMAError, zlib.error, getattr(library, "ZstdError", OSError)
        try:
            with library.open(stream, "rb") as unpacked:
                yield unpacked
        except faults as error:
            if getattr(error, "errno", None):  # Those of gzip and bz2 are OSErrors without one.
                raise
            raise InputError(f"{path}: damaged archive ({error}); copy or pack it again") from None


def read_lines(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """Each line without its ending or a byte-order mark."""
    try:
        "a".encode(encoding)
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
        with open_file(path) as stream:
            return json.load(stream)
    except (ValueError, RecursionError):
        raise InputError(f"{path}: not valid JSON; save or download it again") from None


def json_rows(path: PathLike, lines: Lines) -> Rows:
    """The object on each line that is not blank."""
    for number, line in lines:
        if not line.strip():
            continue
        try:
            row = _ROW_DECODER.decode(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"{path}, line {number}: not valid JSONL; put one object on each line")
        yield number, row

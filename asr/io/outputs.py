"""Writing files so that none is ever seen half done, and no input is lost."""

import fcntl
import io
import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO

from asr.errors import InputError
from asr.io.files import COMPRESSORS, STANDARD_STREAM, PathLike


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path that takes the name `path` only if the block ends well."""
    target = Path(path)
    if target.exists() and not target.is_file() and not target.is_dir():
        yield target  # A device or pipe, such as /dev/null, must not be replaced.
        return
    target = target.resolve()
    scratch = _scratch_beside(target)
    try:
        if target.is_dir() or (target.exists() and not os.access(target, os.W_OK)):
            raise InputError(f"{path}: is a folder or read-only; choose another output file")
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        try:
            if target.exists():  # A private file stays private.
                shutil.copymode(target, scratch)
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from None


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """An empty folder that is gone after the block."""
    shutil.rmtree(folder, ignore_errors=True)  # A killed run may have left it.
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def atomic_folder(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A scratch folder that takes the name `target` only if the block ends well."""
    with scratch_folder(scratch or _scratch_beside(target)) as folder:
        yield folder
        folder.replace(target)


def check_new_folder(folder: PathLike) -> Path:
    """Refuse a place that holds anything."""
    target = Path(folder).resolve()
    if target.exists() and (not target.is_dir() or not all(map(_is_scratch, target.iterdir()))):
        raise InputError(f"{folder}: already exists; choose a new or empty folder")
    return target


@contextmanager
def new_folder(folder: PathLike) -> Iterator[Path]:
    """`atomic_folder` for a place that the user names, which must be new or empty."""
    try:
        target = check_new_folder(folder)
        with (_filled_folder if target.exists() else atomic_folder)(target) as scratch:
            yield scratch
    except OSError as error:
        raise cannot_write(folder, error) from None


@contextmanager
def _filled_folder(target: Path) -> Iterator[Path]:
    """An empty folder is not replaced: it may be private, a mounted volume, or a shell's own."""
    with scratch_folder(_scratch_beside(target / "new")) as scratch, ExitStack() as undo:
        yield scratch
        check_new_folder(target)  # Another program may have written there meanwhile.
        for entry in list(scratch.iterdir()):
            undo.callback(entry.replace(target / entry.name).replace, entry)
        undo.pop_all()


@contextmanager
def write_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Write all or nothing, compressed as the suffix says; `-` is standard output."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    suffix = Path(path).suffix.lower()
    options = {"compresslevel": 3} if suffix == ".gz" else {}
    library = import_module(COMPRESSORS.get(suffix, "io"))
    with atomic_path(path) as scratch, library.open(scratch, "wb", **options) as stream:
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


def write_json(path: PathLike, value: object) -> None:
    with write_text(path) as stream:
        stream.write(json.dumps(value, ensure_ascii=False))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock on this file. The system releases it when its holder dies, so none goes stale."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = path.open("a")
    except OSError as error:
        raise cannot_write(path, error) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # Closing is not enough once workers have forked.


def _scratch_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:80]}.{secrets.token_hex(4)}.partial")


def _is_scratch(path: Path) -> bool:
    return path.match(".*.partial")


def cannot_write(path: PathLike, error: OSError) -> InputError:
    cause = error.strerror or error
    return InputError(f"{path}: cannot write ({cause}); free space or choose another place")

"""Results of stages, stored under a hash of everything that they depend on.

An entry is a folder, `<cache>/<stage>/<key>/`. It is built under a lock and another name, and it
lists the checksum of each of its files, so a reader sees it whole and sound or builds it again.
"""

import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from asr.errors import InputError
from asr.io.files import PathLike, read_json
from asr.io.outputs import atomic_folder, locked, write_json
from asr.runtime.digests import file_digest

Stage = Literal[
    "text", "trees", "sentences", "models", "emissions", "weights", "scores", "training"
]
STAGES: tuple[Stage, ...] = get_args(Stage)

_log = logging.getLogger(__name__)
_CHECKSUMS = "checksums.json"
_OWN_NAME = re.compile(r"\.?[0-9a-f]{32,64}(\.[\w.]+)?")


def default_folder() -> Path:
    if chosen := os.environ.get("PERSENRICH_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "persenrich"


class Usage(NamedTuple):
    stage: Stage
    entries: int
    size: int  # bytes


@dataclass(frozen=True)
class Cache:
    root: Path = field(default_factory=default_folder)

    def __post_init__(self) -> None:
        # Workers may have another working directory.
        object.__setattr__(self, "root", Path(self.root).absolute())

    @classmethod
    def at(cls, folder: PathLike | None) -> "Cache":
        return cls(Path(folder)) if folder else cls()

    def folder(self, stage: Stage, key: str, build: Callable[[Path], object]) -> Path:
        """The entry's folder. If need be, `build` first fills an empty one with files."""
        entry = self.root / stage / key
        if _is_sound(entry):
            return entry
        try:
            with locked(lock := entry.with_suffix(".lock")):
                if not _is_sound(entry):
                    _build(entry, build)
                # Whoever still waits for this lock finds the entry made.
                lock.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"{self.root}: cannot write to the cache ({error.strerror or error}); "
                "free space, run `persenrich cache clear`, or choose another with cache=DIR"
            ) from None
        return entry

    def usage(self) -> list[Usage]:
        return [_usage(stage, list(_own_paths(self.root / stage))) for stage in STAGES]

    def clear(self, stages: tuple[Stage, ...] = STAGES) -> None:
        """Delete the entries of `stages`, and nothing else that lies in the folder."""
        for stage in stages:
            for path in list(_own_paths(self.root / stage)):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
            with suppress(OSError):
                (self.root / stage).rmdir()


def _is_sound(entry: Path) -> bool:
    try:
        checksums = read_json(entry / _CHECKSUMS)
        return bool(checksums) and all(file_digest(entry / n) == s for n, s in checksums.items())
    except (OSError, AttributeError, InputError):
        return False


def _build(entry: Path, build: Callable[[Path], object]) -> None:
    if entry.exists():
        _log.warning("%s is damaged; building it again", entry)
        shutil.rmtree(entry)
    with atomic_folder(entry, entry.with_suffix(".partial")) as scratch:
        build(scratch)
        write_json(scratch / _CHECKSUMS, {p.name: file_digest(p) for p in scratch.iterdir()})


def _own_paths(folder: Path) -> Iterator[Path]:
    if folder.is_dir():
        for path in folder.iterdir():
            if _OWN_NAME.fullmatch(path.name) and not path.is_symlink():
                yield path


def _usage(stage: Stage, paths: list[Path]) -> Usage:
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    finished = [path for path in paths if path.suffix not in (".lock", ".partial")]
    return Usage(stage, len(finished), sum(file.stat().st_size for file in files))

"""Making a function a stage: its result is stored under a key that is derived from its inputs.

A stage takes the workspace, which changes no result, and then its inputs. The key covers these and
the stage's code. An input counts by its content if it is a `Path`, by its `key` if it has one, and
otherwise by its value or its fields.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar, cast

from asr.errors import InputError
from asr.io.files import read_json
from asr.io.outputs import write_json
from asr.runtime.digests import digest_of, file_digest
from persenrich.experiment.cache import Stage
from persenrich.experiment.versions import code_version
from persenrich.experiment.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    """A stage's folder in the cache: small enough to send to any worker."""

    folder: Path

    @property
    def key(self) -> str:
        return self.folder.name

    def __truediv__(self, name: str) -> Path:
        if not (file := self.folder / name).exists():
            raise InputError(
                f"{self.folder}: gone from the cache; run again without clearing it, "
                "and on a cluster choose a cache=DIR that every worker can read"
            )
        return file


def stores_files(
    stage: Stage,
) -> Callable[
    [Callable[Concatenate[Path, Workspace, P], None]], Callable[Concatenate[Workspace, P], Entry]
]:
    """The function fills an empty folder. Callers leave that argument out, and get the entry."""

    def decorate(
        fill: Callable[Concatenate[Path, Workspace, P], None],
    ) -> Callable[Concatenate[Workspace, P], Entry]:
        @wraps(fill)
        def run(space: Workspace, /, *inputs: P.args, **named: P.kwargs) -> Entry:
            key = fingerprint(fill.__name__, code_version(fill.__module__), inputs, named)
            return Entry(
                space.cache.folder(stage, key, lambda new: fill(new, space, *inputs, **named))
            )

        return run

    return decorate


def stores_value(
    stage: Stage,
) -> Callable[[Callable[Concatenate[Workspace, P], T]], Callable[Concatenate[Workspace, P], T]]:
    """The function returns plain JSON values."""

    def decorate(
        compute: Callable[Concatenate[Workspace, P], T],
    ) -> Callable[Concatenate[Workspace, P], T]:
        @stores_files(stage)
        @wraps(compute)
        def fill(folder: Path, space: Workspace, /, *inputs: P.args, **named: P.kwargs) -> None:
            write_json(folder / "value.json", compute(space, *inputs, **named))

        @wraps(compute)
        def run(space: Workspace, /, *inputs: P.args, **named: P.kwargs) -> T:
            return cast(T, read_json(fill(space, *inputs, **named) / "value.json"))

        return run

    return decorate


def fingerprint(*inputs: object) -> str:
    return digest_of(json.dumps(inputs, sort_keys=True, default=_essence))


def _essence(value: object) -> object:
    if isinstance(value, Path):
        files = sorted(filter(Path.is_file, value.rglob("*"))) if value.is_dir() else [value]
        return [(str(file.relative_to(value)), file_digest(file)) for file in files]
    if key := getattr(value, "key", None):
        return key
    if is_dataclass(value):
        compared = {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
        return type(value).__name__, compared
    raise TypeError(f"a {type(value).__name__} cannot be the input of a stage")

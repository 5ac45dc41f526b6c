"""Emissions on disk, one file a clip, so that an interrupted run loses no finished clip."""

import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np

from asr.acoustic.windows import Emissions
from asr.io.outputs import locked, write_binary


class LazyEmissions(Sequence[Emissions]):
    """Emissions that are read when they are asked for, and not kept."""

    def __init__(self, files: Sequence[Any], read: Callable[[Any], Emissions]) -> None:
        self.files, self.read = files, read

    def __len__(self) -> int:
        return len(self.files)

    @overload
    def __getitem__(self, index: int) -> Emissions: ...
    @overload
    def __getitem__(self, index: slice) -> "LazyEmissions": ...
    def __getitem__(self, index: int | slice) -> "Emissions | LazyEmissions":
        if isinstance(index, slice):
            return LazyEmissions(self.files[index], self.read)
        return self.read(self.files[index])


def cached_emissions(
    folder: Path,
    model_key: str,
    keys: Sequence[str],
    compute: Callable[[list[int]], Iterable[tuple[int, Emissions]]],
) -> LazyEmissions:
    """The emissions of each key.

    `compute` gets the indices that are lacking, and numbers its results by their place among them.
    """
    files = [folder / f"{key}.npz" for key in keys]
    if _lacking(files):
        # Jobs of a sweep want the same clips: one computes them while the others wait.
        with locked(folder / f"{model_key}.lock"):
            wanted = _lacking(files)
            for place, emissions in compute(wanted) if wanted else ():
                archive = io.BytesIO()  # On a full disk, savez would leave its zip file open.
                np.savez(archive, emissions=emissions)
                with write_binary(files[wanted[place]]) as out:
                    out.write(archive.getbuffer())
    return LazyEmissions(files, _read)


def _lacking(files: Sequence[Path]) -> list[int]:
    """One index for each file that is absent or damaged."""
    lacking = []
    for file, index in {file: index for index, file in enumerate(files)}.items():
        try:
            _read(file)
        except Exception:  # zipfile and NumPy have an error for each part that can be damaged.
            lacking.append(index)
    return lacking


def _read(file: Path) -> Emissions:
    with np.load(file) as archive:  # An archive, for its checksum.
        return np.asarray(archive["emissions"])

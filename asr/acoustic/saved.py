"""Log-probabilities or logits that another toolkit saved: a label list and a .npy file a clip."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from asr.acoustic.cache import LazyEmissions
from asr.acoustic.columns import (
    check_blank,
    find_blank,
    is_special,
    may_omit_blank,
    probabilities_of,
)
from asr.acoustic.keys import clip_keys
from asr.acoustic.model import AcousticModel
from asr.acoustic.windows import Emissions
from asr.data.audio import AUDIO_SUFFIXES, refuse_clips
from asr.data.utterance import Seconds, Utterance
from asr.errors import InputError
from asr.io.files import PathLike, read_json, read_lines
from asr.io.outputs import write_binary, write_json
from asr.runtime.digests import digest_of

LABEL_FILES = ("labels.json", "labels.txt", "vocab.json", "tokens.txt", "vocab.txt")

_AUDIO_SUFFIX = re.compile(f"({'|'.join(map(re.escape, AUDIO_SUFFIXES))})(?=@|$)", re.IGNORECASE)
_NUMBERED = re.compile(r"(\S*)[ \t]+([0-9]{1,9})\s*")
_KALDI_MARK = re.compile(r"#[0-9]+")
_SEPARATORS = ("|", " ")
_LONGEST_WORD = 20
_MOST_LETTERS = 200  # A larger alphabet is of pieces, or of a script that writes no spaces.
_USUAL_FRAME: Seconds = 0.02
_FLOOR = -1e4  # In place of log 0, which decoders cannot subtract from itself.


class SavedEmissions(AcousticModel):
    """`blank` is the blank's column, from the end if negative.

    Without it, the blank is the last column if the list is one label short, as NeMo's are, or else
    the label named "", <blank>, <blk>, <pad> or [PAD].
    """

    def __init__(
        self, folder: PathLike, blank: int | None = None, frame_seconds: Seconds | None = None
    ) -> None:
        self.folder = Path(folder)
        sample = min(self.folder.rglob("[!.]*.npy"), default=None)
        listing = next(
            (path for name in LABEL_FILES if (path := self.folder / name).exists()), None
        )
        if sample is None or listing is None:
            raise InputError(f"{folder}: give a folder with labels.json and a .npy file a clip")
        labels, saved_frame = _read_labels(listing)
        self._listing = listing
        self.labels, self._blank = _place_blank(
            listing, labels, _read_matrix(sample).shape[1], blank
        )
        self.frame_seconds = saved_frame if frame_seconds is None else frame_seconds
        if not isinstance(self.frame_seconds, int | float) or not 0 < self.frame_seconds <= 1:
            raise InputError(f"frame_seconds={self.frame_seconds}: give seconds, such as 0.04")

    def keys(self, utterances: Sequence[Utterance]) -> list[str]:
        files = [Utterance(file.name, file) for file in self._files(utterances)]
        return [digest_of([self.labels, self.frame_seconds, key]) for key in clip_keys(files)]

    def emissions_for(
        self, utterances: Sequence[Utterance], cache: PathLike | None = None
    ) -> Sequence[Emissions]:
        read = partial(_read_emissions, columns=len(self.labels), blank=self._blank)
        files, faults, paths = self._files(utterances), [], []
        for file in files:
            try:
                paths.append(read(file).argmax(axis=1))
            except InputError as error:
                faults.append(str(error))
        refuse_clips(faults)
        try:
            if paths:
                check_blank(self.labels, self._blank, np.concatenate(paths))
            self._check_separator(paths)
        except InputError as error:
            raise InputError(f"{self._listing}: {error}") from None
        return LazyEmissions(files, read)

    def _check_separator(self, paths: list[NDArray[np.intp]]) -> None:
        """Labels may be shifted although the blank is in its place. Then no word ever ends."""
        separators = [at for at, label in enumerate(self.labels) if label in _SEPARATORS]
        if len(self.labels) > _MOST_LETTERS or any(label[:1] == "▁" for label in self.labels):
            return
        if not separators or any(np.isin(path, separators).any() for path in paths):
            return
        after_blank = ((path[:-1] == self._blank) & (path[1:] != self._blank) for path in paths)
        if any(letters.sum() > _LONGEST_WORD for letters in after_blank):
            raise InputError(
                f"the labels do not fit the emissions: the word separator, in column "
                f"{separators[0]}, is never heard; list the labels in the columns' order"
            )

    def _files(self, utterances: Sequence[Utterance]) -> list[Path]:
        files, faults = [], []
        for utterance in utterances:
            names = _file_names(utterance)
            file = next(
                (self.folder / name for name in names if (self.folder / name).exists()), None
            )
            if file is None:
                faults.append(f"{self.folder / names[-1]}: missing; save {utterance.id} there")
            else:
                files.append(file)
        refuse_clips(faults)
        clips = (replace(each, text=None, speaker=None) for each in utterances)
        _refuse_shared(file for file, _ in set(zip(files, clips, strict=True)))
        return files


def save_emissions(
    folder: PathLike, model: AcousticModel, clips: Iterable[tuple[Utterance, Emissions]]
) -> None:
    """Write a folder that `SavedEmissions` reads."""
    for utterance, emissions in clips:
        with write_binary(Path(folder) / _file_names(utterance)[0]) as out:
            np.save(out, emissions)
    listing = {"version": 1, "labels": model.labels, "frame_seconds": model.frame_seconds}
    write_json(Path(folder) / LABEL_FILES[0], listing)


def _file_names(utterance: Utterance) -> list[str]:
    """For the id `talks/a.wav@3`: `talks/a.wav@3.npy`, `talks/a@3.npy` or `a@3.npy`."""
    path = PurePosixPath(utterance.id.replace("\\", "/"))
    folders = [part for part in path.parent.parts if part not in (path.anchor, "..")]
    bare = _AUDIO_SUFFIX.sub("", path.name)
    names = [*folders, path.name], [*folders, bare], [path.name], [bare]
    return ["/".join(parts) + ".npy" for parts in names]


def _refuse_shared(files: Iterable[Path]) -> None:
    for file, count in Counter(files).most_common(1):
        if count > 1:
            raise InputError(f"{file}: fits {count} utterances; name each file by its utterance id")


def _read_labels(path: Path) -> tuple[list[str], Seconds]:
    """A JSON list or {label: column}; or a label a line, each perhaps followed by its column."""
    frame = _USUAL_FRAME
    if path.suffix == ".json":
        listing = read_json(path)
        if isinstance(listing, dict) and isinstance(listing.get("labels"), list):
            listing, frame = listing["labels"], listing.get("frame_seconds", frame)
    else:
        listing = list(read_lines(path))
        while listing and not listing[-1]:
            listing.pop()
        numbered = [_NUMBERED.fullmatch(line) for line in listing]
        if all(numbered):
            listing = {match[1] or " ": int(match[2]) for match in numbered if match}
    if isinstance(listing, dict) and sorted(map(str, listing.values())) == sorted(
        map(str, range(len(listing)))
    ):
        listing = sorted(listing, key=lambda label: int(listing[label]))
    if not isinstance(listing, list) or not all(isinstance(label, str) for label in listing):
        raise InputError(f"{path}: not a list of labels; give one for each column, in order")
    return listing, frame


def _place_blank(
    path: Path, labels: list[str], columns: int, blank: int | None
) -> tuple[list[str], int]:
    """One label for each column, and the blank's column, whose label is ""."""
    if blank is not None and not -columns <= blank < columns:
        raise InputError(f"blank={blank}: the emissions have columns 0 to {columns - 1}")
    if len(labels) == columns - 1 and may_omit_blank(labels):
        column = columns - 1 if blank is None else blank % columns
        return [*labels[:column], "", *labels[column:]], column
    # Tokenizers add marks such as <s> after the last column.
    are_marks = all(is_special(each) or _KALDI_MARK.fullmatch(each) for each in labels[columns:])
    named = find_blank(labels) if blank is None else blank % columns
    if len(labels) < columns or not are_marks or (named or 0) >= columns:
        raise InputError(f"{path}: {len(labels)} labels for {columns} columns; give one for each")
    if named is None:
        raise InputError(f"{path}: cannot tell the blank; give its column, such as blank=0")
    return [*labels[:named], "", *labels[named + 1 : columns]], named


def _read_matrix(path: Path) -> Emissions:
    try:
        matrix = np.load(path, mmap_mode="r")
    except (OSError, ValueError, EOFError):
        raise InputError(f"{path}: not an array of numbers; write it with numpy.save") from None
    if isinstance(matrix, np.ndarray) and matrix.ndim == 3 and len(matrix) == 1:
        matrix = matrix[0]
    if not isinstance(matrix, np.ndarray) or matrix.ndim != 2 or matrix.dtype.kind != "f":
        raise InputError(f"{path}: not a matrix of floats; save one clip as (frames, labels)")
    return np.array(matrix, np.float32)


def _read_emissions(path: Path, columns: int, blank: int) -> Emissions:
    matrix = _read_matrix(path)
    if matrix.shape[1] != columns:
        raise InputError(f"{path}: has shape {matrix.shape}; save it as (frames, {columns})")
    try:
        probabilities = probabilities_of(matrix, blank)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(probabilities), _FLOOR)

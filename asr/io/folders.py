"""From paths, folders and globs to files."""

import glob
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM, PathLike, claim_input, format_suffix
from asr.io.formats import named_format

Sources = PathLike | Iterable[PathLike]

_log = logging.getLogger(__name__)
_KALDI_FILES = ("wav.scp", "text", "segments", "utt2spk", "spk2utt", "feats.scp", "utt2dur")


def text_files(sources: Sources) -> list[Path]:
    """The files that paths, folders and globs name, in a fixed order."""
    files: list[Path] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        path = Path(source).expanduser()
        if str(source) == STANDARD_STREAM or path.exists():
            matches = [path]
        else:
            matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise InputError(f"{source}: no such file or folder; check the path")
        found = (file for m in matches for file in (_folder_texts(m) if m.is_dir() else [m]))
        files += dict.fromkeys(found)
    return files


def files_in(folder: Path, is_wanted: Callable[[Path], object], unwanted: str) -> list[Path]:
    """The wanted files at any depth, in a fixed order. The others are counted, as `unwanted`."""
    wanted: list[Path] = []
    skipped: list[Path] = []
    for path in _walk(folder, set()):
        is_good = path.name[0] != "." and path.is_file() and is_wanted(path)
        (wanted if is_good else skipped).append(path)
    if wanted and skipped:
        example = skipped[0].relative_to(folder)
        _log.warning("%s: skipped %d %s, such as %s", folder, len(skipped), unwanted, example)
    return wanted


def is_kaldi_folder(folder: Path) -> bool:
    return sum((folder / name).is_file() for name in _KALDI_FILES) > 1


def claim_kaldi_folder(folder: Path) -> None:
    """Its files belong together, so none may be replaced, whichever of them is read."""
    for pattern in (*_KALDI_FILES, "*.scp", "utt2*", "spk2*", "reco2*", "stm", "glm"):
        for path in folder.glob(pattern):
            claim_input(path)


def _folder_texts(folder: Path) -> list[Path]:
    def is_text(path: Path) -> object:
        return named_format(path) or format_suffix(path) == ".txt" or path.name == "text"

    if files := files_in(folder, is_text, "files that are hidden or have no corpus suffix"):
        return files
    raise InputError(
        f"{folder}: holds no corpus file, such as .txt, .jsonl or .srt; name the files with a glob"
    )


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, but into no folder twice. A hidden folder is given as one path."""
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; make it readable, or move it") from None
    for path in paths:
        if path.name[0] == "." or not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _walk(path, seen)

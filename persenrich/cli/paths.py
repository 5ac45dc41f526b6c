"""Checks on a job's files that can be made before any work."""

import os
from collections.abc import Iterator
from pathlib import Path

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM, claim_input
from asr.io.folders import text_files
from persenrich.experiment.corpus import as_sources

_TEXT_KEYS = ("input", "corpus", "text", "dev", "mix", "domain", "treebanks", "other_treebanks")
_OTHER_KEYS = (
    "speech",
    "speech_dev",
    "adapt",
    "audio",
    "reference",
    "hypothesis",
    "systems",
    "hotwords",
    "tokenizer",
    "marked",
)
INPUT_KEYS = (*_TEXT_KEYS, *_OTHER_KEYS, "results")
_GROUPS = ("lm", "parser", "acoustic")


def input_files(config: object) -> Iterator[Path]:
    """Every file that the settings name for reading."""
    for key in _TEXT_KEYS:
        yield from text_files(as_sources(getattr(config, key, None)))
    for key in _OTHER_KEYS:
        yield from map(Path, as_sources(getattr(config, key, None)))
    for group in _GROUPS:
        for key in ("path", "valency"):
            if path := getattr(getattr(config, group, None), key, None):
                yield Path(path)


def check_paths(config: object, writes_folder: bool, read_once: bool) -> None:
    """Refuse an output that is an input or cannot be written, and a stream that is read twice."""
    inputs = list(input_files(config))
    for path in inputs:
        claim_input(path)
    streams = [path for path in inputs if str(path) == STANDARD_STREAM or path.is_fifo()]
    if streams and not (read_once and len(set(streams)) == len(streams)):
        raise InputError(f"{streams[0]}: a stream can be read only once; save it to a file")
    out = getattr(config, "out", None)
    if out is None or (out == STANDARD_STREAM and not writes_folder):
        return
    target = Path(out)
    if out in ("", STANDARD_STREAM) or (target.exists() and target.is_dir() != writes_folder):
        raise InputError(f"out={out}: name a {'folder' if writes_folder else 'file'} to write")
    nearest = next(path for path in (target, *target.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK) or (nearest != target and not nearest.is_dir()):
        raise InputError(f"{out}: cannot write in {nearest}; choose another out=")

"""The spoken text of subtitle files."""

import re

from asr.errors import InputError
from asr.io.files import Lines, PathLike

_WORD_TIME = re.compile(r"<[\d:.]{9,}>|</?c>")
_CUE_NUMBER = re.compile(r"\n\s*\n[\s\u200e\u200f]*\d+[\s\u200e\u200f]*$")
# The library leaves the head of a cue whose times it cannot read in the cue before it.
_CUE_HEAD = re.compile(r"^(?:\d+\n)?\d+:\d\d[\d:.,]* *--> *\d+:\d\d.*", re.MULTILINE)


def cues(path: PathLike, lines: Lines, format: str) -> Lines:
    """The number and text of each cue of an srt, vtt or ass file."""
    import pysubs2

    written = "\n".join(line for _, line in lines)
    # The library would take a line with two word times for the start of a cue.
    untimed = _WORD_TIME.sub("", written)
    try:
        events = pysubs2.SSAFile.from_string(untimed, format).events
    except (pysubs2.Pysubs2Error, ValueError, LookupError):
        events = []
    if written.strip() and not events:
        raise InputError(f"{path}: has no {format} cues, or damaged ones; check its format")
    shown = ""
    for number, event in enumerate(events, 1):
        text = _CUE_HEAD.sub("", _CUE_NUMBER.sub("", event.plaintext)) if event.is_text else ""
        if format == "vtt":  # What follows an empty line is a remark, or the next cue's name.
            text = text.partition("\n\n")[0]
        parts = list(filter(None, map(str.strip, text.split("\n"))))
        # Captions with word times roll, so that each cue opens with the line before it.
        is_echo = len(untimed) < len(written) and parts[:1] == [shown]
        yield number, "\n".join(parts[is_echo:])
        shown = parts[-1] if parts else shown

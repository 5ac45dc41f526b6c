"""Cues as SubRip or WebVTT files."""

import html
from collections.abc import Iterable

from asr.data.cues import Cue
from asr.data.utterance import Seconds
from asr.io.files import PathLike, format_suffix
from asr.io.outputs import write_text

SUBTITLE_SUFFIXES = (".srt", ".vtt")


def write_subtitles(cues: Iterable[Cue], path: PathLike) -> None:
    """WebVTT if the name ends in .vtt, and otherwise SubRip."""
    is_vtt = format_suffix(path) == ".vtt"
    with write_text(path) as out:
        out.write("WEBVTT\n\n" * is_vtt)
        for number, (text, *times) in enumerate(cues, 1):
            start, end = (_timestamp(time, "." if is_vtt else ",") for time in times)
            text = html.escape(text, quote=False) if is_vtt else text
            out.write(f"{number}\n{start} --> {end}\n{text}\n\n")


def _timestamp(time: Seconds, point: str) -> str:
    """Rounded down, so that the last cue stays inside the audio."""
    seconds, milliseconds = divmod(round(time * 1e6) // 1000, 1000)
    minutes, seconds = divmod(seconds, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{point}{milliseconds:03}"

"""Timed words as SubRip subtitles."""

from collections.abc import Iterable, Iterator

from asr.data.utterance import Seconds
from asr.io.files import PathLike
from asr.io.outputs import write_text

TimedWord = tuple[str, Seconds, Seconds]

_MAX_CUE_CHARS = 42
_MAX_CUE: Seconds = 6.0
_PAUSE: Seconds = 0.7
# A CTC model marks a word's last letter before the sound has ended.
_LINGER: Seconds = 0.3


def write_srt(words: Iterable[TimedWord], path: PathLike) -> None:
    """Write (word, start, end) triples, in order of time, as cues of one line."""
    cues = list(_cues(words))
    with write_text(path) as out:
        for number, cue in enumerate(cues, 1):
            start, end = cue[0][1], cue[-1][2] + _LINGER
            if number < len(cues):
                end = max(start, min(end, cues[number][0][1]))
            out.write(f"{number}\n{_timestamp(start)} --> {_timestamp(end)}\n{_text(cue)}\n\n")


def _cues(words: Iterable[TimedWord]) -> Iterator[list[TimedWord]]:
    cue: list[TimedWord] = []
    for word in words:
        _, start, end = word
        if cue and (
            start - cue[-1][2] > _PAUSE
            or end - cue[0][1] > _MAX_CUE
            or len(_text([*cue, word])) > _MAX_CUE_CHARS
        ):
            yield cue
            cue = []
        cue.append(word)
    if cue:
        yield cue


def _text(cue: list[TimedWord]) -> str:
    return " ".join(text for text, _, _ in cue)


def _timestamp(time: Seconds) -> str:
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"

"""Hypotheses as users get them: records, the input's rows with `pred_text`, lines or subtitles."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from asr.data import Cue, TimedWord, Utterance, audio_seconds, break_cues, write_subtitles
from asr.data.subtitles import SUBTITLE_SUFFIXES
from asr.decode import Hypothesis
from asr.decode.joining import rejoined
from asr.errors import InputError
from asr.io.files import STANDARD_STREAM, PathLike, format_suffix
from asr.io.outputs import write_text
from persenrich.experiment.spelling import joins_for

_UNWRITTEN = (".csv", ".tsv", ".trn", ".ass", ".ssa", ".ctm", ".xlsx")
_WORD_FIELDS = ("word", "start", "end", "confidence")


class Alternative(NamedTuple):
    text: str
    acoustic_score: float
    lm_score: float


class Transcription(NamedTuple):
    clip: Utterance
    text: str
    words: list[TimedWord]  # timed in seconds from the recording's start
    nbest: list[Alternative]
    end: float | None = None  # of the clip in the recording, where there is no audio file to tell

    @classmethod
    def of(
        cls, clip: Utterance, found: list[Hypothesis], frame_seconds: float, half_space: str
    ) -> "Transcription":
        wordings = [rejoined(each.words, joins_for(half_space)) for each in found]
        texts = [" ".join(word.text for word in words) for words in wordings]

        def seconds(frame: int) -> float:
            return round(clip.offset + frame * frame_seconds, 3)

        timed = [TimedWord(text, seconds(a), seconds(b), sure) for text, a, b, sure in wordings[0]]
        nbest = [
            Alternative(t, h.acoustic_score, h.lm_score) for t, h in zip(texts, found, strict=True)
        ]
        return cls(clip, texts[0], timed, nbest)


def check_output(out: PathLike, clips: Sequence[Utterance]) -> None:
    """Refuse now, and not after the decoding, a kind of file that cannot be written."""
    if (suffix := format_suffix(out)) in _UNWRITTEN:
        raise InputError(f"{out}: no {suffix} file is written; name a .jsonl, .txt, .srt or .vtt")
    if suffix in SUBTITLE_SUFFIXES and len({clip.audio.resolve() for clip in clips}) > 1:
        raise InputError(f"{out}: subtitles are for one recording; write a .jsonl file")


def write_transcriptions(
    heard: Iterable[Transcription], out: PathLike, word_times: bool = False, nbest: bool = False
) -> None:
    """Subtitles for `.srt` and `.vtt`, bare lines for `.txt`, and otherwise JSONL."""
    if (suffix := format_suffix(out)) in SUBTITLE_SUFFIXES:
        write_subtitles(_cues(heard), out)
        return
    lines = (each.text for each in heard) if suffix == ".txt" else _rows(heard, word_times, nbest)
    with write_text(out) as stream:
        for line in lines:
            print(line, file=stream, flush=out == STANDARD_STREAM)


def _cues(coming: Iterable[Transcription]) -> Iterator[Cue]:
    """Lazy, so that a file that cannot be written is refused before a pipe is used up."""
    from persenrich.experiment.phrases import phrase_bonds

    heard = list(coming)
    words = sorted((word for each in heard for word in each.words), key=lambda word: word.start)
    if not words:
        return
    last = max((each for each in heard if each.words), key=lambda each: each.words[-1].end)
    end = last.clip.offset + audio_seconds(last.clip) if last.end is None else last.end
    yield from break_cues(words, phrase_bonds(words), end)


def _rows(heard: Iterable[Transcription], word_times: bool, nbest: bool) -> Iterator[str]:
    for each in heard:
        row = {**each.clip.row, "pred_text": each.text}
        if word_times:
            row["words"] = [dict(zip(_WORD_FIELDS, word, strict=True)) for word in each.words]
        if nbest:
            row["nbest"] = [alternative._asdict() for alternative in each.nbest]
        yield json.dumps(row, ensure_ascii=False)

"""Hypotheses as files: the input's rows with `pred_text` added, bare lines, or subtitles."""

import json
from collections.abc import Iterable, Iterator, Sequence

from asr.data import Utterance, write_srt
from asr.data.subtitles import TimedWord
from asr.decode import Hypothesis, Word
from asr.io.files import PathLike
from asr.io.outputs import write_text
from persenrich.experiment.speech import Recognizer
from persenrich.text import ZWNJ, normalize


def write_rows(
    clips: Sequence[Utterance],
    lists: Iterable[list[Hypothesis]],
    recognizer: Recognizer,
    out: PathLike,
    word_times: bool = False,
    nbest: bool = False,
) -> None:
    with write_text(out) as stream:
        for clip, found in zip(clips, lists, strict=True):
            row = {**clip.row, "pred_text": _written(found[0], recognizer)}
            if word_times:
                timed = _timed_words(clip, found[0], recognizer)
                row["words"] = [{"word": word, "start": a, "end": b} for word, a, b in timed]
            if nbest:
                row["nbest"] = [
                    {
                        "text": _written(h, recognizer),
                        "acoustic_score": h.acoustic_score,
                        "lm_score": h.lm_score,
                    }
                    for h in found
                ]
            stream.write(json.dumps(row, ensure_ascii=False) + "\n")


def write_lines(lists: Iterable[list[Hypothesis]], recognizer: Recognizer, out: PathLike) -> None:
    with write_text(out) as stream:
        stream.writelines(f"{_written(found[0], recognizer)}\n" for found in lists)


def write_subtitles(
    clips: Sequence[Utterance],
    lists: Iterable[list[Hypothesis]],
    recognizer: Recognizer,
    out: PathLike,
) -> None:
    pairs = zip(clips, lists, strict=True)
    words = [word for clip, found in pairs for word in _timed_words(clip, found[0], recognizer)]
    write_srt(sorted(words, key=lambda word: word[1]), out)


def _written(found: Hypothesis, recognizer: Recognizer) -> str:
    return " ".join(word.text for word in _whole_words(found, recognizer))


def _whole_words(found: Hypothesis, recognizer: Recognizer) -> Sequence[Word]:
    """A word that was heard in parts, and that no language model knew, gets its half-space back."""
    if recognizer.half_space != "space":
        return found.words
    words: list[Word] = []
    for word in found.words:
        whole = normalize(f"{words[-1].text} {word.text}") if words else ""
        if words and whole in (words[-1].text + word.text, words[-1].text + ZWNJ + word.text):
            words[-1] = Word(whole, words[-1].start, word.end)
        else:
            words.append(word)
    return words


def _timed_words(clip: Utterance, found: Hypothesis, recognizer: Recognizer) -> Iterator[TimedWord]:
    """Times are in seconds from the start of the recording."""
    for text, *frames in _whole_words(found, recognizer):
        start, end = (round(clip.offset + frame * recognizer.frame_seconds, 3) for frame in frames)
        yield text, start, end

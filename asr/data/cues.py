"""Breaking timed words into subtitles: at pauses and punctuation, and between phrases."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from asr.data.utterance import Seconds

MAX_LINE_CHARS = 42
MAX_CUE: Seconds = 7.0

# The cues are those of least cost. These are the costs of a break, which a language's rules choose.
BETWEEN_CLAUSES, BETWEEN_PHRASES, INSIDE_PHRASE = 0.0, 5.0, 100.0

_AT_SENTENCE_END, _AT_COMMA = -6.0, -1.0
_SENTENCE_ENDS, _COMMAS, _CLOSERS = tuple(".!?؟…。"), tuple(",;:،؛"), "\"'»”’)]"
_EACH_CUE, _EMPTY_LINE, _SECOND_LINE = 1.0, 4.0, 20.0
_BREATH: Seconds = 0.4  # A cue may hold a pause this long, and pays for each second beyond it.
_HELD_PAUSE, _USED_PAUSE = 30.0, 8.0
# A CTC model marks a word's last letter before the sound has ended.
_LINGER: Seconds = 0.3
_SHORTEST_CUE: Seconds = 1.0


class TimedWord(NamedTuple):
    text: str
    start: Seconds
    end: Seconds
    confidence: float | None = None


class Cue(NamedTuple):
    text: str  # One line or two.
    start: Seconds
    end: Seconds


def break_cues(
    words: Sequence[TimedWord], bonds: Sequence[float] | None = None, end: Seconds = math.inf
) -> list[Cue]:
    """Cues for words in order of time. None overlaps the next, or lasts past `end`.

    `bonds` has the cost of a break between each word and the next. A cue has one line, unless a
    second keeps a long phrase on the screen.
    """
    bonds = [BETWEEN_PHRASES] * (len(words) - 1) if bonds is None else bonds
    groups = _Breaker(words, bonds).groups()
    starts = [min(max(group[0][0].start, 0.0), end) for group in groups]
    cues = []
    for lines, (start, limit) in zip(groups, pairwise([*starts, end]), strict=True):
        spoken = max(word.end for line in lines for word in line)
        stop = min(max(spoken + _LINGER, start + _SHORTEST_CUE), start + MAX_CUE, limit)
        text = "\n".join(" ".join(word.text for word in line) for line in lines)
        cues.append(Cue(text, start, stop))
    return cues


def ends_sentence(word: str) -> bool:
    return word.rstrip(_CLOSERS).endswith(_SENTENCE_ENDS)


class _Breaker:
    """Place `n` lies before word `n`."""

    def __init__(self, words: Sequence[TimedWord], bonds: Sequence[float]) -> None:
        self._words = words
        pauses = [max(b.start - a.end, 0.0) for a, b in pairwise(words)]
        inner = (
            _at_mark(word.text, bond) - _USED_PAUSE * min(pause, _BREATH)
            for word, bond, pause in zip(words[:-1], bonds, pauses, strict=True)
        )
        self._breaks = [0.0, *inner, 0.0]
        self._chars = [0, *accumulate(len(word.text) + 1 for word in words)]
        self._held = [0.0, *accumulate(_HELD_PAUSE * max(each - _BREATH, 0) for each in pauses)]

    def groups(self) -> list[list[Sequence[TimedWord]]]:
        """The lines of each cue."""
        words, best = self._words, [(0.0, 0, 0)]  # The cost so far, and the last cue's two places.
        for stop in range(1, len(words) + 1):
            choices: list[tuple[float, int, int]] = []
            for first in range(stop - 1, -1, -1):
                is_long = self._width(first, stop) > 2 * MAX_LINE_CHARS + 1
                if choices and (is_long or words[stop - 1].end - words[first].start > MAX_CUE):
                    break
                cost, turn = self._layout(first, stop)
                cost += self._breaks[first] + self._held[stop - 1] - self._held[first]
                choices.append((best[first][0] + _EACH_CUE + cost, first, turn))
            best.append(min(choices))
        groups, stop = [], len(words)
        while stop:
            _, first, turn = best[stop]
            groups.append([line for line in (words[first:turn], words[turn:stop]) if line])
            stop = first
        return groups[::-1]

    def _width(self, first: int, stop: int) -> int:
        return self._chars[stop] - self._chars[first] - 1

    def _layout(self, first: int, stop: int) -> tuple[float, int]:
        """The cost of these words as one cue, and the place at which its first line ends."""
        room = 1 - self._width(first, stop) / MAX_LINE_CHARS
        if room >= 0 or stop == first + 1:
            return _EMPTY_LINE * room**2, stop
        # A second line is better than a second cue only inside a phrase.
        turns = (
            (max(self._breaks[turn] - _SECOND_LINE, _SECOND_LINE), turn)
            for turn in range(first + 1, stop)
            if max(self._width(first, turn), self._width(turn, stop)) <= MAX_LINE_CHARS
        )
        return min(turns, default=(math.inf, stop))


def _at_mark(word: str, bond: float) -> float:
    if ends_sentence(word):
        return _AT_SENTENCE_END
    return _AT_COMMA if word.rstrip(_CLOSERS).endswith(_COMMAS) else bond

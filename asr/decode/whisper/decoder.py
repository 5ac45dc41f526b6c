"""From the output of Whisper's encoder to words with their times."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import product

import numpy as np

from asr.acoustic.whisper.model import WhisperModel
from asr.acoustic.whisper.records import Encoded
from asr.decode.alphabet import GAP
from asr.decode.hypothesis import NOTHING, Hypothesis, Word, distinct, joined
from asr.decode.scoring import rules_of
from asr.decode.settings import DecoderSettings, Weights
from asr.decode.tuning import Tuning, choose_weights, steps_of
from asr.decode.whisper.readings import Reader, Spelling, Words
from asr.decode.whisper.search import Limits, Path, Search, Steps
from asr.decode.whisper.timing import sounding_span, token_starts
from asr.decode.whisper.windows import Window, each_window
from asr.io.files import PathLike
from asr.parallel import SERIAL, Executor
from asr.runtime.progress import track

_STEPS = Weights(alpha=0.12, beta=0.6, unknown_offset=0.0, letter_bonus=0.1)
_GRID = list(product((-1, 0, 1), (-1, 0, 1), (0,), (0,)))


class WhisperDecoder:
    """With no language model and no hotwords, it is Whisper's own greedy decoding."""

    def __init__(
        self,
        model: WhisperModel,
        lm: PathLike | None = None,
        settings: DecoderSettings | None = None,
        *,
        spelling: Spelling | None = None,
        hotwords: Sequence[str] = (),
    ) -> None:
        self.model, self.settings, self._has_lm = model, settings or DecoderSettings(), bool(lm)
        self._filled = self.settings.for_whisper()
        self._words = Words(lm, hotwords, spelling or Spelling()) if lm or hotwords else None

    def decode(self, recording: Encoded) -> Hypothesis:
        return next(self.stream([recording]))[0]

    def stream(
        self, batch: Sequence[Encoded], count: int = 1, executor: Executor = SERIAL
    ) -> Iterator[list[Hypothesis]]:
        """N-best lists in order. The network has its own threads, so `executor` is not used."""
        weights = self._filled.weights

        def hear(search: Search, window: Window) -> Steps[list[Hypothesis]]:
            (paths,) = yield from self._paths(search, [weights], count)
            return distinct((self._hypothesis(search, path, window) for path in paths), count)

        def extend(sofar: list[Hypothesis], more: list[Hypothesis]) -> list[Hypothesis]:
            longer = (joined(*pair) for pair in product(sofar, more))
            return distinct(sorted(longer, key=lambda each: -each.score), count)

        for windows in each_window(self.model, hear, batch):
            yield reduce(extend, windows, [NOTHING])

    def tune(self, batch: Sequence[Encoded], wer: Callable[[Sequence[str]], float]) -> Tuning:
        """Search for alpha and beta, unless they are given. `wer` scores a text for each clip.

        A window's trials share what the network computes, so ten cost about as much as three.
        """

        def measure(trials: list[Weights]) -> list[float]:
            def hear(search: Search, _: Window) -> Steps[list[str]]:
                found = yield from self._paths(search, trials)
                return [self._written(paths[0]) for paths in found]

            heard = track(each_window(self.model, hear, batch), "clips tuned on", len(batch))
            clips = [list(windows) for windows in heard]
            return [
                wer([" ".join(texts[trial] for texts in clip) for clip in clips])
                for trial in range(len(trials))
            ]

        start = self._filled.weights
        return choose_weights(self.settings, start, steps_of(self.settings, _STEPS), _GRID, measure)

    def _paths(
        self, search: Search, trials: list[Weights], count: int = 1
    ) -> Steps[list[list[Path]]]:
        if self._words is None:
            return [[(yield from search.greedy())]]
        settings, words = self._filled, self._words
        trials = trials if self._has_lm else [Weights(0.0, 0.0, 0.0)]
        rules = [rules_of(settings, w, words.scores.order, words.unknown_log_prob) for w in trials]
        width = max(settings.width(), count)
        limits = Limits(width, settings.beam_prune_logp, settings.token_floor)
        return (yield from search.fused([Reader(words, each) for each in rules], limits))

    def _written(self, path: Path) -> str:
        return " ".join(text for text, _, _ in self._split(path))

    def _split(self, path: Path) -> list[tuple[str, int, int]]:
        """Each word with its punctuation, its first token, and the token after its last."""
        letters = list(path.text)
        for place in path.readings[0].gaps if path.readings else ():
            letters[place] = GAP
        ends, write = np.array(path.ends), self._words.written if self._words else str
        return [
            (
                write(word[0]),
                int(ends.searchsorted(word.start(), "right")),
                int(ends.searchsorted(word.end())) + 1,
            )
            for word in re.finditer(r"\S+", "".join(letters))
        ]

    def _hypothesis(self, search: Search, path: Path, window: Window) -> Hypothesis:
        (first, last), frames = window
        length = last - first
        starts, words = token_starts(search.tree.attention(path.node, length)).tolist(), []
        for text, head, stop in self._split(path):
            start, end = sounding_span(frames["sounds"], starts[head], starts[stop])
            sure = _confidence(path.log_probs[head:stop])
            words.append(Word(text, first + start, first + max(end, start + 1), sure))
        lm_score = path.readings[0].score if path.readings else 0.0
        text = " ".join(word.text for word in words)
        return Hypothesis(text, tuple(words), path.acoustic, lm_score)


def _confidence(log_probs: Sequence[float]) -> float:
    return round(float(np.exp(sum(log_probs))), 3)

"""The fast engine: our own beam search over `asr.lm`'s tables."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asr.decode.alphabet import Alphabet, Probabilities, spelling, starts_word
from asr.decode.beams import BEAM, Rules
from asr.decode.decoder import Sources
from asr.decode.lexicon import encode_letters
from asr.decode.live import Part, Reading
from asr.decode.scoring import BeamSearch, ScoringDecoder
from asr.decode.search import TOKEN, Buffers, Progress, Tokens, search
from asr.decode.settings import DecoderSettings
from asr.decode.trail import NO_STEP, STEP, compact, last_shared_start, read_back
from asr.lm import NgramModel, read_model
from asr.lm.table import SPECIAL_WORDS, NgramTable
from asr.parallel import Executor, LocalExecutor, ThreadExecutor

_HASH_BASE = 0xD6E8FEB86659FD93
_FIRST_TRAIL_STEPS = 2**15
_FRAMES_AT_ONCE = 5000  # So that Ctrl-C is heard during a long recording.


class FastDecoder(ScoringDecoder):
    def __init__(self, sources: Sources, settings: DecoderSettings) -> None:
        super().__init__(sources, settings)
        lm = no_model() if sources.lm is None else sources.lm
        self.model = model = lm if isinstance(lm, NgramModel) else read_model(lm)
        self._learn_model(model.words, model.table.log_prob[model.nodes(1)], model.order)
        self._tokens = _describe(self.alphabet, self._twins, self._letters)
        tokens = [*self.alphabet.tokens, *self._twins]
        self._texts = [" " * starts_word(each) + spelling(each) for each in tokens]
        self._texts.append("")
        self._first_beam = first = np.zeros((), BEAM)
        first["mass"] = first["promise"] = 1
        first["last"], first["state"], first["trail"] = (
            self.alphabet.blank,
            model.begin_state,
            NO_STEP,
        )

    def _beam_search(self, rules: Rules, frame: int, state: Any) -> BeamSearch:
        return _FastSearch(self, rules, frame, state)

    def _suited(self, executor: Executor) -> Executor:
        return ThreadExecutor(executor.workers) if type(executor) is LocalExecutor else executor


class _FastSearch:
    def __init__(self, decoder: FastDecoder, rules: Rules, frame: int, state: Any) -> None:
        self._tokens, self._texts, self._width = decoder._tokens, decoder._texts, rules.width
        self._models = decoder._tokens, decoder._lexicon, decoder.model.table, rules
        self._ahead = self._no_frames = np.empty((0, len(decoder.alphabet.tokens)), np.float32)
        # Probabilities sum to one, which limits how many tokens can reach the floor at once.
        heard = min(len(decoder.alphabet.tokens), int(1 / rules.faint_token) + 1)
        most = rules.width * min(2 * heard, len(self._tokens.records)) + 1
        self._work = work = Buffers(
            beams=np.empty((2, most), BEAM),
            ranks=np.empty(most),
            live=np.empty((2, most), np.int32),
            standing=np.empty(most),
            chosen=np.empty(most, np.int32),
            scratch=np.empty((2, most)),
            slots=np.zeros(8 << rules.width.bit_length(), np.int64),
            trail=np.empty(_FIRST_TRAIL_STEPS, STEP),
        )
        work.live[0, 0], work.beams[0, 0] = 0, decoder._first_beam
        work.ranks[0] = work.standing[0] = 1
        if state is not None:
            work.beams["state"][0, 0], work.beams["history"][0, 0] = state
        self._at = Progress(frame, row=0, alive=1, steps=0, serial=1, log_scale=0.0, silent=False)
        self.state = state

    def advance(self, probabilities: Probabilities) -> None:
        self._run()
        self._ahead = probabilities  # Searched when it is needed, which spares `close` a call.

    def settle(self) -> list[Part]:
        """The words before the last start of a word that all hypotheses share."""
        self._run()
        trail = self._work.trail
        heads = self._work.beams["trail"][self._at.row, self._live()]
        shared = last_shared_start(trail, heads, self._tokens.records)
        if shared == NO_STEP or (step := trail[shared])["previous"] == NO_STEP:
            return []
        words = self._read(step["previous"], step["previous_end"])
        step["previous"] = NO_STEP  # The steps before it go when room is next made.
        return [[words]]

    def guess(self) -> list[Part]:
        self._run()
        return [map(self._reading, self._ranked())]

    def close(self, ends_sentence: bool) -> list[Part]:
        self._run(ends=True, ends_sentence=ends_sentence)
        ranked = self._ranked()
        best = self._work.beams[self._at.row, ranked[0]]
        self.state = best["state"], best["history"]
        return [map(self._reading, ranked)]

    def _run(self, ends: bool = False, ends_sentence: bool = False) -> None:
        probabilities, frames = self._ahead, len(self._ahead) + ends
        if not frames:
            return
        self._ahead = self._no_frames
        work, at, origin = self._work, self._at, self._at.frame
        while at.frame < origin + frames:
            if at.steps + self._width > len(work.trail):
                work, at = _make_room(work, at, self._width)
            stop = min(at.frame + _FRAMES_AT_ONCE, origin + frames)
            at = search(probabilities, origin, stop, ends_sentence, at, work, *self._models)
        self._work, self._at = work, at

    def _live(self) -> NDArray[np.int32]:
        return self._work.live[self._at.row, : self._at.alive]

    def _ranked(self) -> list[int]:
        live = self._live()
        ranked: list[int] = live[np.argsort(-self._work.ranks[live], kind="stable")].tolist()
        return ranked

    def _reading(self, index: int) -> Reading:
        beam = self._work.beams[self._at.row, index]
        lm_score = float(beam["lm_score"])
        acoustic = math.log(beam["mass"]) + self._at.log_scale - lm_score
        return Reading(*self._read(beam["trail"], beam["end"])[:2], acoustic, lm_score)

    def _read(self, step: int, end: int) -> Reading:
        """The words up to `step`, of which the last ends before frame `end`."""
        most = min(int(step) + 1, self._at.frame)
        path, times = np.empty(most, np.int32), np.empty((most, 2), np.int32)
        length, words = read_back(self._work.trail, step, end, self._tokens.records, path, times)
        text = "".join([self._texts[token] for token in reversed(path[:length].tolist())])
        return Reading(text.split(), times[:words].tolist()[::-1])


def _describe(alphabet: Alphabet, twins: list[str], letters: list[str]) -> Tokens:
    tokens = [*alphabet.tokens, *twins]
    spellings = [spelling(token) for token in tokens]
    codes = encode_letters("".join(spellings), letters)
    records = np.zeros(len(spellings) + 1, TOKEN)
    stop = 0
    for record, token, spelled in zip(records, tokens, spellings, strict=False):
        first, stop = stop, stop + len(spelled)
        value = 0
        for code in codes[first:stop].tolist():
            value = (value + code) * _HASH_BASE % 2**64
        record["hash"], record["shift"] = value, pow(_HASH_BASE, len(spelled), 2**64)
        record["first"], record["stop"], record["starts_word"] = first, stop, starts_word(token)
    records[-1]["starts_word"] = True
    if twins:
        records["twin"][alphabet.starts] = places = range(len(alphabet.tokens), len(tokens))
        records["is_twin"][places] = True
    return Tokens(records, codes, alphabet.blank)


def _make_room(work: Buffers, at: Progress, width: int) -> tuple[Buffers, Progress]:
    """Forget the steps of dropped hypotheses, so that memory follows the text, not the search."""
    live = work.live[at.row, : at.alive]
    heads = work.beams["trail"][at.row, live]
    steps = compact(work.trail[: at.steps], heads, np.full(at.steps + 1, NO_STEP, np.int32))
    work.beams["trail"][at.row, live] = heads
    if 2 * (steps + width) > len(work.trail):
        work = work._replace(trail=np.resize(work.trail, 2 * (steps + width)))
    return work, at._replace(steps=steps)


@cache
def no_model() -> NgramModel:
    """A model to which every word is unknown, and certain."""
    size = len(SPECIAL_WORDS)
    table = NgramTable(
        word=np.arange(-1, size, dtype=np.int32),
        log_prob=np.zeros(size + 1, np.float32),
        suffix=np.zeros(size + 1, np.int32),
        backoff=np.zeros(1, np.float32),
        first_child=np.array([1, size + 1], np.int32),
    )
    return NgramModel(SPECIAL_WORDS, (size,), table)

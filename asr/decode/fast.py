"""The fast engine: our own beam search over `asr.lm`'s tables."""

import math
from functools import cache

import numpy as np

from asr.decode.alphabet import Alphabet, Probabilities, spelling, starts_word
from asr.decode.beams import BEAM, Rules
from asr.decode.decoder import Hypothesis, Sources, distinct
from asr.decode.lexicon import encode_letters
from asr.decode.scoring import ScoringDecoder
from asr.decode.search import TOKEN, Buffers, Progress, Tokens, search
from asr.decode.settings import DecoderSettings
from asr.decode.trail import NO_STEP, STEP, compact, read_back
from asr.lm import NgramModel, read_model
from asr.lm.table import SPECIAL_WORDS, NgramTable
from asr.parallel import Executor, LocalExecutor, ThreadExecutor

_HASH_BASE = 0xD6E8FEB86659FD93
_FIRST_TRAIL_STEPS = 2**18
_FRAMES_AT_ONCE = 5000  # So that Ctrl-C is heard during a long recording.


class FastDecoder(ScoringDecoder):
    def __init__(self, sources: Sources, settings: DecoderSettings) -> None:
        super().__init__(sources, settings)
        lm = _no_model() if sources.lm is None else sources.lm
        self.model = model = lm if isinstance(lm, NgramModel) else read_model(lm)
        self._learn_model(model.word_ids, model.table.log_prob[model.nodes(1)], model.order)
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

    def _beam_search(
        self, probabilities: Probabilities, rules: Rules, count: int
    ) -> list[Hypothesis]:
        frames = len(probabilities)
        work = self._buffers(frames, rules)
        at = Progress(frame=0, row=0, alive=1, steps=0, serial=1, log_scale=0.0)
        models = self._tokens, self._lexicon, self.model.table, rules
        while at.frame <= frames:
            if at.steps + rules.width > len(work.trail):
                work, at = _make_room(work, at, rules.width)
            at = search(
                probabilities, min(at.frame + _FRAMES_AT_ONCE, frames + 1), at, work, *models
            )

        live = work.live[at.row, : at.alive]
        path, times = np.empty(frames + 1, np.int32), np.empty((frames, 2), np.int32)

        def read(index: int) -> Hypothesis:
            beam = work.beams[at.row, index]
            length, words = read_back(work.trail, beam["trail"], self._tokens.records, path, times)
            text = "".join([self._texts[token] for token in reversed(path[:length].tolist())])
            lm_score = float(beam["lm_score"])
            acoustic = math.log(beam["mass"]) + at.log_scale - lm_score
            spans = reversed(times[:words].tolist())
            return self._hypothesis(text.split(), spans, acoustic, lm_score, probabilities)

        ranked = live[np.argsort(-work.ranks[live], kind="stable")]
        return distinct(map(read, ranked.tolist()), count)

    def _suited(self, executor: Executor) -> Executor:
        return ThreadExecutor(executor.workers) if type(executor) is LocalExecutor else executor

    def _buffers(self, frames: int, rules: Rules) -> Buffers:
        # Probabilities sum to one, which limits how many tokens can reach the floor at once.
        heard = min(len(self.alphabet.tokens), int(1 / rules.faint_token) + 1)
        most = rules.width * min(2 * heard, len(self._tokens.records)) + 1
        work = Buffers(
            beams=np.empty((2, most), BEAM),
            ranks=np.empty(most),
            live=np.empty((2, most), np.int32),
            scratch=np.empty((2, most)),
            slots=np.zeros(8 << rules.width.bit_length(), np.int64),
            trail=np.empty(min((frames + 1) * rules.width, _FIRST_TRAIL_STEPS), STEP),
        )
        work.live[0, 0] = 0
        work.beams[0, 0] = self._first_beam
        return work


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
def _no_model() -> NgramModel:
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

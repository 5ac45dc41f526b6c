"""How well a model predicts a text, and whether one model does so better than another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from asr.errors import InputError
from asr.intervals import spread
from asr.io.files import PathLike
from asr.lm.budget import Budget
from asr.lm.shards import TextShard, encode_sentences
from asr.lm.storage import is_kenlm_binary, load_kenlm, read_model
from asr.lm.table import (
    END,
    UNKNOWN,
    Doubles,
    Flags,
    Ints,
    NgramModel,
    NgramTable,
    look_up,
)
from asr.runtime.jit import kernel

MODEL_SHARE, FLOOR = 0.9, 1e-6  # The comparable probability is 0.9 p + 1e-6.
# Rare words that one model lacks can make most of the gap between two, and a text may have none.
# The variance allows for one more, a hundred times likelier under either model.
_UNSEEN_GAP = 2


class TokenScores(NamedTuple):
    """Per word and sentence end."""

    log_probs: Doubles
    lengths: Ints  # Of the longest n-gram that matched.
    unknown: Flags


@dataclass(frozen=True)
class Perplexity:
    """Plain numbers, so that `dataclasses.asdict` gives JSON. Tokens include sentence ends."""

    perplexity: float  # Comparable across vocabularies: an unknown word gets only the floor.
    with_unknown: float  # KenLM's, which scores unknown words as <unk>.
    without_unknown: float  # KenLM's, which leaves them out.
    unknown_rate: float  # Share of the words, from 0 to 1.
    words: int
    hits: Sequence[int]  # Known tokens by the length of the n-gram that matched, from 1.
    sentence_log_probs: Sequence[float]  # Comparable, to base 10.
    sentence_tokens: Sequence[int]


class Ratio(NamedTuple):
    ratio: float
    low: float | None  # None if the text has fewer than three sentences.
    high: float | None


def measure_perplexity(model: NgramModel | PathLike, text: Iterable[str] | TextShard) -> Perplexity:
    """Score normalised sentences. KenLM scores a file, where it is installed; ours is the same."""
    shard = encode_text(text)
    if not (isinstance(model, NgramModel) or find_spec("kenlm") or is_kenlm_binary(model)):
        model = read_model(model, only_words=set(shard.words))
    if isinstance(model, NgramModel):
        order, scores = model.order, score_tokens(model, shard)
    else:
        order, scores = _score_with_kenlm(model, shard)
    log_probs, known = scores.log_probs, ~scores.unknown
    comparable = np.log10(MODEL_SHARE * 10**log_probs * known + FLOOR)
    tokens = np.diff(shard.variant_starts) + 1
    return Perplexity(
        perplexity=float(10 ** -comparable.mean()),
        with_unknown=float(10 ** -log_probs.mean()),
        without_unknown=float(10 ** -log_probs[known].mean()),
        unknown_rate=float(scores.unknown.sum() / shard.word_count),
        words=shard.word_count,
        hits=np.bincount(scores.lengths[known], minlength=order + 1)[1:].tolist(),
        sentence_log_probs=np.add.reduceat(comparable, np.cumsum(tokens) - tokens).tolist(),
        sentence_tokens=tokens.tolist(),
    )


def perplexity_ratio(first: Perplexity, second: Perplexity) -> Ratio:
    """The first perplexity over the second, with a paired 95% interval over sentences."""
    tokens = np.array(first.sentence_tokens)
    if not np.array_equal(tokens, second.sentence_tokens):
        raise InputError("the two perplexities are of different texts; score one text with both")
    gaps = np.subtract(second.sentence_log_probs, first.sentence_log_probs)
    ratio = float(10 ** (gaps.sum() / tokens.sum()))
    if not (found := spread(gaps, tokens)):
        return Ratio(ratio, None, None)
    factor = float(10 ** (found.t * (found.variance + _UNSEEN_GAP**2) ** 0.5 / tokens.sum()))
    return Ratio(ratio, ratio / factor, ratio * factor)


def encode_text(text: Iterable[str] | TextShard) -> TextShard:
    """Sentences to score, of which there must be some."""
    shard = text if isinstance(text, TextShard) else encode_sentences(text)
    if not shard.word_count:
        raise InputError("the text to score has no words; give at least one sentence")
    return shard


def score_tokens(model: NgramModel, text: TextShard) -> TokenScores:
    numbers = np.array([model.word_ids.get(word, UNKNOWN) for word in text.words], np.int32)
    tokens = np.insert(numbers[text.tokens], text.variant_starts[1:], END)
    log_probs, nodes = np.empty(len(tokens)), np.empty(len(tokens), np.int32)
    span = slice(0, len(tokens))
    Budget().run(
        _score, span, model.table, model.order, model.begin_state, tokens, log_probs, nodes
    )
    lengths = np.searchsorted(np.cumsum(model.counts), nodes).astype(np.int32) + 1
    return TokenScores(log_probs, lengths, tokens == UNKNOWN)


def _score_with_kenlm(path: PathLike, text: TextShard) -> tuple[int, TokenScores]:
    model = load_kenlm(path)
    scores = (score for sentence, _ in text.variants() for score in model.full_scores(sentence))
    rows = np.fromiter(scores, [("log_prob", float), ("length", np.int32), ("unknown", bool)])
    return model.order, TokenScores(rows["log_prob"], rows["length"], rows["unknown"])


@kernel
def _score(
    start: int,
    stop: int,
    table: NgramTable,
    order: int,
    begin_state: int,
    tokens: Ints,
    log_probs: Doubles,
    nodes: Ints,
) -> None:
    state = begin_state
    for at in range(max(start - order, 0), stop):  # The words before the block set its state.
        log_prob, node = look_up(table, state, tokens[at])
        if at >= start:
            log_probs[at], nodes[at] = log_prob, node
        if tokens[at] == END:
            state = begin_state
        else:
            state = node if node < len(table.backoff) else table.suffix[node]

"""How well a model predicts a text, and whether one model does so better than another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from asr.errors import InputError
from asr.intervals import spread
from asr.io.alternations import ALTERNATION, Wordings, all_words, find_wordings, first_words
from asr.io.files import PathLike
from asr.lm.budget import Budget
from asr.lm.shards import TextShard, as_plain_text, encode_sentences
from asr.lm.storage import is_kenlm_binary, load_kenlm, read_model
from asr.lm.table import (
    END,
    UNKNOWN,
    Doubles,
    Ints,
    NgramModel,
    NgramTable,
    look_up,
)
from asr.lm.wordings import Reader, TokenScores, build_trellis
from asr.runtime.jit import kernel

MODEL_SHARE, FLOOR = 0.9, 1e-6  # The comparable probability is 0.9 p + 1e-6.
# Rare words that one model lacks can make most of the gap between two, and a text may have none.
# The variance allows for one more, a hundred times likelier under either model.
_UNSEEN_GAP = 2


@dataclass(frozen=True)
class Perplexity:
    """Plain numbers, so that `dataclasses.asdict` gives JSON. Tokens include sentence ends.

    A sentence with alternations has the probability of all its wordings together, and the length
    of its first. Its unknown words, hits and `without_unknown` are those of one wording: the
    likeliest of those with the fewest unknown words.
    """

    perplexity: float  # Comparable across vocabularies: an unknown word gets only the floor.
    with_unknown: float  # KenLM's, which scores unknown words as <unk>.
    without_unknown: float  # KenLM's, which leaves them out.
    unknown_rate: float  # Share of the words, from 0 to 1.
    words: int
    hits: Sequence[int]  # Known tokens by the length of the n-gram that matched, from 1.
    sentence_log_probs: Sequence[float]  # Comparable, to base 10.
    sentence_tokens: Sequence[int]
    # How many had several wordings. None in a stored result that scored first wordings alone.
    summed_sentences: int | None = 0


class Ratio(NamedTuple):
    ratio: float
    low: float | None  # None if the text has fewer than three sentences.
    high: float | None


@dataclass(frozen=True)
class ScoredText:
    """Sentences to score: those with one wording, and those with several."""

    plain: TextShard
    worded: Sequence[Wordings] = ()
    places: Sequence[int] = ()  # How many plain sentences come before each worded one.

    @property
    def words(self) -> set[str]:
        others = (as_plain_text(all_words(wordings)) for wordings in self.worded)
        return set(self.plain.words).union(*others)

    def respelled(self, spellings: Mapping[str, str]) -> "ScoredText":
        def respell(words: Sequence[str]) -> tuple[str, ...]:
            return tuple(spellings.get(word, word) for word in words)

        worded = [tuple(tuple(map(respell, choice)) for choice in each) for each in self.worded]
        return ScoredText(replace(self.plain, words=respell(self.plain.words)), worded, self.places)


def measure_perplexity(
    model: NgramModel | PathLike, text: Iterable[str] | TextShard | ScoredText
) -> Perplexity:
    """Score normalised sentences, which may have alternations: `a { b / c d / @ } e`.

    KenLM scores a file, where it is installed; our look-up gives the same.
    """
    text = encode_text(text)
    if not (isinstance(model, NgramModel) or find_spec("kenlm") or is_kenlm_binary(model)):
        model = read_model(model, only_words=text.words)
    scorer = model if isinstance(model, NgramModel) else load_kenlm(model)
    is_ours = isinstance(scorer, NgramModel)
    scores = (score_tokens if is_ours else _score_with_kenlm)(scorer, text.plain)
    tokens = np.diff(text.plain.variant_starts) + 1
    comparable = np.add.reduceat(np.log10(comparable_probs(scores)), np.cumsum(tokens) - tokens)
    with_unknown = scores.log_probs.sum()
    if text.worded:
        reader = Reader.of_model(scorer) if is_ours else Reader.of_kenlm(scorer)
        trellis = build_trellis(text.worded, [reader])
        summed = trellis.sentence_log_probs(np.log10(comparable_probs(trellis.scores[0])))
        comparable = np.insert(comparable, text.places, summed)
        tokens = np.insert(tokens, text.places, [len(first_words(w)) + 1 for w in text.worded])
        with_unknown += trellis.sentence_log_probs(trellis.scores[0].log_probs).sum()
        columns: Any = zip(scores, trellis.best_wordings(), strict=True)
        scores = TokenScores(*(np.append(*pair) for pair in columns))
    known, words = ~scores.unknown, int(tokens.sum()) - len(tokens)
    return Perplexity(
        perplexity=float(10 ** (-comparable.sum() / tokens.sum())),
        with_unknown=float(10 ** (-with_unknown / tokens.sum())),
        without_unknown=float(10 ** -scores.log_probs[known].mean()),
        unknown_rate=float(scores.unknown.sum() / max(words, 1)),
        words=words,
        hits=np.bincount(scores.lengths[known], minlength=scorer.order + 1)[1:].tolist(),
        sentence_log_probs=comparable.tolist(),
        sentence_tokens=tokens.tolist(),
        summed_sentences=len(text.worded),
    )


def comparable_probs(scores: TokenScores) -> Doubles:
    return MODEL_SHARE * 10**scores.log_probs * ~scores.unknown + FLOOR


def perplexity_ratio(first: Perplexity, second: Perplexity) -> Ratio:
    """The first perplexity over the second, with a paired 95% interval over sentences."""
    tokens = np.array(first.sentence_tokens)
    is_alike = (first.summed_sentences or 0) == (second.summed_sentences or 0)
    if not (is_alike and np.array_equal(tokens, second.sentence_tokens)):
        raise InputError("the two perplexities are of different texts; score one text with both")
    gaps = np.subtract(second.sentence_log_probs, first.sentence_log_probs)
    ratio = float(10 ** (gaps.sum() / tokens.sum()))
    if not (found := spread(gaps, tokens)):
        return Ratio(ratio, None, None)
    factor = float(10 ** (found.t * (found.variance + _UNSEEN_GAP**2) ** 0.5 / tokens.sum()))
    return Ratio(ratio, ratio / factor, ratio * factor)


def encode_text(text: Iterable[str] | TextShard | ScoredText) -> ScoredText:
    """Sentences to score, of which there must be some."""
    if isinstance(text, TextShard):
        text = ScoredText(text)
    elif not isinstance(text, ScoredText):
        plain, worded, places = [], [], []
        for sentence in text:
            if not ALTERNATION.search(sentence):
                plain += [sentence] * bool(sentence.strip(" \t\r\n"))
            elif wordings := find_wordings(sentence):
                worded.append(wordings)
                places.append(len(plain))
        text = ScoredText(encode_sentences(plain), worded, places)
    if not (text.plain.word_count or text.worded):
        raise InputError("the text to score has no words; give at least one sentence")
    return text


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


def _score_with_kenlm(model: Any, text: TextShard) -> TokenScores:
    return TokenScores.of(score for line, _ in text.variants() for score in model.full_scores(line))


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

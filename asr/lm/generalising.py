"""Sharing evidence among words, step by step: cluster, model the classes, blend, grow, prune."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asr.lm.blending import Part, word_part
from asr.lm.budget import DEFAULT_MEMORY, Budget
from asr.lm.classes import NumberedText, ShardReader, class_part, number_names
from asr.lm.clustering import cluster, find_neighbours
from asr.lm.estimation import per_order
from asr.lm.growing import grow
from asr.lm.pruning import prune_by_rates
from asr.lm.table import SPECIAL_WORDS, UNKNOWN, Doubles, Ints, NgramModel
from asr.parallel import Executor
from asr.runtime.progress import track


class _Clustering(NamedTuple):
    classes: int
    least_count: float  # A rarer word moves with the others that end as it does,
    ending: int  # in this many letters.
    repeats: float  # As in `adjust_counts`. Few classes have few distinct neighbours to count.


# Each errs in its own way, so their blend is better than the best of them.
_OF_WHOLE_TEXT = (
    _Clustering(150, 6, 2, 1.0),
    _Clustering(1000, 3, 2, 0.3),
    _Clustering(400, 4, 3, 0.6),
)
_OF_SECTION = _Clustering(300, 4, 3, 1.0)
_AMPLE_TOKENS, _CLASS_GROWTH = 1e6, 0.7  # Less text gets fewer classes, by this power.
_MAX_CLUSTERED_WORDS = 25_000
_CLASS_ORDER = 3  # Longer n-grams of classes add nothing.

_CLASS_WEIGHT = 0.3  # In the blend, where the model of words has 1.
_UNIGRAM_SHARE, _UNIGRAM_SHARE_BESIDE_CLASSES = 0.4, 0.2  # Classes cover most unseen pairs.
_SECTION_SHARE = 0.75  # Of a word's frequency in a section's classes. The whole text has the rest.
# Powers of the frequencies. Other text has more rare contexts than the corpus does, and most of
# what a rare word is likely to follow gets listed.
_AS_CONTEXT, _AS_BACKOFF = 0.95, 1.1

# Rate times surprise, times the room. These offer half as many n-grams again as pruning keeps.
_BIGRAM_FLOOR, _LONGER_FLOOR = 0.013, 0.0045
_ROOM_PER_NGRAM, _MAX_ROOM = 4, 6_500_000  # More unseen n-grams are not worth their time.


def generalise(
    model: NgramModel,
    read_shards: ShardReader,
    *,
    classes: bool = True,
    sections: Sequence[ShardReader] = (),
    stem: Callable[[str], str] | None = None,
    min_counts: Sequence[float] = (),
    max_ngrams: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> NgramModel:
    """`model`, which `estimate` made of the shards, blended with models of groups of its words.

    The result has the same words and order, and also lists the likeliest unseen n-grams.

    classes: group the words that have like neighbours.
    sections: parts of the text, such as its registers, that each get classes of their own too.
    stem: group the words for which this gives the same answer.
    min_counts: per order, the count that the blend must expect of an n-gram to add it.
    max_ngrams: keep this many at most.
    """
    budget = Budget(memory, executor)
    text = NumberedText.of(read_shards, model, budget)
    frequencies, order = text.frequencies(), min(model.order, _CLASS_ORDER)
    parts = [word_part(model, _UNIGRAM_SHARE_BESIDE_CLASSES if classes else _UNIGRAM_SHARE)]
    if stem:
        special = len(SPECIAL_WORDS)
        stems = number_names([*range(special), *map(stem, model.words[special:])])
        parts.append(class_part(text, stems, frequencies, order, _CLASS_WEIGHT, 0, budget))
    if classes:
        texts = [NumberedText.of(section, model, budget) for section in sections]
        parts += _clustered_parts(text, texts, order, budget)

    unigrams, rates = (_to_power(frequencies, power) for power in (_AS_BACKOFF, _AS_CONTEXT))
    floors = _floors(model, text.counts.sum(), min_counts, max_ngrams)
    grown = grow(model.words, parts, unigrams, rates, floors, budget)
    parts.clear()
    every_word = np.ones(len(model.words), bool)
    return prune_by_rates(grown.model, grown.rates, every_word, max_ngrams, budget)


def _clustered_parts(
    whole: NumberedText, sections: list[NumberedText], order: int, budget: Budget
) -> Iterator[Part]:
    jobs = [(whole, clustering) for clustering in _OF_WHOLE_TEXT]
    jobs += [(section, _OF_SECTION) for section in sections if section.counts.any()]
    scale = min(whole.counts.sum() / _AMPLE_TOKENS, 1) ** _CLASS_GROWTH
    for seed, (text, clustering) in enumerate(track(jobs, "clustering words")):
        count = math.ceil(clustering.classes * scale)
        bigrams, units = text.count(_tie_rare_words(text, clustering), 2, budget)
        groups = cluster(find_neighbours(bigrams, budget), count, seed)[units]
        groups[units == UNKNOWN] = groups.max() + 1  # The text lacks even their endings.
        del bigrams
        mixed = _SECTION_SHARE * text.frequencies() + (1 - _SECTION_SHARE) * whole.frequencies()
        yield class_part(text, groups, mixed, order, _CLASS_WEIGHT, clustering.repeats, budget)


def _tie_rare_words(text: NumberedText, clustering: _Clustering) -> Ints:
    is_common = text.counts >= clustering.least_count
    is_common[np.argsort(-text.counts, kind="stable")[_MAX_CLUSTERED_WORDS:]] = False
    is_common[: len(SPECIAL_WORDS)] = True
    words = enumerate(zip(text.model.words, is_common.tolist(), strict=True))
    return number_names(
        at if common else word[-clustering.ending :] for at, (word, common) in words
    )


def _to_power(frequencies: Doubles, power: float) -> Doubles:
    raised = frequencies**power
    return np.asarray(raised / raised.sum())


def _floors(
    model: NgramModel, tokens: float, min_counts: Sequence[float], max_ngrams: int | None
) -> list[float]:
    room = min(max_ngrams or _MAX_ROOM, _ROOM_PER_NGRAM * model.size, _MAX_ROOM)
    counts = per_order("min_counts", min_counts or 0, model.order, lowest=0)[1:]
    floors = [_BIGRAM_FLOOR] + [_LONGER_FLOOR] * (model.order - 2)
    return [max(floor / room, count / tokens) for floor, count in zip(floors, counts, strict=True)]

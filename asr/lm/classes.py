"""N-gram models over classes of words (Brown et al. 1992), as parts of a blend."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from asr.lm.blending import Part, make_part
from asr.lm.budget import Budget
from asr.lm.counting import Counted, count_ngrams
from asr.lm.discounting import adjust_counts
from asr.lm.interpolation import interpolate
from asr.lm.shards import TextShard
from asr.lm.table import BEGIN, END, SPECIAL_WORDS, UNKNOWN, Doubles, Ints, NgramModel, take_logs

ShardReader = Callable[[], Iterable[TextShard]]

_FIRST_WORD = len(SPECIAL_WORDS)
_DISCOUNT = 0.9


@dataclass(frozen=True)
class NumberedText:
    """A text with a model's word numbers, so that it can be counted under any classes."""

    read_shards: ShardReader
    model: NgramModel
    numbers: Sequence[Ints]  # Per shard: of its words.
    counts: Doubles  # Per word of the model: its expected count.

    @classmethod
    def of(cls, read_shards: ShardReader, model: NgramModel, budget: Budget) -> "NumberedText":
        numbers, counts = [], np.zeros(len(model.words))
        for shard in read_shards():
            own = np.array([model.word_ids.get(word, UNKNOWN) for word in shard.words], np.int32)
            lengths = np.diff(shard.variant_starts)
            weights = np.repeat(shard.weights, lengths)
            np.add.at(counts, own, np.bincount(shard.tokens, weights, len(own)))
            counts[END] += shard.weights[lengths > 0].sum()
            numbers.append(budget.keep(own))
        return cls(read_shards, model, numbers, counts)

    def frequencies(self) -> Doubles:
        """Discounted counts, as shares. What they lose is handed out by the model's unigrams."""
        unigrams = 10 ** self.model.table.log_prob[self.model.nodes(1)].astype(float)
        losses = _DISCOUNT * self.counts.clip(max=1)
        shares = (self.counts - losses + losses.sum() * unigrams) / self.counts.sum()
        shares[[UNKNOWN, BEGIN]] = unigrams[UNKNOWN], 0
        return np.asarray(shares / shares.sum())

    def count(self, classes: Ints, order: int, budget: Budget) -> tuple[Counted, Ints]:
        """The n-grams of classes, and each word's number among them: 0 if its class is unseen."""

        def relabelled(shard: TextShard, numbers: Ints) -> TextShard:
            used, places = np.unique(classes[numbers], return_inverse=True)
            tokens = places.astype(np.int32).take(shard.tokens)
            return replace(shard, words=list(map(str, used.tolist())), tokens=tokens)

        counted = count_ngrams(map(relabelled, self.read_shards(), self.numbers), order, budget)
        seen = counted.model.words[_FIRST_WORD:]
        numbers = np.zeros(classes.max() + 1, np.int32)
        numbers[list(map(int, seen))] = np.arange(_FIRST_WORD, _FIRST_WORD + len(seen))
        numbers = numbers[classes]
        numbers[[BEGIN, END]] = BEGIN, END
        return counted, numbers


def number_names(names: Iterable[object]) -> Ints:
    """Equal names get equal numbers."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)


def class_part(
    text: NumberedText,
    classes: Ints,
    frequencies: Doubles,
    order: int,
    weight: float,
    repeats: float,
    budget: Budget,
) -> Part:
    """A class's words share its probability by their `frequencies`."""
    counted, numbers = text.count(classes, order, budget)
    model = counted.model
    adjusted = adjust_counts(counted, [1] * order, budget, repeats=repeats, quiet=True)
    del counted
    keep = budget.zeros(model.size + 1, np.bool_)
    keep[:] = True
    interpolate(model, adjusted, keep, len(model.words), {}, budget)
    for values in (model.table.log_prob, model.table.backoff):
        budget.run(take_logs, slice(1, len(values)), values)
    masses = frequencies * (numbers != UNKNOWN)
    masses[UNKNOWN] = 0
    shares = masses / np.bincount(numbers, masses)[numbers].clip(np.finfo(float).tiny)
    return make_part(model, numbers, shares, weight, unigram_share=0)

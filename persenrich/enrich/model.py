"""From variants to a language model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from asr.lm import NgramModel, TextShard, count_distinct, encode_alternatives, estimate
from asr.lm.budget import DEFAULT_MEMORY
from asr.parallel import Executor
from persenrich.enrich.recipes import Recipe, SpeechRecipe, Variant
from persenrich.enrich.word_forms import spoken_word_forms

# A model this small costs nothing, and a tiny corpus needs all the variants that it can get.
_NEVER_PRUNED = 50_000
_WORD_FORMS_PER_NGRAM = 0.12
_MAX_WORD_FORMS = 300_000


def encode_variants(sentences: Iterable[list[Variant]]) -> TextShard:
    """A shard of what `enrich` gives. Each sentence's original stays its first variant."""
    return encode_alternatives(
        [(line, variant.weight) for variant in variants for line in variant.text.split("\n")]
        for variants in sentences
    )


def estimate_recipe(
    read_shards: Callable[[], Iterable[TextShard]],
    order: int,
    recipe: Recipe | None,
    *,
    memory: int | str = DEFAULT_MEMORY,
    executor: Executor | None = None,
    min_counts: Sequence[float] = (),
    max_ngrams: int | None = None,
    max_words: int | None = None,
    discount_scale: float | Sequence[float] = 1.0,
) -> NgramModel:
    """The recipe's model of shards from `encode_variants`, which are read up to three times.

    The keywords are those of `asr.lm.estimate`.
    """
    forms = None
    if isinstance(recipe, SpeechRecipe):
        if recipe.size_limit:
            originals = map(_originals, read_shards())
            plain = count_distinct(originals, order, memory=memory, executor=executor)
            limit = max(int(recipe.size_limit * plain), _NEVER_PRUNED)
            max_ngrams = min(limit, max_ngrams or limit)
        if recipe.word_forms and recipe.colloquial and recipe.word_form_share:
            room = int(max_ngrams * _WORD_FORMS_PER_NGRAM) if max_ngrams else _MAX_WORD_FORMS
            counts = _spoken_counts(read_shards())
            forms = spoken_word_forms(
                counts, recipe.word_form_share, min(room, _MAX_WORD_FORMS), recipe.tables
            )
    return estimate(
        read_shards(),
        order,
        memory=memory,
        executor=executor,
        min_counts=min_counts,
        max_ngrams=max_ngrams,
        max_words=max_words,
        discount_scale=discount_scale,
        extra_words=forms,
    )


def _originals(shard: TextShard) -> TextShard:
    firsts = shard.sentence_starts[:-1]
    lengths = np.diff(shard.variant_starts)
    is_first = np.zeros(len(lengths), bool)
    is_first[firsts] = True
    used, tokens = np.unique(shard.tokens[np.repeat(is_first, lengths)], return_inverse=True)
    return TextShard(
        words=[shard.words[at] for at in used],
        tokens=tokens.astype(np.int32),
        variant_starts=np.append(0, np.cumsum(lengths[firsts])),
        weights=np.ones(len(firsts)),
        sentence_starts=np.arange(len(firsts) + 1),
    )


def _spoken_counts(shards: Iterable[TextShard]) -> dict[str, float]:
    """Each word's expected count in the variants, leaving out the originals."""
    counts: dict[str, float] = defaultdict(float)
    for shard in shards:
        weights = shard.weights.copy()
        weights[shard.sentence_starts[:-1]] = 0
        totals = np.bincount(shard.tokens, np.repeat(weights, np.diff(shard.variant_starts)))
        for at in np.flatnonzero(totals).tolist():
            counts[shard.words[at]] += float(totals[at])
    return counts

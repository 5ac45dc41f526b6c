"""From variants to a language model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from asr.lm import NgramModel, TextShard, count_distinct, encode_alternatives, estimate
from persenrich.enrich.recipes import Recipe, SpeechRecipe, Variant
from persenrich.enrich.word_forms import spoken_word_forms
from persenrich.text import ZWNJ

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
    recipe: Recipe,
    *,
    split_half_spaces: bool = False,
    **options: Any,
) -> NgramModel:
    """The recipe's model of shards from `encode_variants`, which are read up to three times.

    `split_half_spaces` spells it for an alphabet that writes a space for the half-space.
    `options` go to `asr.lm.estimate`.
    """

    def spelled() -> Iterator[TextShard]:
        return (shard.split_words(ZWNJ) if split_half_spaces else shard for shard in read_shards())

    if isinstance(recipe, SpeechRecipe):
        limits = [options.get("max_ngrams")]
        if recipe.size_limit:
            plain = count_distinct(map(_originals, spelled()), order)
            limits.append(max(int(recipe.size_limit * plain), _NEVER_PRUNED))
        limit = options["max_ngrams"] = min(filter(None, limits), default=None)
        if recipe.word_forms and recipe.colloquial and recipe.word_form_share:
            room = (
                min(int(limit * _WORD_FORMS_PER_NGRAM), _MAX_WORD_FORMS)
                if limit
                else _MAX_WORD_FORMS
            )
            forms = spoken_word_forms(_spoken_counts(read_shards()), recipe.word_form_share, room)
            options["extra_words"] = _split_forms(forms) if split_half_spaces else forms
    return estimate(spelled(), order, **options)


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


def _split_forms(forms: dict[str, float]) -> dict[str, float]:
    parts: dict[str, float] = defaultdict(float)
    for form, probability in forms.items():
        for part in form.split(ZWNJ):
            parts[part] += probability / (form.count(ZWNJ) + 1)
    return parts

"""From variants to a language model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np

from asr.lm import NgramModel, TextShard, count_distinct, encode_alternatives, estimate, generalise
from asr.lm.budget import DEFAULT_MEMORY
from asr.lm.table import Flags
from asr.parallel import Executor
from persenrich.enrich.dialogue import favour_short, stock_turns
from persenrich.enrich.recipes import Recipe, SpeechRecipe, Variant
from persenrich.enrich.stems import stem_of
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
    """The recipe's model of shards from `encode_variants`, which are read several times.

    The keywords are those of `asr.lm.estimate`.
    """
    forms, classes, stem = None, False, None
    turns: list[TextShard] = []
    if isinstance(recipe, SpeechRecipe):
        if recipe.discourse and recipe.colloquial and recipe.spoken_share:
            sentences = sum(shard.sentences for shard in read_shards())
            turns = stock_turns(sentences, recipe.tables)
        classes, stem = recipe.classes, stem_of if recipe.stems else None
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

    def read_all() -> Iterable[TextShard]:
        return chain(read_shards(), turns)

    def read_dialogue() -> Iterable[TextShard]:
        return chain(map(favour_short, map(_spoken, read_shards())), turns)

    is_final = not (classes or stem)
    model = estimate(
        read_all(),
        order,
        memory=memory,
        executor=executor,
        min_counts=min_counts,
        max_ngrams=max_ngrams if is_final else None,
        max_words=max_words,
        discount_scale=discount_scale,
        extra_words=forms,
    )
    if is_final:
        return model
    return generalise(
        model,
        read_all,
        classes=classes,
        sections=[lambda: map(_originals, read_shards()), read_dialogue],
        stem=stem,
        min_counts=min_counts,
        max_ngrams=max_ngrams,
        memory=memory,
        executor=executor,
    )


def _originals(shard: TextShard) -> TextShard:
    originals = _only(shard, _is_original(shard))
    return replace(originals, weights=np.ones(len(originals.weights)))


def _spoken(shard: TextShard) -> TextShard:
    return _only(shard, ~_is_original(shard))


def _is_original(shard: TextShard) -> Flags:
    is_first = np.zeros(len(shard.weights), bool)
    is_first[shard.sentence_starts[:-1]] = True
    return is_first


def _only(shard: TextShard, is_kept: Flags) -> TextShard:
    """The shard with only these variants, and only their words."""
    lengths = np.diff(shard.variant_starts)
    tokens = shard.tokens[np.repeat(is_kept, lengths)]
    is_used = np.bincount(tokens, minlength=len(shard.words)) > 0
    return TextShard(
        words=list(compress(shard.words, is_used.tolist())),
        tokens=(np.cumsum(is_used, dtype=np.int32) - 1).take(tokens),
        variant_starts=np.append(0, np.cumsum(lengths[is_kept])),
        weights=shard.weights[is_kept],
        sentence_starts=np.unique(np.append(0, np.cumsum(is_kept))[shard.sentence_starts]),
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

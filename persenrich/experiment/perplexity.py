"""The stages that measure a model on text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from asr import lm
from asr.errors import InputError
from persenrich.experiment.model_files import ModelFile, persian_spellings
from persenrich.experiment.sentences import Sentences
from persenrich.experiment.stages import stores_value
from persenrich.experiment.workspace import Workspace


@stores_value("scores")
def measure_perplexities(
    space: Workspace, model: ModelFile, texts: Sequence[list[str]]
) -> list[dict[str, Any]]:
    """The fields of each text's `Perplexity`."""
    theirs: dict[str, str] = {}
    with suppress(InputError):  # A binary may list no words, and other faults are found below.
        theirs = {ours: word for word, ours in persian_spellings(lm.read_words(model.path)).items()}
    shards = [
        replace(shard, words=[theirs.get(word, word) for word in shard.words])
        for shard in map(lm.encode_sentences, texts)
    ]
    scorer: lm.NgramModel | Path = model.path
    if shards and not lm.is_kenlm_binary(model.path):
        words = {word for shard in shards for word in shard.words}
        scorer = lm.read_model(model.path, memory=space.memory, only_words=words)
    return [vars(lm.measure_perplexity(scorer, shard)) for shard in shards]


@stores_value("scores")
def measure_overlap(
    space: Workspace, corpora: list[Sentences], dev: list[str], texts: Sequence[list[str]]
) -> list[float]:
    """The percentage of each text's sentences that are in `corpora` or `dev`, word for word."""
    unseen = {sentence for text in texts for sentence in text}.difference(dev)
    for corpus in corpora:
        unseen.difference_update(corpus.lines())
    return [100 * sum(sentence not in unseen for sentence in text) / len(text) for text in texts]

"""The enriched corpus as a file for other tools: weighted JSONL, or plain text sampled from it."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain
from random import Random

from asr.errors import InputError
from asr.io.files import PathLike, about_to_write
from asr.io.outputs import write_text
from asr.runtime.progress import track
from persenrich.enrich import Recipe, Variant
from persenrich.experiment.corpus import Place, Text, sentences_of
from persenrich.experiment.sentences import Enrichment
from persenrich.experiment.shards import StoredShard
from persenrich.experiment.trees import ShardParser
from persenrich.experiment.workspace import Workspace
from persenrich.syntax import ParserSettings

MAX_SAMPLES = 1000

_LARGE_CORPUS_WORDS = 10_000_000

_Task = tuple[StoredShard, list[Place]]


def write_enriched(
    corpus: Text,
    recipe: Recipe | None,
    out: PathLike,
    *,
    samples: int | None = None,
    parser: ParserSettings | None = None,
    seed: int = 0,
    workspace: Workspace | None = None,
) -> None:
    """Write JSONL, or with `samples`, text that has each variant `samples` times its weight.

    With no recipe, the sentences are written as they are.
    """
    if samples is not None and not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"samples={samples} is out of range; choose from 1 to {MAX_SAMPLES}")
    workspace = workspace or Workspace()
    trees = ShardParser.of(parser or ParserSettings())
    shards = corpus.tree_shards() if recipe and trees.reads_trees else corpus.shards(bool(recipe))
    tasks = ((StoredShard.store(workspace, shard), shard.places) for shard in shards)
    executor = trees.suited(workspace.executor)
    with about_to_write(out), write_text(out) as stream:
        opening, words = _opening(tasks)
        enrichment = Enrichment(recipe.for_corpus(words), trees, seed) if recipe else None
        render = partial(_render, workspace, enrichment, corpus.normalized, samples, seed)
        pieces = executor.map(render, chain(opening, tasks))
        if not sum(map(stream.write, track(pieces, "enriching shards"))):
            raise corpus.no_words()


def _opening(tasks: Iterator[_Task]) -> tuple[list[_Task], int]:
    """The first shards and their words: enough for a recipe to tell a large corpus."""
    opening: list[_Task] = []
    words = 0
    while words < _LARGE_CORPUS_WORDS and (task := next(tasks, None)):
        opening.append(task)
        words += task[0].words
    return opening, words


def _render(
    space: Workspace,
    enrichment: Enrichment | None,
    normalized: bool,
    samples: int | None,
    seed: int,
    task: _Task,
) -> str:
    shard, places = task
    if enrichment:
        sentences = enrichment.variants(enrichment.parse(space, shard))
    else:
        sentences = (
            (at, [Variant(sentence, 1.0, (), at)])
            for at, paragraph in enumerate(shard.read().split("\n"))
            for sentence in sentences_of(paragraph, normalized)
        )
    lines: list[str] = []
    sentences_so_far: Counter[Place] = Counter()
    for at, variants in sentences:
        place = places[at]
        sentences_so_far[place] += 1
        if samples is None:
            lines += _json_rows(variants, place, sentences_so_far[place])
        else:
            random = Random(f"{seed} {place.number} {variants[0].text}")
            lines += _sampled(variants, samples, random.random())
    return "".join(f"{line}\n" for line in lines)


def _json_rows(variants: list[Variant], place: Place, sentence: int) -> Iterator[str]:
    source = {"file": place.file, "line": place.number, "sentence": sentence}
    for text, weight, rules, _ in variants:
        row = {"text": text, "weight": weight, **source, "rules": rules}
        yield json.dumps(row, ensure_ascii=False)


def _sampled(variants: list[Variant], samples: int, offset: float) -> Iterator[str]:
    """Systematic sampling: each count is within one of its expectation, and the total is too."""
    for variant in variants:
        reached = offset + variant.weight * samples
        yield from [variant.text] * (math.floor(reached) - math.floor(offset))
        offset = reached

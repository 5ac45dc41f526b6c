from dataclasses import dataclass, replace

from asr.errors import InputError
from asr.io.files import format_suffix
from asr.io.outputs import write_text
from persenrich.cli.configure import Job
from persenrich.cli.keys import CacheKeys, Option, Paths, ReadingKeys
from persenrich.enrich import PaperRecipe, Recipe, SpeechRecipe, explain
from persenrich.experiment.enriched_corpus import write_enriched
from persenrich.experiment.models import Baseline
from persenrich.experiment.workspace import Workspace
from persenrich.syntax import parse_paragraphs


@dataclass
class Config(ReadingKeys, CacheKeys):
    corpus: Paths
    sentence: str | None
    out: str
    corpus_format: str | None
    samples: int
    normalized: bool
    seed: int
    lm: Option
    parser: Option
    parallel: Option


def run(job: Job[Config]) -> None:
    config = job.config
    if bool(config.corpus) == bool(config.sentence):
        raise InputError("give either corpus=FILE, or sentence=TEXT to see how one is enriched")
    recipe = config.lm if isinstance(config.lm, PaperRecipe | SpeechRecipe) else None
    if recipe is None and (config.sentence or not isinstance(config.lm, Baseline)):
        raise InputError(f"lm={job.choices['lm']} enriches nothing; choose enriched or paper")
    if recipe and config.sentence:
        _explain(config, config.sentence, recipe)
        return
    corpus = config.read(config.corpus, config.normalized)
    kind = "text" if format_suffix(config.out) == ".txt" else "jsonl"
    if config.format in (None, "jsonl", "text"):  # Any other can only be the corpus's.
        kind = config.format or kind
        corpus = replace(corpus, format=config.corpus_format, keys={"format": "corpus_format"})
    write_enriched(
        corpus,
        recipe,
        config.out,
        samples=config.samples if kind == "text" else None,
        parser=config.parser,
        seed=config.seed,
        workspace=Workspace(config.open_cache(), config.parallel),
    )


def _explain(config: Config, sentence: str, recipe: Recipe) -> None:
    (trees,) = parse_paragraphs([sentence], config.parser)
    if not trees:
        raise InputError(f"sentence={sentence} has no words; give a Persian sentence")
    with write_text(config.out) as out:
        print(*(explain(tree, recipe, config.seed) for tree in trees), sep="\n\n", file=out)

"""Comparable perplexity of enriched models over their baselines, under each condition.

python scripts/benchmarks/measure_enrichment.py DATA conditions ablation news
"""

import argparse
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path

from asr.lm import perplexity_ratio
from persenrich.enrich import PaperRecipe, SpeechRecipe
from persenrich.experiment.corpus import Text
from persenrich.experiment.models import Baseline, LanguageModel, LmSettings

Row = tuple[str, LanguageModel, LanguageModel]  # a name, a model and its baseline

SWITCHES = [field.name for field in fields(SpeechRecipe) if field.type is bool]


def against_baseline(name: str, corpus: Path | Text, settings: LmSettings) -> Row:
    model = LanguageModel.of(corpus, settings)
    return name, model, model.baseline()


def conditions(data: Path) -> Iterator[Row]:
    corpus = data / "text" / "formal.txt"
    for order in (3, 2, 4, 5):
        yield against_baseline(f"order {order}", corpus, LmSettings(order=order))
    yield against_baseline("`lm=paper`", corpus, LmSettings(PaperRecipe()))
    baseline = LanguageModel.of(corpus, LmSettings(Baseline()))
    pruned = LmSettings(max_ngrams=sum(baseline.summary["ngrams"]))
    yield "pruned to the baseline's size", LanguageModel.of(corpus, pruned), baseline
    tuned = LmSettings(dev=Text(data / "text" / "formal_dev.txt"))
    yield against_baseline("`dev=formal_dev.txt`", corpus, tuned)
    informal = data / "treebanks" / "iPerUDT_train.conllu"
    yield against_baseline("blog text added to both", Text((corpus, informal)), LmSettings())
    mixed = LmSettings(mix=(Text(informal),), dev=Text(data / "text" / "blogs_dev.txt"))
    yield against_baseline("blog model mixed into both", corpus, mixed)


def ablation(data: Path) -> Iterator[Row]:
    corpus, whole = data / "text" / "formal.txt", SpeechRecipe()
    nothing = replace(whole, **dict.fromkeys(SWITCHES, False))
    recipes = {"all steps": whole}
    for switch in ("reorder", "colloquial"):
        recipes[f"`{switch}` alone"] = replace(nothing, **{switch: True})
    for switch in SWITCHES:
        recipes[f"without `{switch}`"] = replace(whole, **{switch: False})
    for name, recipe in recipes.items():
        yield against_baseline(name, corpus, LmSettings(recipe))


def news(data: Path) -> Iterator[Row]:
    yield against_baseline("news, order 4", data / "text" / "news.txt.gz", LmSettings(order=4))


def main() -> None:
    studies = {study.__name__: study for study in (conditions, ablation, news)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds text/ and treebanks/")
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    names = [f"{name}_{arguments.split}" for name in ("subtitles", "blogs", "formal")]
    texts = [Text(arguments.data / "text" / f"{name}.txt").sentences() for name in names]
    for study in arguments.studies:
        print(f"\n| {study} | {' | '.join(names)} | size |\n" + "| --- " * 5 + "|")
        for name, model, baseline in studies[study](arguments.data):
            ratios = [perplexity_ratio(model.perplexity(t), baseline.perplexity(t)) for t in texts]
            cells = [f"{ratio:.3f} ± {(high - low) / 2:.3f}" for ratio, low, high in ratios]
            size = sum(model.summary["ngrams"]) / sum(baseline.summary["ngrams"])
            print(f"| {name} | {' | '.join(cells)} | {size:.2f} |", flush=True)


if __name__ == "__main__":
    main()

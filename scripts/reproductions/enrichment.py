"""Tables 2 and 4 and Figure 4 of Motavallian and Komeily (2023), on public data.

python scripts/reproductions/enrichment.py DATA --figure docs/images/paper-figure-4.svg
"""

import argparse
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from persenrich.enrich import PaperRecipe, enrich
from persenrich.experiment.models import LanguageModel, LmSettings
from persenrich.syntax import ParserSettings, Tree, load_parser
from persenrich.text import read_corpus, tokenize

ORDERS = (2, 3, 4)
RECIPES = {"BL": PaperRecipe(permute=False), "EN": PaperRecipe()}
DOMAINS = {"formal": ["formal_test"], "informal": ["blogs_test", "subtitles_test"]}
PAPER_INCREASE = {
    "words": 289.14,
    "sentences": 188.73,
    "1-grams": 0.0,
    "2-grams": 17.15,
    "3-grams": 36.86,
    "4-grams": 52.05,
}
PAPER_DIFF = {"formal": (35.11, 27.93, 21.35), "informal": (23.01, 9.88, 5.70)}


def parse(path: Path) -> list[Tree]:
    sentences = [sentence for line in read_corpus(path) for sentence in tokenize(line)]
    return load_parser(ParserSettings()).parse(sentences)


def training_text(trees: list[Tree], recipe: PaperRecipe) -> list[str]:
    return [variant.text for variants in enrich(trees, recipe) for variant in variants]


def table_2(corpus: Path) -> None:
    trees = parse(corpus)
    columns = []
    for recipe in RECIPES.values():
        text = training_text(trees, recipe)
        counts = LanguageModel.of(corpus, LmSettings(recipe, 4)).summary["ngrams"]
        columns.append([sum(len(line.split()) for line in text), len(text), *counts])
    print("| | BL | EN | increase % | paper |\n" + "| --- " * 5 + "|")
    for (name, paper), before, after in zip(PAPER_INCREASE.items(), *columns, strict=True):
        print(
            f"| {name} | {before:,} | {after:,} | {100 * (after / before - 1):.1f} | {paper:.1f} |"
        )


def table_4(corpus: Path) -> dict[str, list[float]]:
    """Print KenLM's perplexities, and return each domain's mean Diff% at each order."""
    print("\n| test set |" + "".join(f" BL{n} | EN{n} | Diff% |" for n in ORDERS))
    print("| --- " * 10 + "|")
    averages = {}
    for domain, names in DOMAINS.items():
        diffs = []
        for name in names:
            path = corpus.with_name(f"{name}.txt")
            clauses = training_text(parse(path), RECIPES["BL"])  # Split as the training text is.
            pairs = [
                [
                    LanguageModel.of(corpus, LmSettings(recipe, n)).perplexity(clauses).with_unknown
                    for recipe in RECIPES.values()
                ]
                for n in ORDERS
            ]
            diffs.append([100 * (after - before) / after for before, after in pairs])
            cells = (
                f"{a:.0f} | {b:.0f} | {d:+.1f}" for (a, b), d in zip(pairs, diffs[-1], strict=True)
            )
            print(f"| {name} | {' | '.join(cells)} |")
        averages[domain] = [mean(column) for column in zip(*diffs, strict=True)]
        print(f"| paper, {domain} |" + "".join(f" | | {d:+.1f} |" for d in PAPER_DIFF[domain]))
    return averages


def figure_4(averages: dict[str, list[float]], path: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for domain, colour in zip(DOMAINS, ("#1f5fa8", "#c8541a"), strict=True):
        axes.plot(ORDERS, averages[domain], "o-", color=colour, label=f"{domain}, here")
        axes.plot(ORDERS, PAPER_DIFF[domain], "s--", color=colour, label=f"{domain}, paper")
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(xticks=ORDERS, xlabel="n-gram order", ylabel="Diff% (above 0: enrichment is worse)")
    axes.legend(frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds text/")
    parser.add_argument("--figure", type=Path, default=Path("out/paper-figure-4.svg"))
    arguments = parser.parse_args()
    corpus = arguments.data / "text" / "formal.txt"
    table_2(corpus)
    figure_4(table_4(corpus), arguments.figure)


if __name__ == "__main__":
    main()

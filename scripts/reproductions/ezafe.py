"""The experiments of Nourian et al. (2015) on Ezafe in parsing, beside the paper's figures.

    python scripts/reproductions/ezafe.py [--data DATA] [--figure docs/images/ezafe-curve.png]

Models learn from PerDT's dev trees, a twentieth of the paper's training set, and are scored on its
test trees. PerDT has no Ezafe labels, so two kinds stand in for the paper's hand-made ones: labels
derived from the gold trees, which leak the answer when the parser is given them, and labels
predicted from words by a tagger that has seen only Seraji's vowel-marked text.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pycrfsuite

from asr.io.files import read_lines
from persenrich.syntax import MarkedText, NetworkSettings, Tree, measure_accuracy
from persenrich.syntax.models.builtin import BuiltinParser
from persenrich.syntax.training.accuracy import chunk_overlap
from persenrich.syntax.training.learning import Example, fit, joint_tags
from persenrich.syntax.training.train import read_treebank

NETWORK = NetworkSettings(width=64, epochs=12, learning_rate=0.008, batch_words=300)
SHARES = (50, 60, 70, 80, 90, 100)

PAPER_EZAFE_SHARES = {"N": 34.22, "PREP": 12.04, "ADJ": 17.45, "PRENUM": 1.21, "IDEN": 5.03,
                      "POSNUM": 30.71, "other": 0.10}  # fmt: skip
# Tag accuracy, chunk F1, and TurboParser's UAS and LAS: like ours, it scores whole trees.
PAPER = {
    ("gold", "POS"): (100, 91.17, 92.25, 89.88),
    ("gold", "FPOS"): (100, 91.64, 92.30, 89.98),
    ("gold", "POSe"): (100, 93.92, 93.24, 90.85),
    ("automatic", "POS"): (98.71, 88.72, 90.59, 87.28),
    ("automatic", "POSe"): (97.33, 89.77, 91.02, 87.73),
}

Split = tuple[list[Tree], list[Tree]]  # training and test


def with_predicted_ezafe(data: Path, split: Split) -> Split:
    marked = MarkedText(read_lines(data / "ezafe" / "updt-with-diacritics.txt"))
    news = read_treebank(data / "treebanks" / "seraji-train-upos.tsv", marked)
    tagger = BuiltinParser(fit(list(map(Example, news)), replace(NETWORK, epochs=5)))
    train, test = (
        [
            replace(tree, ezafe=guess.ezafe)
            for tree, guess in zip(trees, tagger.tag([tree.forms for tree in trees]), strict=True)
        ]
        for trees in split
    )
    return train, test


def ezafe_by_pos(derived: Split, predicted: Split) -> None:
    def shares(split: Split) -> tuple[Counter[str], Counter[str]]:
        words, marked = Counter(), Counter()
        for tree in split[0] + split[1]:
            for fine, ezafe in zip(tree.xpos, tree.ezafe, strict=True):
                coarse = fine.partition("_")[0]
                tag = coarse if coarse in PAPER_EZAFE_SHARES else "other"
                words[tag] += 1
                marked[tag] += ezafe
        return words, marked

    (words, by_tree), (_, by_words) = shares(derived), shares(predicted)
    print("Table 1: words with Ezafe, %\n\n| tag | words | derived | predicted | paper |")
    print("| --- " * 5 + "|")
    for tag, paper in PAPER_EZAFE_SHARES.items():
        ours = (f"{100 * counts[tag] / words[tag]:.1f}" for counts in (by_tree, by_words))
        print(f"| {tag} | {words[tag]} | {' | '.join(ours)} | {paper:.1f} |")


def paper_crf_f1(train: list[Tree], test: list[Tree], tagged: list[Tree], ezafe: bool) -> float:
    """The paper's chunker: a plain CRF on the word and tag of five positions."""

    def features(tree: Tree) -> list[list[str]]:
        edge = ["<edge>"] * 2
        forms, tags = (edge + column + edge for column in (tree.forms, joint_tags(tree, ezafe)))
        return [
            [f"word{k}={forms[at + k]}" for k in range(5)]
            + [f"tag{k}={tags[at + k]}" for k in range(5)]
            for at in range(len(tree))
        ]

    trainer = pycrfsuite.Trainer(verbose=False, params={"c2": 0.3, "max_iterations": 60})
    for tree in train:
        trainer.append(features(tree), tree.chunks)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(path := str(Path(folder, "chunker")))
        (chunker := pycrfsuite.Tagger()).open(path)
        found = [chunker.tag(features(tree)) for tree in tagged]
    return chunk_overlap([tree.chunks for tree in test], found).f1


def train_and_parse(train: list[Tree], test: list[Tree], gold: bool, ezafe: bool) -> list[Tree]:
    settings = replace(NETWORK, gold_tags=gold, ezafe=ezafe)
    parser = BuiltinParser(fit(list(map(Example, train)), settings))
    return parser.parse_tagged(test) if gold else parser.parse([tree.forms for tree in test])


def chunking_and_parsing(derived: Split, predicted: Split) -> None:
    fine = tuple([replace(tree, upos=tree.xpos) for tree in trees] for trees in derived)
    rows = [
        ("gold", "POS", "", derived),
        ("gold", "FPOS", "", fine),
        ("gold", "POSe", ", derived (leaks)", derived),
        ("gold", "POSe", ", predicted from words", predicted),
        ("automatic", "POS", "", derived),
        ("automatic", "POSe", ", taught on derived labels", derived),
        ("automatic", "POSe", ", taught on predicted labels", predicted),
    ]
    print("\nTables 2 to 5: ours, with the paper's in brackets\n")
    print("| tags | tag accuracy | chunk F1, paper's CRF | chunk F1, our CRF | UAS | LAS |")
    print("| --- " * 6 + "|")
    for source, tagset, note, (train, test) in rows:
        ezafe = tagset == "POSe"
        found = train_and_parse(train, test, source == "gold", ezafe)
        right = [
            wanted == given
            for tree, guess in zip(test, found, strict=True)
            for wanted, given in zip(joint_tags(tree, ezafe), joint_tags(guess, ezafe), strict=True)
        ]
        scores = measure_accuracy(test, found)
        crf = paper_crf_f1(train, test, found, ezafe)
        ours = (100 * sum(right) / len(right), crf, scores["UAS"], scores["LAS"])
        cells = [f"{a:.1f} ({b:.1f})" for a, b in zip(ours, PAPER[source, tagset], strict=True)]
        cells.insert(2, f"{scores['chunk F1']:.1f}")
        print(f"| {source} {tagset}{note} | {' | '.join(cells)} |", flush=True)


def learning_curve(derived: Split, predicted: Split, figure: Path | None) -> None:
    """With gold parts of speech. In the paper, POSe on 70% of the data matches POS on all of it."""
    print("\nFigure 2: LAS by share of the training trees\n")
    print("| tags |", " | ".join(f"{share}%" for share in SHARES), "|\n" + "| --- " * 7 + "|")
    curves: dict[str, list[float]] = {}
    lines = {"POS": derived, "POSe, derived (leaks)": derived, "POSe, predicted": predicted}
    for name, (train, test) in lines.items():
        parts = ([t for at, t in enumerate(train) if at % 10 * 10 < share] for share in SHARES)
        curves[name] = [
            measure_accuracy(test, train_and_parse(part, test, True, name != "POS"))["LAS"]
            for part in parts
        ]
        print(f"| {name} |", " | ".join(f"{las:.1f}" for las in curves[name]), "|", flush=True)
    if figure:
        from matplotlib.figure import Figure

        axes = Figure(figsize=(5.5, 3.4), layout="constrained").subplots()
        for name, curve in curves.items():
            axes.plot(SHARES, curve, marker="o", label=name)
        axes.axhline(curves["POS"][-1], linestyle="--", color="grey", linewidth=1)
        axes.set(xlabel="training trees used, %", ylabel="LAS, gold parts of speech")
        axes.legend()
        axes.figure.savefig(figure, dpi=110)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("--data", type=Path, required=True, help="see docs/data.md")
    options.add_argument("--figure", type=Path, help="where to draw the learning curve")
    args = options.parse_args()
    train, test = (
        read_treebank(args.data / "treebanks" / f"fa_perdt-ud-{part}.conllu")
        for part in ("dev", "test")
    )
    derived = train, test
    predicted = with_predicted_ezafe(args.data, derived)
    ezafe_by_pos(derived, predicted)
    chunking_and_parsing(derived, predicted)
    learning_curve(derived, predicted, args.figure)


if __name__ == "__main__":
    main()

"""The shipped parser's accuracy and speed, beside UDPipe 1 and Stanza's architecture.

    python scripts/benchmarks/syntax.py accuracy speed --data DATA [--work FOLDER]
    python scripts/benchmarks/syntax.py peers    # once, to train them; needs ufal.udpipe and stanza

Peers that have been trained into the work folder join both tables.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

from asr.io.files import read_lines
from asr.io.tables import read_table
from persenrich.syntax import (
    MarkedText,
    ParserSettings,
    Tree,
    derive_ezafe,
    format_conllu,
    join_adpositions,
    load_parser,
    measure_accuracy,
    read_trees,
    reconcile,
    surface_view,
    tree_chunks,
)
from persenrich.syntax.training.accuracy import chunk_overlap, ezafe_overlap
from persenrich.syntax.treebank.ezafe import fill_unmarked
from persenrich.text import read_corpus, tokenize
from persenrich.text.letters import fold_letters

Parse = Callable[[list[list[str]]], list[Tree]]

TESTS = {"PerDT": "fa_perdt-ud-test", "iPerUDT": "iPerUDT_test", "Seraji": "fa_newseraji-ud-test"}
# Consonants as Kasre_test.csv spells them.
SOUNDS = str.maketrans(
    "بپتثجچحخدذرزژسشصضطظغفقکگلمنه", "bptsjchxdzrz;s$sztzqfqkglmnh", "اآویعئء\u200c"
)


def gold_trees(data: Path, name: str) -> list[Tree]:
    return list(read_trees(data / "treebanks" / f"{name}.conllu"))


def show(name: str, scores: dict[str, float]) -> None:
    print(f"{name:44}", "  ".join(f"{key} {value:.1f}" for key, value in scores.items()))


def words(trees: list[Tree]) -> list[list[str]]:
    return [tree.forms for tree in trees]


def accuracy(data: Path, work: Path, parse: Parse) -> None:
    for label, name in TESTS.items():
        gold = list(map(reconcile, gold_trees(data, name)))
        for view, trees in (("words", gold), ("tokens", list(map(surface_view, gold)))):
            for tree in trees:
                tree.chunks = tree_chunks(tree)
            found = parse(words(trees))
            scores = measure_accuracy(trees, found)
            wide = ([join_adpositions(tree.chunks) for tree in side] for side in (trees, found))
            show(f"{label}, {view}", scores | {"with wide PPs": chunk_overlap(*wide).f1})
        if (work / "udpipe.model").exists():
            found = udpipe_parser(work)(words(gold))
            show(f"{label}, words, UDPipe", measure_accuracy(gold, found))
    ezafe_accuracy(data, parse)


def ezafe_accuracy(data: Path, parse: Parse) -> None:
    text = MarkedText(read_lines(data / "ezafe" / "updt-with-diacritics.txt"))
    trees = [tree for tree in gold_trees(data, TESTS["Seraji"]) if text.labels(tree.forms)]
    marked = [text.labels(tree.forms) or [] for tree in trees]
    derived = [derive_ezafe(reconcile(tree)) for tree in trees]
    found = [tree.ezafe for tree in parse(words(trees))]
    filled = list(map(fill_unmarked, words(trees), marked, derived))

    def certain(labels: list[list[bool]]) -> list[list[bool]]:
        """Without the words that end in ه, ی or و, after which the marks are often missing."""
        return [
            [mark and not fold_letters(form).endswith(tuple("هیو")) for form, mark in pairs]
            for pairs in map(zip, words(trees), labels)
        ]

    print(f"Ezafe on the {len(trees)} Seraji test sentences that the vowel-marked text has")
    for name, labels in (("tagger", found), ("derived from gold trees", derived)):
        show(f"{name}, marks", ezafe_overlap(marked, labels)._asdict())
        show(f"{name}, other endings", ezafe_overlap(certain(marked), certain(labels))._asdict())
    show("tagger, marks filled in from gold trees", ezafe_overlap(filled, found)._asdict())
    hard = kasre_sentences(data / "ezafe" / "Kasre_test.csv")
    found = [tree.ezafe for tree in parse(words(hard))]
    show("tagger, Kasre_test.csv", ezafe_overlap([tree.ezafe for tree in hard], found)._asdict())


def kasre_sentences(path: Path) -> list[Tree]:
    """Written and spoken words are spaced differently, so they are matched by their consonants."""
    trees = []
    for _, row in read_table(path, ["grapheme"]):
        forms = fold_letters(row["grapheme"]).replace("|", " ، ").replace("+", " ").split()
        written = [(at, c) for at, form in enumerate(forms) for c in form.translate(SOUNDS) + " "]
        spoken = [
            (sound == " " and word.endswith("1"), sound)
            for word in row["phoneme"].split()
            for sound in word + " "
            if sound not in "aeiou/@vy1"
        ]
        tree = Tree(forms, ezafe=[False] * len(forms))
        matcher = SequenceMatcher(None, [c for _, c in written], [c for _, c in spoken], False)
        for left, right, size in matcher.get_matching_blocks():
            for step in range(size):
                tree.ezafe[written[left + step][0]] |= spoken[right + step][0]
        trees.append(tree)
    return trees


def train_peers(data: Path, work: Path, iterations: int) -> None:
    from train_stanza_models import train_stanza_models
    from ufal import udpipe

    trees = [
        reconcile(t) for n in ("fa_perdt-ud-dev", "iPerUDT_train") for t in gold_trees(data, n)
    ]
    if not (work / "stanza" / "resources.json").exists():
        (work / "few.conllu").write_text("".join(map(format_conllu, trees[:60])), encoding="utf-8")
        train_stanza_models(work / "few.conllu", work / "stanza", steps=1, tiny=False)
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("".join(map(format_conllu, trees)))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = f"iterations={iterations}"
    # XPOS and features differ between the two treebanks, and only slow its tagger.
    tagger = f"{options};use_xpostag=0;provide_xpostag=0;use_feats=0;provide_feats=0"
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", tagger, options
    )
    (work / "udpipe.model").write_bytes(model)


def udpipe_parser(work: Path) -> Parse:
    from ufal import udpipe

    model = udpipe.Model.load(str(work / "udpipe.model"))

    def parse(sentences: list[list[str]]) -> list[Tree]:
        pipeline = udpipe.Pipeline(model, "vertical", "", "", "conllu")
        text = pipeline.process("".join("\n".join(tokens) + "\n\n" for tokens in sentences))
        (work / "udpipe.conllu").write_text(text, encoding="utf-8")
        return list(read_trees(work / "udpipe.conllu"))

    return parse


def time_parse(name: str, parse: Parse, sentences: list[list[str]]) -> None:
    count, start = sum(map(len, sentences)), time.perf_counter()
    parse(sentences)
    print(f"{name:44} {count:9,} words {count / (time.perf_counter() - start):9,.0f} words/s")


def speed(data: Path, work: Path, parse: Parse) -> None:
    """One core. The first text also pays for building the verb tables."""
    test = words(gold_trees(data, TESTS["PerDT"]))
    parse([["رفت"]])
    time_parse("built-in, PerDT test, first call", parse, test)
    time_parse("built-in, PerDT test, again", parse, test)
    paragraphs = read_corpus(data / "text" / "news.txt.gz")
    news = list(islice((s for text in paragraphs for s in tokenize(text)), 12_000))
    time_parse("built-in, news, first call", parse, news)
    if (work / "udpipe.model").exists():
        time_parse("UDPipe, PerDT test", udpipe_parser(work), test)
    if (work / "stanza").exists():
        stanza = load_parser(ParserSettings("stanza", str(work / "stanza"), "cpu"))
        stanza.parse(test[:5])
        time_parse("Stanza's default sizes, PerDT test", stanza.parse, test[:400])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("jobs", nargs="+", choices=["peers", "accuracy", "speed"])
    options.add_argument("--data", type=Path, required=True, help="see docs/data.md")
    options.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "syntax-peers"))
    options.add_argument("--model", help="a model from `train syntax`, in place of the shipped one")
    options.add_argument("--udpipe-iterations", type=int, default=2)
    args = options.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for job in args.jobs:
        if job == "peers":
            train_peers(args.data, args.work, args.udpipe_iterations)
        else:
            parser = load_parser(ParserSettings(path=args.model))
            {"accuracy": accuracy, "speed": speed}[job](args.data, args.work, parser.parse)


if __name__ == "__main__":
    main()

"""The enrichment rules beside real informal text: word order, word forms, and a sample to read.

python scripts/benchmarks/measure_rules.py DATA order forms sample
"""

import argparse
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from random import Random

from asr.io.files import read_lines
from persenrich.enrich import SpeechRecipe, enrich
from persenrich.enrich.clauses import Sentence, split_by_tree
from persenrich.enrich.reorder import postposing_rates
from persenrich.enrich.tables import read_tables, using
from persenrich.syntax import ParserSettings, Tree, load_parser, read_surface_trees, read_trees
from persenrich.text import normalize, read_corpus, spell, tokenize
from persenrich.text.verbs import analyze_verb

FORMS_ALONE = SpeechRecipe(
    reorder=False,
    split=False,
    numbers=False,
    pronouns=False,
    persons=False,
    moods=False,
    discourse=False,
    speech_weighting=False,
    variants=100,
)


def parse(text: str) -> list[Tree]:
    return load_parser(ParserSettings()).parse(tokenize(text))


def order(data: Path) -> None:
    """The share of each role that stands after its verb in the informal treebank."""
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    for tree in read_surface_trees(data / "treebanks" / "iPerUDT_train.conllu"):
        for clause in Sentence(tree).clauses(split_by_tree):
            before.update(block.role for block in clause.before)
            after.update(block.role for block in clause.after)
    print("| role | phrases | after the verb | used |\n" + "| --- " * 4 + "|")
    for role, rate in postposing_rates().items():
        total = before[role] + after[role]
        print(f"| {role} | {total} | {after[role] / total:.0%} | {rate:.0%} |")


def forms(data: Path) -> None:
    _forms_of_pairs(data / "text" / "colloquial_pairs.tsv")
    _verb_lemmas(data / "treebanks" / "iPerUDT_dev.conllu")


def _forms_of_pairs(path: Path) -> None:
    """Where the writer left the standard spelling, do we have that form, and is it our choice?"""
    changes = covered = 0
    ours = agreed = 0.0
    for line in read_lines(path):
        colloquial, standard = line.split("\t")[:2]
        theirs = _changes(normalize(standard).split(), normalize(colloquial).split())
        drawn: Counter[tuple[str, str]] = Counter()
        for original, *variants in enrich(parse(standard), FORMS_ALONE):
            for variant in variants:
                for change in _changes(original.text.split(), variant.text.split()):
                    drawn[change] += variant.weight
        changes += len(theirs)
        covered += sum(change in drawn for change in theirs)
        for (source, form), weight in drawn.items():
            if any(source == changed for changed, _ in theirs):
                ours += weight
                agreed += weight * ((source, form) in theirs)
    print(
        f"pairs: {changes} changes, coverage {covered / changes:.1%}, precision {agreed / ours:.1%}"
    )


def _changes(standard: list[str], spoken: list[str]) -> list[tuple[str, str]]:
    """Each respelt word with its spelling; words that fuse or part count as one change."""
    changes = []
    for tag, a, b, c, d in SequenceMatcher(None, standard, spoken, autojunk=False).get_opcodes():
        if tag == "replace" and b - a == d - c:
            changes += zip(standard[a:b], spoken[c:d], strict=True)
        elif tag == "replace":
            changes.append((" ".join(standard[a:b]), " ".join(spoken[c:d])))
    return changes


def _verb_lemmas(path: Path) -> None:
    """Is each verb in the paradigm of its lemma, and is the likeliest spoken reading right?"""
    verbs = covered = spoken = right = 0
    for tree in read_trees(path):
        for form, lemma, upos in zip(tree.forms, tree.lemmas, tree.upos, strict=True):
            if upos == "VERB" and "#" in lemma:
                stems, readings = set(map(spell, lemma.split("#"))), analyze_verb(spell(form))
                fits = [bool(stems & {r.verb.past, r.verb.lemma, r.verb.present}) for r in readings]
                verbs += 1
                covered += any(fits)
                if readings and readings[0].colloquial:
                    spoken += 1
                    right += fits[0]
    print(f"verbs: {verbs}, coverage {covered / verbs:.1%}")
    print(f"spoken verbs: {spoken}, precision {right / spoken:.1%}")


def sample(data: Path, seed: int) -> None:
    """200 sentences of each text, each with one variant drawn by weight, and no rule names."""
    for name in ("formal.txt", "news.txt.gz", "informal.txt.gz"):
        random = Random(seed)
        lines = random.sample(list(read_corpus(data / "text" / name)), 600)
        sentences = enrich(parse("\n".join(lines)), SpeechRecipe(), seed)
        varied = [variants for variants in sentences if variants[1:]]
        print(name)
        for number, (original, *variants) in enumerate(random.sample(varied, 200), 1):
            (variant,) = random.choices(variants, [variant.weight for variant in variants])
            print(f"{number}\t{original.text}\n\t" + variant.text.replace("\n", " / "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds text/ and treebanks/")
    parser.add_argument("studies", nargs="+", choices=("order", "forms", "sample"))
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    arguments = parser.parse_args()
    if "order" in arguments.studies:
        with using(read_tables()):
            order(arguments.data)
    if "forms" in arguments.studies:
        forms(arguments.data)
    if "sample" in arguments.studies:
        sample(arguments.data, arguments.seed)


if __name__ == "__main__":
    main()

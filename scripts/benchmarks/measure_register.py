"""Measure what the WER that forgives register does and does not equate.

python scripts/benchmarks/measure_register.py DATA [--show missed|matched|false]

Recall is taken on colloquial sentences beside their standard spelling, and on the alternations of
the spontaneous speech. False matches are sought among pairs that are made to differ. `--show` lists
what there is to label: the misses among 200 differing stretches, 200 matches, or the made pairs.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby
from pathlib import Path

from asr.io.alternations import parse_wordings
from asr.io.files import read_lines
from asr.score import Score, Transcript
from asr.score.readings import read_alike
from persenrich.enrich.tables import read_tables
from persenrich.score import persian_scorer, written_readings
from persenrich.text import ZWNJ, lexicon, normalize
from persenrich.text.nouns import SPOKEN_CLITICS, WRITTEN_CLITICS
from persenrich.text.verbs import all_verbs, conjugate, conjugate_spoken, forms_of

Pair = tuple[str, str]


def score(pairs: list[Pair]) -> Score:
    references = [Transcript(str(number), said) for number, (said, _) in enumerate(pairs)]
    return persian_scorer(references).score([heard for _, heard in pairs])


def stretches(scored: Score) -> Iterator[Pair]:
    for utterance in scored.utterances:
        for is_wrong, run in groupby(utterance.alignment, lambda word: word.kind != "C"):
            _, said, heard = (" ".join(filter(None, side)) for side in zip(*run, strict=True))
            if is_wrong:
                yield said, heard


def is_forgiven(pair: Pair) -> bool:
    return score([pair]).register_wer == 0


def alternations(manifest: Path) -> Counter[Pair]:
    """Each later alternative against the first, unless plain WER already matches them."""
    texts = (json.loads(line)["text"] for line in read_lines(manifest))
    choices = (choice for text in texts for choice in parse_wordings(text, normalize))
    pairs = Counter((" ".join(c[0]), " ".join(other)) for c in choices for other in c[1:])
    return Counter({pair: count for pair, count in pairs.items() if score([pair]).wer})


def verb_cells() -> Iterator[Pair]:
    """Forms of one everyday verb that share no cell of its paradigm, in writing or in speech."""
    for verb in (verb for verb in all_verbs()[:60] if verb.everyday):
        cells: dict[str, set[object]] = {}
        for form in forms_of(verb):
            is_past_spelling = form.tense.endswith("perfect") and form.tense != "imperfect"
            spoken = [] if is_past_spelling and form.person != 2 else conjugate_spoken(form)
            for text in (conjugate(form), *(text for text, _ in spoken)):
                cells.setdefault(text.replace(ZWNJ, ""), set()).add(form)
        yield from ((a, b) for a, b in combinations(cells, 2) if not cells[a] & cells[b])


def noun_cells() -> Iterator[Pair]:
    """Forms of a common noun that differ in number or in owner."""
    nouns = [
        w for w, entry in lexicon.words().items() if entry.tags == {"N"} and w[-1] not in "اوهی"
    ]
    for noun in sorted(nouns, key=lambda word: -lexicon.words()[word].frequency)[:200]:
        cells = [(noun, "")]
        for owner, (written, spoken) in enumerate(
            zip(WRITTEN_CLITICS, SPOKEN_CLITICS, strict=True)
        ):
            cells += [(noun + written, f"{owner}"), (noun + spoken, f"{owner}")]
            cells += [(f"{noun}{ZWNJ}های{written}", f"{owner}s"), (f"{noun}ا{spoken}", f"{owner}s")]
        yield from ((a, b) for (a, x), (b, y) in combinations(cells, 2) if x != y)


def listed_words() -> list[Pair]:
    """All the pairs of dictionary words that have a reading in common."""
    owners: dict[object, list[str]] = {}
    for word in lexicon.spellings().values():
        for reading in written_readings(word):
            owners.setdefault(reading, []).append(word)
    return sorted({pair for words in owners.values() for pair in combinations(words, 2)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", choices=["missed", "matched", "false"])
    parser.add_argument("--test", action="store_true", help="also measure on the held-out data")
    options = parser.parse_args()

    def show(kind: str, pairs: list[Pair]) -> None:
        if options.show == kind:
            print(*(" = ".join(pair) for pair in pairs), sep=" | ")

    rows = [line.split("\t") for line in read_lines(options.data / "text/colloquial_pairs.tsv")]
    for name, half in [("odd rows", rows[::2]), ("even rows", rows[1::2])][: 1 + options.test]:
        scored = score([(row[1], row[0]) for row in half])
        print(
            f"colloquial pairs, {name}: WER {scored.wer:.1f}, {scored.register_wer:.1f} forgiving"
        )
        if options.show in ("missed", "matched"):
            differing = list(stretches(scored))
            matched = sorted(filter(is_forgiven, set(differing)))
            drawn = random.Random(0).sample(differing, 200)
            show("missed", [pair for pair in drawn if pair not in matched])
            show("matched", random.Random(0).sample(matched, 200))
    for name in ["spontaneous_dev", "spontaneous_test"][: 1 + options.test]:
        pairs = alternations(options.data / "speech" / f"{name}.jsonl")
        missed = [pair for pair in pairs if not is_forgiven(pair)]
        recall = 100 - 100 * sum(pairs[pair] for pair in missed) / pairs.total()
        print(
            f"{name}: {recall:.1f}% of {pairs.total()} alternatives match, "
            f"{len(pairs) - len(missed)} of {len(pairs)} distinct ones"
        )
    if options.show in ("missed", "matched"):
        return
    synonyms = [
        (written.partition("/")[0], spoken)
        for written, choice in read_tables().spoken_words.items()
        for spoken, _ in choice.options
        if spoken.replace(ZWNJ, "") != written.partition("/")[0].replace(ZWNJ, "")
    ]
    for name, pairs_of in (
        ("verb forms", verb_cells()),
        ("noun forms", noun_cells()),
        ("the table of spoken words", synonyms),
    ):
        made = [(normalize(a), normalize(b)) for a, b in pairs_of]
        alike = [(a, b) for a, b in made if read_alike(a.split(), b.split(), written_readings)]
        print(f"{name}: {len(alike)} of {len(made):,} pairs match")
        show("false", alike)
    alike = listed_words()
    print(f"dictionary: {len(alike)} pairs of {len(lexicon.spellings()):,} words match")
    show("false", alike)


if __name__ == "__main__":
    main()

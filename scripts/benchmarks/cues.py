"""How often subtitles break inside a phrase of a treebank, beside breaking whenever a line is full.

    python scripts/benchmarks/cues.py test.conllu...

The sentences are run together without punctuation or pauses, the hardest case. A phrase is a chunk
of the treebank's own tree, with its adposition.
"""

import argparse
import textwrap
from itertools import accumulate, pairwise

from asr.data import TimedWord, break_cues
from asr.data.cues import MAX_LINE_CHARS
from persenrich.experiment.phrases import phrase_bonds
from persenrich.syntax import derive_ezafe, join_adpositions, read_trees, tree_chunks

LETTERS_A_SECOND = 14


def running_text(path: str, sentences: int) -> tuple[list[str], list[bool]]:
    """The written words, and whether each goes on with the phrase of the one before."""
    words, goes_on = [], []
    for tree in list(read_trees(path))[:sentences]:
        tree.ezafe = derive_ezafe(tree)
        chunks = join_adpositions(tree_chunks(tree))
        forms = dict(enumerate(tree.forms))
        for first, last, form, *_ in tree.multiwords:
            forms |= dict.fromkeys(range(first, last), "") | {first - 1: form}
        kept = [at for at, form in forms.items() if form and tree.upos[at] != "PUNCT"]
        words += [forms[at].replace(" ", "") for at in kept]
        goes_on += [chunks[at][0] == "I" and tree.upos[at - 1] != "PUNCT" for at in kept]
    return words, goes_on


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("treebanks", nargs="+")
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--show", type=int, default=0, help="print so many of the cues")
    options = parser.parse_args()
    for path in options.treebanks:
        words, goes_on = running_text(path, options.sentences)
        times = pairwise(accumulate([0, *((len(word) + 1) / LETTERS_A_SECOND for word in words)]))
        timed = [TimedWord(word, *span) for word, span in zip(words, times, strict=True)]
        cues = [cue.text for cue in break_cues(timed, phrase_bonds(timed))]
        full = textwrap.wrap(" ".join(words), MAX_LINE_CHARS, break_on_hyphens=False)
        print(path, *cues[: options.show], sep="\n| ")
        for name, texts in ("ours", cues), ("full lines", full):
            starts = list(accumulate(len(text.split()) for text in texts))[:-1]
            share = sum(goes_on[start] for start in starts) / len(starts)
            letters = sum(map(len, texts)) / len(texts)
            print(f"  {name}: {share:.1%} of {len(starts)} breaks, {letters:.0f} characters a cue")


if __name__ == "__main__":
    main()

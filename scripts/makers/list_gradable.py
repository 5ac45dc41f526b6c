"""Write persenrich/text/data/gradable.tsv, the adjectives that a joined تر may be cut from.

python scripts/makers/list_gradable.py DATA
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from persenrich.text import ZWNJ, read_corpus
from persenrich.text.letters import ALPHABET, NON_JOINING, fold_letters

TABLE = Path(__file__).parents[2] / "persenrich" / "text" / "data" / "gradable.tsv"
TEXTS = ("text/formal.txt", "text/prompts.txt.gz")
# Each with its columns of word and part of speech.
TAGGED = {
    "seraji-train-upos.tsv": (0, 1),
    "fa_perdt-ud-dev.conllu": (1, 3),
    "iPerUDT_train.conllu": (1, 3),
}
WORD = f"[{ALPHABET}][{ALPHABET}{ZWNJ}]+[{ALPHABET}]"
COMPARED = re.compile(rf"({WORD})(?:{ZWNJ}تر(?:ی|ین)?|ترین)\b")


def main(data: Path) -> None:
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, (word, tag) in TAGGED.items():
        for line in fold_letters((data / "treebanks" / name).read_text("utf-8")).splitlines():
            if len(cells := line.split("\t")) > tag:
                tags[cells[word]][cells[tag]] += 1
    lines = [line for name in TEXTS for line in read_corpus(data / name)]
    stems = set(COMPARED.findall(fold_letters(" ".join([*lines, *tags]))))
    # A short adjective begins too many other words (لوس in لوستر), so it must be seen compared.
    stems |= {
        word
        for word, counts in tags.items()
        if len(word) > 3 and 2 * counts["ADJ"] > counts.total() and re.fullmatch(WORD, word)
    }
    kept = sorted({stem.replace(ZWNJ, "") for stem in stems if stem[-1] not in NON_JOINING})
    header = "# Adjectives that take تر, with no half-spaces. See scripts/makers/list_gradable.py."
    TABLE.write_text("\n".join([header, "stem", *kept]) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Rebuild the shipped language model: python scripts/makers/ready_model.py DATA

DATA is the folder of public data. Only text that may be shipped is read, and every sentence that is
also in a test file is left out.
"""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from asr import lm
from asr.io.alternations import parse_wordings
from asr.io.files import read_lines
from asr.io.outputs import atomic_path
from asr.lm.storage import write_small
from persenrich.cli.console import set_up_console
from persenrich.experiment.corpus import Text
from persenrich.experiment.lm_settings import READY_MODEL, READY_SENTENCES
from persenrich.experiment.models import LanguageModel, LmSettings
from persenrich.experiment.perplexity import letters, mark_of
from persenrich.text import lm_sentences, read_corpus, spoken_words, tokenize

STANDARD = [
    "text/formal.txt",
    "text/formal_dev.txt",
    "text/prompts.txt.gz",
    "speech/read_train.jsonl",
]
INFORMAL = ["treebanks/iPerUDT_train.conllu", "text/colloquial_pairs.tsv"]
INFORMAL_DEV = "text/blogs_dev.txt"
INFORMAL_SHARE = 0.25  # For a model of the informal text alone, beside that of all the text.
MAX_NGRAMS = 1_800_000
MAX_BYTES = 15_000_000

_log = logging.getLogger("persenrich.ready_model")


def texts(path: Path) -> Iterator[str]:
    """The paragraphs of any of the public files."""
    if path.suffix == ".conllu":
        lines = read_lines(path)
        return (line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
    if path.name == "colloquial_pairs.tsv":
        return (line.split("\t")[0] for line in read_lines(path))
    return read_corpus(path, column="Grapheme" if path.suffix == ".csv" else None)


def test_sentences(data: Path) -> set[str]:
    """Each test sentence and whole paragraph, in its first wording and its last."""
    found = set()
    for text in chain.from_iterable(map(texts, data.glob("*/*[-_]test.*"))):
        wordings = parse_wordings(text) if " / " in text else [[text.split()]]
        for place in (0, -1):
            said = lm_sentences(" ".join(word for choice in wordings for word in choice[place]))
            found.update(map(letters, [*said, "".join(said)]))
    return found


def untested(paths: list[Path], tested: set[str]) -> Iterator[str]:
    """The files' sentences, each once, with the punctuation that the parser needs."""
    seen, dropped = set(), 0
    for text in chain.from_iterable(map(texts, paths)):
        sentences = tokenize(text)
        keys = [letters("".join(spoken_words(tokens))) for tokens in sentences]
        for tokens, key in zip(sentences, keys, strict=True):
            if key in tested or "".join(keys) in tested:
                dropped += 1
            elif key not in seen:
                seen.add(key)
                yield " ".join(tokens)
    _log.info("%d sentences are kept, and %d are in a test file", len(seen), dropped)


def build(data: Path, hold_out_dev: bool) -> tuple[lm.NgramModel, list[int]]:
    """The model, and the marks by which a report finds test sentences that it has seen."""
    tested = test_sentences(data)
    if not tested:
        raise SystemExit(f"{data}: has no test files; give the folder of public data")
    names = {"standard": STANDARD, "informal": INFORMAL + [INFORMAL_DEV] * (not hold_out_dev)}
    settings = LmSettings(max_ngrams=MAX_NGRAMS)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{name}.txt") for name in names]
        for file, sources in zip(files, names.values(), strict=True):
            sentences = untested([data / source for source in sources], tested)
            file.write_text("".join(f"{each}\n" for each in sentences), "utf-8")
        models = [LanguageModel.of(corpus, settings).build() for corpus in (files, files[1])]
        marks = sorted(set(map(mark_of, Text(tuple(map(str, files))).sentences())))
    return lm.prune(lm.mix(models, [1 - INFORMAL_SHARE, INFORMAL_SHARE]), MAX_NGRAMS), marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=READY_MODEL)
    parser.add_argument("--hold-out-dev", action="store_true", help="to measure on blogs_dev.txt")
    options = parser.parse_args()
    set_up_console(logging.INFO)
    model, marks = build(options.data, options.hold_out_dev)
    with atomic_path(options.out) as scratch:
        write_small(model, scratch)
        if (size := scratch.stat().st_size) >= MAX_BYTES:
            raise SystemExit(f"the model would take {size:,} bytes; lower MAX_NGRAMS")
    np.save(options.out.with_name(READY_SENTENCES.name), np.array(marks, np.uint32))
    _log.info("wrote %s: %s n-grams in %s bytes", options.out, model.counts, f"{size:,}")


if __name__ == "__main__":
    main()

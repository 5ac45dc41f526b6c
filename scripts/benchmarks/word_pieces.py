"""What both engines gain from a language model over word pieces, and their speed on one core.

    python scripts/benchmarks/word_pieces.py MODEL.arpa --text dev.txt --corpus formal.txt
    python scripts/benchmarks/word_pieces.py MODEL.arpa --speech test.jsonl --acoustic FOLDER

With --text the emissions are made up: 1,024 pieces are learnt from the corpus, and each piece of a
sentence competes with those that are spelled much like it. A real model knows the language too,
and so gains less. Weights are the defaults. Times are processor time, after loading.
"""

import argparse
import logging
import tempfile
import time
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from asr import build_decoder, load_acoustic
from asr.data import read_manifest
from asr.io.files import read_lines
from asr.score import Scorer, Transcript
from persenrich.text import ZWNJ, normalize

PIECES = 1024
FRAME_SECONDS = 0.08
# Logits: what a piece loses for each letter that differs, the noise, and the blank's lead.
LETTER_COST, NOISE, BLANK_LEAD = 7.0, 2.0, 12.0
SYSTEMS = {
    "greedy": {"engine": "greedy"},
    "pyctcdecode": {"engine": "pyctcdecode"},
    "fast": {"engine": "fast"},
    "pyctcdecode, exact": {"engine": "pyctcdecode", "exact": True},
    "fast, exact": {"engine": "fast", "exact": True},
}


def made_up(sentences: list[str], corpus: str) -> tuple[list[str], list[np.ndarray]]:
    """Labels and logits. A half-space is heard as a space."""
    from tokenizers import SentencePieceBPETokenizer

    tokenizer = SentencePieceBPETokenizer()
    lines = (normalize(line).replace(ZWNJ, " ") for line in read_lines(corpus))
    tokenizer.train_from_iterator(lines, PIECES, show_progress=False)
    pieces = [tokenizer.id_to_token(column) for column in range(tokenizer.get_vocab_size())]
    distances = cdist(pieces, pieces, scorer=Levenshtein.distance, dtype=np.float32)
    # A row for each piece, and a last one for the blank, which is a letter away from any piece.
    rows = -LETTER_COST * np.pad(distances, (0, 1), constant_values=1)
    rows[-1] = [-BLANK_LEAD - NOISE] * len(pieces) + [0]
    generator, clips = np.random.default_rng(0), []
    for sentence in sentences:
        path = []
        for column in tokenizer.encode(sentence.replace(ZWNJ, " ")).ids:
            path += [column] + [len(pieces)] * generator.integers(1, 3)
        clips.append(np.float32(rows[path] + generator.normal(0, NOISE, rows[path].shape)))
    return [*pieces, ""], clips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lm", help="an ARPA file")
    parser.add_argument("--text", help="Persian sentences that the model has not seen")
    parser.add_argument("--corpus", help="text to learn the pieces from")
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--speech", help="a manifest with transcripts, in place of --text")
    parser.add_argument("--acoustic", help="a model with word pieces")
    parser.add_argument("--cache", default=Path(tempfile.gettempdir(), "benchmark_word_pieces"))
    options = parser.parse_args()
    logging.getLogger("pyctcdecode").setLevel(logging.ERROR)
    if options.speech and options.acoustic:
        model, utterances = load_acoustic(options.acoustic), read_manifest(options.speech)
        labels, frame_seconds = model.labels, model.frame_seconds
        clips = list(model.emissions_for(utterances, options.cache))
        texts = [each.text for each in utterances]
    elif options.text and options.corpus:
        texts = [*filter(None, map(normalize, read_lines(options.text)))][: options.sentences]
        (labels, clips), frame_seconds = made_up(texts, options.corpus), FRAME_SECONDS
    else:
        parser.error("give --text and --corpus, or --speech and --acoustic")

    references = [Transcript(str(number), text) for number, text in enumerate(texts)]
    scorer = Scorer(references, str.lower if "".join(texts).isascii() else normalize, ZWNJ)
    frames, words = sum(map(len, clips)), sum(len(text.split()) for text in texts)
    print(f"{len(labels):,} labels, {frames:,} frames, {words:,} words")
    for name, settings in SYSTEMS.items():
        decoder = build_decoder(labels, None if name == "greedy" else options.lm, **settings)
        decoder.decode(clips[0])
        start = time.process_time()
        found = [decoder.decode(clip).text for clip in clips]
        speed = frames / (time.process_time() - start)
        print(
            f"{name}: WER {scorer.wer(found):.1f}; {speed:,.0f} frames/s, "
            f"{speed * frame_seconds:,.0f} times real time",
            flush=True,
        )


if __name__ == "__main__":
    main()

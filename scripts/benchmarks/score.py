"""Time WER and CER, with their kinds of error, beside jiwer.

python scripts/benchmarks/score.py sentences.txt

The hypotheses are the sentences with a fifth of their words changed, dropped or doubled.
"""

import argparse
import random
import time
from itertools import cycle, islice

import jiwer

from asr.io.files import read_lines
from asr.score import Scorer, Transcript


def garble(text: str, chance: random.Random) -> str:
    ways = ([word, word[::-1], "", f"{word} {word}"] for word in text.split())
    return " ".join(" ".join(chance.choices(way, (80, 12, 4, 4))[0] for way in ways).split())


def ours(references: list[str], hypotheses: list[str]) -> tuple[float, float]:
    transcripts = [Transcript(str(number), text) for number, text in enumerate(references)]
    score = Scorer(transcripts).score(hypotheses)
    return score.wer, score.cer


def theirs(references: list[str], hypotheses: list[str]) -> tuple[float, float]:
    words = jiwer.process_words(references, hypotheses)
    return 100 * words.wer, 100 * jiwer.process_characters(references, hypotheses).cer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", help="one sentence a line")
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000, 20_000])
    options = parser.parse_args()
    sentences = [" ".join(line.split()) for line in read_lines(options.text) if line.strip()]
    chance = random.Random(0)
    for size in options.sizes:
        references = list(islice(cycle(sentences), size))
        hypotheses = [garble(text, chance) for text in references]
        for name, measure in (("asr.score", ours), ("jiwer", theirs)):
            start = time.process_time()
            wer, cer = measure(references, hypotheses)
            seconds = time.process_time() - start
            print(f"{size:>7,} utterances, {name:9} {seconds:.3f} s, WER {wer:.3f}, CER {cer:.3f}")


if __name__ == "__main__":
    main()

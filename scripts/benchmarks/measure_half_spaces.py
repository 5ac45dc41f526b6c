"""WER of a made-up recogniser that writes nothing for a half-space, and of one that writes a space.

python scripts/benchmarks/measure_half_spaces.py formal_dev.txt lm.arpa
"""

import argparse
import tempfile
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from pyctcdecode import BeamSearchDecoderCTC

from asr.decode import build_decoder, export_decoder
from asr.score import Scorer, Transcript
from persenrich.text import ZWNJ, lm_sentences, normalize, read_corpus
from persenrich.text.letters import ALPHABET

LABELS = ["", " ", *ALPHABET]


def emissions(sentence: str, seed: int, joint: str) -> NDArray[np.float32]:
    """A frame for each letter, in which a random rival sometimes wins, and then a blank one."""
    random, frames = np.random.default_rng(seed), []
    for letter in sentence:
        logits = random.normal(0, 1, (2, len(LABELS)))
        rival, strength = random.integers(2, len(LABELS)), random.normal(6, 3)
        if heard := letter.replace(ZWNJ, joint):
            logits[0, LABELS.index(heard)] += 10
            logits[0, rival] += strength
            logits[1, 0] += 11
            frames.append(logits)
    return np.vstack(frames).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text")
    parser.add_argument("lm")
    parser.add_argument("--sentences", type=int, default=200)
    options = parser.parse_args()
    every = (sentence for line in read_corpus(options.text) for sentence in lm_sentences(line))
    sentences = [each for each in every if set(each) <= {*LABELS, ZWNJ}][: options.sentences]
    scorer = Scorer([Transcript(str(n), text) for n, text in enumerate(sentences)], normalize, ZWNJ)
    sets = [[emissions(text, n, joint) for n, text in enumerate(sentences)] for joint in ("", " ")]

    def show(name: str, decode: Callable[[NDArray[np.float32]], str]) -> None:
        wers = (f"{scorer.wer(list(map(decode, clips))):.1f}" for clips in sets)
        print(f"| {name} | {' | '.join(wers)} |", flush=True)

    for engine in ("greedy", "pyctcdecode", "fast"):
        ours = build_decoder(LABELS, None if engine == "greedy" else options.lm, engine=engine)
        show(engine, lambda clip, ours=ours: ours.decode(clip).text)  # type: ignore[misc]
    for habit in ("join", "space", None):
        with tempfile.TemporaryDirectory() as folder:
            export_decoder(folder, LABELS, options.lm, half_space=habit)
            plain = BeamSearchDecoderCTC.load_from_dir(folder, "utf-8")
            show(f"exported for `{habit}`" if habit else "exported for any habit", plain.decode)
            plain.cleanup()


if __name__ == "__main__":
    main()

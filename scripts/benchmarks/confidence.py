"""How well word confidences tell right words from wrong ones, and the weights that would fit best.

    python scripts/benchmarks/confidence.py model.arpa dev.jsonl [test.jsonl ...]

The weights are fitted on the first manifest. `held out` is its AUC when each speaker's words are
judged by weights from the other speakers. ECE is the mean gap between confidence and accuracy, over
five bands of confidence.
"""

import argparse
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.special import expit
from scipy.stats import mannwhitneyu

from asr.data import read_manifest
from asr.decode import Hypothesis, build_decoder
from asr.decode.confidence import Judge
from asr.score import Scorer, Transcript
from persenrich.experiment.options import acoustic_model
from persenrich.experiment.spelling import WEAK_LETTERS, is_persian, joined
from persenrich.text import ZWNJ, normalize

BANDS = 5


def right_words(scorer: Scorer, heard: list[Hypothesis], clean) -> np.ndarray:
    """The scorer may join or split words, so they are matched to its alignment by their letters."""

    def bare(text: str) -> str:
        return joined(text).replace(" ", "")

    right = []
    for each, scored in zip(heard, scorer.score([h.text for h in heard]).utterances, strict=True):
        ours = [bare(clean(word.text)) for word in each.words]
        theirs = [(x, word.kind == "C") for word in scored.alignment for x in bare(word.hypothesis)]
        marks = np.zeros(len("".join(ours)), bool)
        for at, other, size in Levenshtein.editops(
            "".join(ours), [letter for letter, _ in theirs]
        ).as_matching_blocks():
            marks[at : at + size] = [is_right for _, is_right in theirs[other : other + size]]
        edges = np.cumsum([0, *map(len, ours)])
        right += [marks[start:stop].all() for start, stop in pairwise(edges)]
    return np.array(right)


def auc(scores: np.ndarray, right: np.ndarray) -> float:
    return mannwhitneyu(scores[right], scores[~right]).statistic / right.sum() / (~right).sum()


def fit(evidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    weights, ridge = np.zeros(evidence.shape[1]), 0.01
    for _ in range(20):
        chances = expit(evidence @ weights)
        curve = (evidence.T * chances * (1 - chances)) @ evidence + ridge * np.eye(len(weights))
        weights += np.linalg.solve(curve, evidence.T @ (right - chances) - ridge * weights)
    return weights


class Recorder(Judge):
    """Gives a word's evidence in place of its confidence."""

    def confidences(self, words, heard, first):
        return [[1.0, *each] for each in self.evidence(words, heard, first)]


def refit(decoder, clips, speakers: list[str], right: np.ndarray) -> None:
    writer = decoder._writer
    judge, writer.judge = writer.judge, Recorder(decoder.alphabet, has_model=False)
    heard = decoder.decode_batch(clips)
    writer.judge = judge
    evidence = np.array([word.confidence for each in heard for word in each.words])
    owners = np.repeat(speakers, [len(each.words) for each in heard])
    held_out = np.zeros(len(right))
    for own in (owners == speaker for speaker in set(speakers)):
        held_out[own] = evidence[own] @ fit(evidence[~own], right[~own])
    print(f"  best weights {fit(evidence, right).round(2)}; held out {auc(held_out, right):.3f}")


def describe(name: str, confidences: np.ndarray, right: np.ndarray) -> None:
    bands = np.minimum(confidences * BANDS, BANDS - 1).astype(int)
    rows = [(confidences[bands == band], right[bands == band]) for band in np.unique(bands)]
    error = sum(abs(said.sum() - found.sum()) for said, found in rows) / len(right)
    print(f"{name}: {len(right)} words, {right.mean():.0%} right, ", end="")
    print(f"AUC {auc(confidences, right):.3f}, ECE {error:.3f}")
    print("  " + "; ".join(f"{len(a)} at {a.mean():.0%}: {b.mean():.0%} right" for a, b in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lm", help="an ARPA or npz file")
    parser.add_argument("speech", nargs="+", help="manifests with transcripts")
    parser.add_argument("--acoustic", default="compact", help="a model, or saved emissions")
    options = parser.parse_args()

    model = acoustic_model(options.acoustic)
    clean = normalize if is_persian(model.labels) else str.lower
    spelling = {"respell": joined, "weak_letters": WEAK_LETTERS}
    decoders = {
        "with the model": build_decoder(model.labels, options.lm, engine="fast", **spelling),
        "greedy": build_decoder(model.labels, engine="greedy"),
    }
    for manifest in options.speech:
        utterances = read_manifest(manifest, need_text=True)
        clips = model.emissions_for(utterances)
        scorer = Scorer([Transcript(each.id, each.text) for each in utterances], clean, ZWNJ)
        for name, decoder in decoders.items():
            heard = decoder.decode_batch(clips)
            right = right_words(scorer, heard, clean)
            confidences = np.array([word.confidence for each in heard for word in each.words])
            describe(f"{manifest}, {name}", confidences, right)
            if manifest == options.speech[0]:
                refit(decoder, clips, [each.speaker or each.id for each in utterances], right)


if __name__ == "__main__":
    main()

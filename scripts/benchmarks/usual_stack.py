"""persenrich's defaults against the usual stack: lmplz and plain pyctcdecode, on the same text.

    python scripts/benchmarks/usual_stack.py formal.txt informal.txt.gz \\
        --text subtitles_test.txt blogs_test.txt formal_test.txt \\
        --speech spontaneous_test.jsonl --dev spontaneous_dev.jsonl [--curve]

The usual stack gets what a careful user would give it: normalised text, half-spaces spelled as the
acoustic model writes them, and alpha, beta and the unknown offset from the same 45 trials as ours.
"""

import argparse
import logging
import random
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyctcdecode
from matplotlib.figure import Figure

import persenrich
from asr.data import read_manifest
from asr.decode import DecoderSettings, tune_weights
from asr.lm import perplexity_ratio
from asr.lm.storage import find_program
from asr.score import Score, compare
from persenrich.experiment.corpus import Text
from persenrich.experiment.names import short_names
from persenrich.experiment.options import acoustic_model
from persenrich.experiment.results import SystemResult, load_results
from persenrich.experiment.speech import Recognizer
from persenrich.text import ZWNJ

FIGURE = Path(__file__).parents[2] / "docs" / "images" / "informal-text.png"
AMOUNTS = (0, 10_000, 100_000)  # Words of informal text, before all of it.
JOINTS = {"keep": ZWNJ, "space": " ", "join": ""}


class Sides(NamedTuple):
    informal_words: int
    usual: SystemResult  # Its perplexities and n-grams.
    usual_scores: dict[str, Score]
    ours: SystemResult


def lmplz(sentences: Sequence[str], order: int, arpa: Path) -> Path:
    command = [find_program("lmplz"), "-o", str(order), "-S", "1G", "-T", str(arpa.parent)]
    text = "".join(f"{sentence}\n" for sentence in sentences).encode()
    command += ["--discount_fallback", "--arpa", str(arpa)]
    subprocess.run(command, input=text, check=True, capture_output=True)
    return arpa


def plain_scores(arpa: Path, recognizer: Recognizer) -> dict[str, Score]:
    """Our exact engine stands in while tuning. The test sets meet pyctcdecode itself."""
    dev, labels = recognizer.dev, recognizer.greedy.labels
    plain = DecoderSettings(exact=True)
    best = tune_weights(labels, arpa, list(dev.emissions), dev.scorer.wer, plain).best
    print(f"  the usual stack's weights: {best[:3]}, with WER {best.wer:.1f} on dev")
    decoder = pyctcdecode.build_ctcdecoder(
        labels, str(arpa), alpha=best.alpha, beta=best.beta, unk_score_offset=best.unknown_offset
    )
    scores = {
        name: speech.scorer.score([decoder.decode(np.asarray(each)) for each in speech.emissions])
        for name, speech in recognizer.sets.items()
    }
    decoder.cleanup()
    return scores


def measure(corpus: list[str], words: int, recognizer: Recognizer, options, work: Path) -> Sides:
    print(f"With {words:,} words of informal text:")
    sentences = Text(tuple(corpus)).sentences()
    arpa = lmplz(sentences, options.order, work / "usual.arpa")
    persenrich.compare(text=options.text, lm=arpa, out=work / "usual")
    spelled = [sentence.replace(ZWNJ, JOINTS[recognizer.half_space]) for sentence in sentences]
    scores = plain_scores(lmplz(spelled, options.order, work / "spelled.arpa"), recognizer)
    persenrich.compare(
        corpus,
        text=options.text,
        speech=options.speech,
        speech_dev=options.dev,
        acoustic=options.acoustic,
        order=options.order,
        out=work / "ours",
    )
    usual, ours = (load_results(work / side)[-1] for side in ("usual", "ours"))
    return Sides(words, usual, scores, ours)


def show(sides: Sides) -> None:
    _, usual, scores, ours = sides
    print(f"  our weights: {ours.weights}")
    print("\n| measure | usual stack | persenrich | ratio | p |\n| --- | --- | --- | --- | --- |")
    for each in usual.measurements:
        theirs, own = each.perplexity, ours.on(each.test_set).perplexity
        cells = f"{theirs.perplexity:,.0f} | {own.perplexity:,.0f}"
        print(
            f"| perplexity, {each.test_set} | {cells} | {perplexity_ratio(own, theirs)[0]:.3f} | |"
        )
    for name, theirs in scores.items():
        own = ours.on(name).score
        ratio, p = own.words.errors / theirs.words.errors, compare(theirs, own).p_value
        print(f"| WER, {name} | {theirs.wer:.1f} | {own.wer:.1f} | {ratio:.3f} | {p:.2g} |")
    theirs, own = sum(usual.ngrams), sum(ours.ngrams)
    print(f"| n-grams | {theirs:,} | {own:,} | {own / theirs:.2f} | |\n", flush=True)


def draw(curve: list[Sides], path: Path) -> None:
    panels = {
        ("perplexity", name): [
            (each.usual.on(name).perplexity.perplexity, each.ours.on(name).perplexity.perplexity)
            for each in curve
        ]
        for name in (each.test_set for each in curve[0].usual.measurements)
    } | {
        ("WER (%)", name): [
            (each.usual_scores[name].wer, each.ours.on(name).score.wer) for each in curve
        ]
        for name in curve[0].usual_scores
    }
    words = [each.informal_words for each in curve]
    amounts = [f"{count / 1000:,.0f}k" if count else "none" for count in words]
    figure = Figure(figsize=(3.2 * len(panels), 3.4), layout="constrained")
    row = figure.subplots(1, len(panels))
    for axes, ((quantity, name), pairs) in zip(row, panels.items(), strict=True):
        usual, ours = zip(*pairs, strict=True)
        axes.plot(amounts, usual, "s--", color="#555555", label="lmplz and pyctcdecode")
        axes.plot(amounts, ours, "o-", color="#0072b2", label="persenrich")
        axes.set(title=name, xlabel="words of informal text", ylabel=quantity)
        axes.spines[["top", "right"]].set_visible(False)
    legend = row[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
    print(f"wrote {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("formal")
    parser.add_argument("informal")
    parser.add_argument("--text", nargs="+", required=True, help="test texts")
    parser.add_argument("--speech", nargs="+", required=True, help="test manifests")
    parser.add_argument("--dev", required=True, help="the manifest that both sides tune on")
    parser.add_argument("--acoustic", default="compact", help="a model, or saved emissions")
    parser.add_argument("--order", type=int, default=3)
    parser.add_argument(
        "--curve", nargs="?", const=FIGURE, help="also try less informal text, and draw this figure"
    )
    options = parser.parse_args()
    logging.getLogger("pyctcdecode").setLevel(logging.ERROR)

    names = short_names([*options.text, *options.speech]).items()
    sets = {name: read_manifest(path) for name, path in names if path in options.speech}
    recognizer = Recognizer(acoustic_model(options.acoustic), sets, read_manifest(options.dev))
    informal = Text((options.informal,)).sentences()
    random.Random(0).shuffle(informal)
    totals = np.cumsum([len(sentence.split()) for sentence in informal])
    amounts = [words for words in AMOUNTS if options.curve and words < totals[-1]]
    curve = []
    for words in [*amounts, int(totals[-1])]:
        with tempfile.TemporaryDirectory() as folder:
            part = options.informal
            if words < totals[-1]:
                part = Path(folder, "informal.txt")
                part.write_text("\n".join(informal[: totals.searchsorted(words, "right")]), "utf-8")
            corpus = [options.formal, str(part)] if words else [options.formal]
            curve.append(measure(corpus, words, recognizer, options, Path(folder)))
        show(curve[-1])
    if options.curve:
        draw(curve, Path(options.curve))


if __name__ == "__main__":
    main()

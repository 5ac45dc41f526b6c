"""Time the fast engine beside pyctcdecode, ctc-beam-decoder and Flashlight, on one core.

    pip install --no-deps ctc-beam-decoder flashlight-text
    python scripts/benchmarks/decode.py speech.jsonl small.arpa large.arpa

Peers read the exported model, which is spelled as the acoustic model spells. A peer that is not
installed is left out. Times are processor time, after loading.
"""

import argparse
import json
import logging
import math
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
from pyctcdecode import BeamSearchDecoderCTC

import persenrich
from asr.acoustic import SavedEmissions, load_acoustic
from asr.data import read_manifest
from asr.decode import Decoder, DecoderSettings, build_decoder, export_decoder, tune_weights
from asr.score import Scorer, Transcript
from persenrich.text import ZWNJ, normalize

Clips = Sequence[np.ndarray]
Transcribe = Callable[[np.ndarray], str]

COMPACT = Path(persenrich.__file__).parent / "data" / "compact.safetensors"
SHORTEST_TIMING = 0.3  # Seconds; quicker work is repeated, and the best time is kept.
OUR_BEAMS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500)


def join_halves(word: str) -> str:
    return word.replace(ZWNJ, "")


def timed(transcribe: Transcribe, clips: Clips) -> tuple[list[str], float]:
    """The texts, and frames a second."""
    transcribe(clips[0][:20])
    times: list[float] = []
    while sum(times) < SHORTEST_TIMING:
        start = time.process_time()
        texts = [transcribe(clip) for clip in clips]
        times.append(time.process_time() - start)
    return texts, sum(map(len, clips)) / min(times)


def ours(decoder: Decoder, beam: int) -> Transcribe:
    narrowed = decoder.with_settings(replace(decoder.settings, beam_width=beam))
    return lambda clip: narrowed.decode(clip).text


def with_last_word(clip: np.ndarray, tokens: list[str]) -> np.ndarray:
    """The clip and one clear letter, since the peers misscore a text that ends in a separator."""
    ending = np.full((2, clip.shape[1]), -30, np.float32)
    ending[0, tokens.index(" ")] = ending[1, tokens.index(max(tokens))] = 0
    return np.vstack([clip, ending])


def same_settings(decoder: Decoder, export: Path, clips: Clips, beams: list[int]) -> None:
    """Speed and agreement beside the decoders that do the same search."""
    peers = {"pyctcdecode": BeamSearchDecoderCTC.load_from_dir(str(export), "utf-8")}
    if find_spec("ctc_beam_decoder"):
        from ctc_beam_decoder import build_ctcdecoder

        # It refuses repeated labels, so the spare blanks become private-use letters.
        tokens = decoder.alphabet.tokens[: clips[0].shape[1]]
        peers["ctc-beam-decoder"] = build_ctcdecoder(
            [
                each if tokens.index(each) == at else chr(0xE000 + at)
                for at, each in enumerate(tokens)
            ],
            str(export / "language_model" / "model.arpa"),
            list(decoder.vocabulary.words),
            *decoder.settings.weights[:3],
        )
    clips = [with_last_word(clip, decoder.alphabet.tokens) for clip in clips]
    for beam in beams:
        texts, speed = timed(ours(decoder, beam), clips)
        print(f"  beam {beam}: fast (exact) {speed:,.0f} frames/s")
        for name, peer in peers.items():
            theirs, their_speed = timed(partial(peer.decode, beam_width=beam), clips)
            written = [" ".join(map(decoder.vocabulary.written, each.split())) for each in theirs]
            same = sum(a == b for a, b in zip(texts, written, strict=True))
            print(
                f"    {name} {their_speed:,.0f} frames/s: {speed / their_speed:.1f} times as fast, "
                f"same text on {same} of {len(clips)}"
            )


def flashlight(decoder: Decoder, export: Path) -> Callable[[int, float, float], Transcribe]:
    """Flashlight's lexicon decoder, by beam, LM weight and word score."""
    from flashlight.lib.text import decoder as fl
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    tokens = json.loads((export / "alphabet.json").read_text())["labels"]
    space, blank = tokens.index(" "), tokens.index("")
    spellings = list(decoder.vocabulary.words)
    lm = KenLM(str(export / "language_model" / "model.arpa"), Dictionary([*spellings, "<unk>"]))
    trie = fl.Trie(len(tokens), space)
    for number, word in enumerate(spellings):
        _, score = lm.score(lm.start(True), number)
        trie.insert([*map(tokens.index, word), space], number, score)
    trie.smear(fl.SmearingMode.MAX)
    # It finishes a word only at a separator, so each clip gets a last frame that allows one.
    ending = np.full((1, len(tokens)), -30, np.float32)
    ending[0, [space, blank]] = 0

    def build(beam: int, lm_weight: float, word_score: float) -> Transcribe:
        options = fl.LexiconDecoderOptions(
            beam, 8, 12, lm_weight, word_score, -math.inf, 0, False, fl.CriterionType.CTC
        )
        search = fl.LexiconDecoder(options, trie, lm, space, blank, len(spellings), [], False)

        def transcribe(clip: np.ndarray) -> str:
            frames = np.vstack([clip, ending])
            results = search.decode(frames.ctypes.data, *frames.shape)
            found = max(results, key=lambda result: result.score).words
            return " ".join(decoder.vocabulary.written(spellings[at]) for at in found if at >= 0)

        return transcribe

    return build


def equal_wer(
    decoder: Decoder, export: Path, clips: Clips, scorer: Scorer, beams: list[int]
) -> None:
    """Flashlight at each beam, beside our narrowest beam that makes no more errors."""
    build = flashlight(decoder, export)
    grid = product((0.4, 0.8, 1.2, 1.6), (-3.0, -1.0, 1.0))
    weights = min(grid, key=lambda pair: scorer.wer(list(map(build(30, *pair), clips))))
    print(f"  Flashlight's weights {weights}; ours {decoder.settings.weights}")
    for beam in beams:
        theirs, their_speed = timed(build(beam, *weights), clips)
        print(
            f"  beam {beam}: Flashlight {their_speed:,.0f} frames/s, WER {scorer.wer(theirs):.1f}"
        )
        for our_beam in OUR_BEAMS:
            texts, speed = timed(ours(decoder, our_beam), clips)
            if scorer.wer(texts) <= scorer.wer(theirs):
                break
        print(
            f"    fast at beam {our_beam} {speed:,.0f} frames/s, WER {scorer.wer(texts):.1f}: "
            f"{speed / their_speed:.1f} times as fast"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("speech", help="a manifest with transcripts")
    parser.add_argument("lm", nargs="+", help="ARPA or npz files")
    parser.add_argument("--acoustic", default=COMPACT, help="a model's name, folder or file")
    parser.add_argument("--emissions", help="a folder of saved emissions, in place of a model")
    parser.add_argument("--cache", default=Path(tempfile.gettempdir(), "benchmark_decode"))
    parser.add_argument("--clips", type=int, help="use only so many clips, evenly spread")
    parser.add_argument("--beams", type=int, nargs="+", default=[10, 100, 500])
    parser.add_argument("--only", choices=["same-settings", "equal-wer"])
    options = parser.parse_args()
    logging.getLogger("pyctcdecode").setLevel(logging.ERROR)

    utterances = read_manifest(options.speech, need_text=True)
    utterances = utterances[:: max(len(utterances) // (options.clips or len(utterances)), 1)]
    model = (
        SavedEmissions(options.emissions) if options.emissions else load_acoustic(options.acoustic)
    )
    clips = [np.array(clip, np.float32) for clip in model.emissions_for(utterances, options.cache)]
    persian = not "".join(model.labels).isascii()
    references = [Transcript(each.id, each.text) for each in utterances]
    scorer = Scorer(references, normalize if persian else str.lower, ZWNJ)
    build = partial(build_decoder, model.labels, respell=join_halves)

    for lm in options.lm:
        exact = build(lm, engine="fast", exact=True)
        print(f"{lm}: {exact.model.size:,} n-grams; {sum(map(len, clips)):,} frames")
        with tempfile.TemporaryDirectory() as folder:
            export_decoder(folder, model.labels, lm, respell=join_halves, half_space="join")
            if options.only != "equal-wer":
                same_settings(exact, Path(folder), clips, options.beams)
            if options.only != "same-settings" and find_spec("flashlight"):
                fast = DecoderSettings(engine="fast")
                tuned = tune_weights(model.labels, lm, clips, scorer.wer, fast, respell=join_halves)
                equal_wer(build(lm, tuned.settings), Path(folder), clips, scorer, options.beams)


if __name__ == "__main__":
    main()

"""Time live decoding beside pyctcdecode, and watch its memory over a long stream.

    python scripts/benchmarks/live.py speech.jsonl model.arpa --acoustic compact
    python scripts/benchmarks/live.py speech.jsonl model.arpa --hours 10 0.5 --only memory

Each speaker's clips are joined into one stream. Times are processor time, after loading. Plain
pyctcdecode 0.5 cannot resume a search, so it is timed both ways in which it can follow a stream: on
each chunk alone, and on the whole utterance again at each chunk.
"""

import argparse
import logging
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import numpy as np
import psutil
from pyctcdecode import BeamSearchDecoderCTC

from asr.data import read_manifest
from asr.decode import Decoder, build_decoder, export_decoder
from asr.parallel import available_cores
from asr.score import Scorer, Transcript
from persenrich.experiment.options import acoustic_model
from persenrich.experiment.spelling import WEAK_LETTERS, joined
from persenrich.text import ZWNJ, normalize

ENGINES = ("fast", "pyctcdecode")


def cut(frames: np.ndarray, size: int) -> list[np.ndarray]:
    return [frames[start : start + size] for start in range(0, len(frames), size)]


def timed(function, items, times: list[float]) -> list:
    results = []
    for item in items:
        start = time.thread_time()
        results.append(function(item))
        times.append(time.thread_time() - start)
    return results


def follow(decoder: Decoder, method: str, chunks: list[np.ndarray], times: list[float]) -> str:
    live = decoder.start()
    timed(getattr(live, method), chunks, times)
    return timed(lambda each: each.finish().text, [live], times)[0]


def threads(decoder: Decoder, streams: list[list[np.ndarray]]) -> None:
    speeds = []
    for count in (1, available_cores()):
        start = time.perf_counter()
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(lambda chunks: follow(decoder, "feed", chunks, []), 10 * streams))
        speeds.append(1 / (time.perf_counter() - start))
    print(f"fast, on {count} threads: {speeds[1] / speeds[0]:.2f} times as many streams")


def memory(decoder: Decoder, chunks: list[np.ndarray], count: int, hours: float) -> None:
    live, process, sizes, words = decoder.start(), psutil.Process(), [], 0
    source = cycle(chunks)
    for _ in range(11):  # The first tenth warms it up.
        for chunk in islice(source, count // 10):
            live.feed(chunk)
            words += len(live.take())
        sizes.append(process.memory_info().rss / 2**20)
    slope = np.polyfit(np.linspace(0, hours, 11), sizes, 1)[0]
    print(
        f"{decoder.settings.engine}, {hours:g} h after a warm-up, {words:,} words: "
        f"{sizes[0]:.1f} MB, then {sizes[-1]:.1f} MB; {slope:+.2f} MB an hour"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("speech", help="a manifest with transcripts")
    parser.add_argument("lm", help="an ARPA or npz file")
    parser.add_argument("--acoustic", default="compact", help="a model, or saved emissions")
    parser.add_argument("--chunk", type=float, default=1.0, help="seconds")
    parser.add_argument("--clips", type=int, help="use only the first so many")
    parser.add_argument("--hours", type=float, nargs=2, default=[10, 0.5], help="for each engine")
    parser.add_argument("--only", choices=["time", "memory"])
    options = parser.parse_args()
    logging.getLogger("pyctcdecode").setLevel(logging.ERROR)

    model, utterances = acoustic_model(options.acoustic), read_manifest(options.speech)
    size, speakers = round(options.chunk / model.frame_seconds), defaultdict(list)
    utterances = utterances[: options.clips]
    for utterance, frames in zip(utterances, model.emissions_for(utterances), strict=True):
        speakers[utterance.speaker or ""].append((utterance.text, np.array(frames, np.float32)))
    clips = [[frames for _, frames in own] for own in speakers.values()]
    streams = [cut(np.concatenate(own), size) for own in clips]
    seconds = sum(len(frames) for own in clips for frames in own) * model.frame_seconds
    said = [Transcript(name, " ".join(text for text, _ in own)) for name, own in speakers.items()]
    wer = Scorer(said, normalize, ZWNJ).wer

    def report(name: str, texts: list[str], times: list[float]) -> None:
        mean, slow = 1000 * np.mean(times), 1000 * np.percentile(times, 99)
        print(
            f"{name}: {mean:.2f} ms a chunk, 99% under {slow:.2f}; "
            f"{seconds / sum(times):,.0f} streams a core; WER {wer(texts):.1f}"
        )

    spelling = {"respell": joined, "weak_letters": WEAK_LETTERS}
    for engine, hours in zip(ENGINES, options.hours, strict=True):
        decoder = build_decoder(model.labels, options.lm, engine=engine, **spelling)
        follow(decoder, "feed", streams[0][:20], [])
        if options.only != "time":
            every = [chunk for chunks in streams for chunk in chunks]
            memory(decoder, every, round(3600 * hours / options.chunk), hours)
        if options.only != "memory":
            offline = [decoder.decode(np.concatenate(own)).text for own in clips]
            for method in ("feed", "push"):
                times: list[float] = []
                texts = [follow(decoder, method, chunks, times) for chunks in streams]
                assert texts == offline
                report(f"{engine}, {method}", texts, times)
            if engine == "fast":
                threads(decoder, streams)
    if options.only == "memory":
        return

    with tempfile.TemporaryDirectory() as folder:
        export_decoder(folder, model.labels, options.lm, respell=joined, half_space="join")
        plain = BeamSearchDecoderCTC.load_from_dir(folder, "utf-8").decode
    times = []
    texts = [" ".join(timed(plain, chunks, times)) for chunks in streams]
    report("plain pyctcdecode, each chunk alone", texts, times)

    def again(frames: np.ndarray) -> str:
        heads = (frames[: stop + size] for stop in range(0, len(frames), size))
        return timed(plain, heads, times)[-1]

    times = []
    texts = [" ".join(map(again, own)) for own in clips]
    report("plain pyctcdecode, the utterance again", texts, times)


if __name__ == "__main__":
    main()

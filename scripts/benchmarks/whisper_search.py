"""Whisper with our language models, against Whisper's own decoding and other runtimes.

    python scripts/benchmarks/whisper_search.py accuracy spontaneous_test.jsonl [--joined] \\
        --lm enriched.npz baseline.npz --dev spontaneous_dev.jsonl --work whisper-work
    python scripts/benchmarks/whisper_search.py speed spontaneous_dev.jsonl --lm enriched.npz

Whisper's own decoding hears each clip padded to 30 s. Its beam search is that of transformers, run
on our network since that is far quicker; `speed` counts how often the two give the same text.
"""

import argparse
import multiprocessing
import re
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import soundfile

from asr.data import Utterance, check_audio, read_audio, read_manifest
from asr.data.audio import SAMPLE_RATE
from asr.decode.whisper.search import Path as TokenPath
from asr.decode.whisper.windows import each_window
from asr.io.files import read_json
from asr.io.outputs import write_json
from asr.score import Transcript, compare
from persenrich.experiment.decoding import WhisperSearch
from persenrich.experiment.options import Whisper
from persenrich.score import persian_scorer

BEAMS = 5
LONGEST_JOINED = 29.0


def joined(clips, folder):
    """Each speaker's clips in turn, as few files as fit in one window each."""
    groups, room = [], 0.0
    for clip, seconds in zip(clips, check_audio(clips), strict=True):
        if not groups or groups[-1][0].speaker != clip.speaker or seconds > room:
            groups.append([])
            room = LONGEST_JOINED
        groups[-1].append(clip)
        room -= seconds
    for group in groups:
        path = folder / f"from-{group[0].audio.stem}.wav"
        soundfile.write(path, np.concatenate([read_audio(c.audio) for c in group]), SAMPLE_RATE)
        yield Utterance(path.name, path, " ".join(c.text for c in group), speaker=group[0].speaker)


def plain_beam(search, predictor):
    """Finished texts are ranked by their mean log-probability a token."""
    live, done, end = [TokenPath(search.tree.root)], [], predictor.tokens.end
    for length in range(1, predictor.most_tokens + 1):
        yield
        steps = [(path.acoustic + s, path, t, s) for path in live for t, s in path.node.likely]
        steps = sorted(steps, key=lambda step: -step[0])[: 2 * BEAMS]
        for total, path, token, _ in steps[:BEAMS]:
            if token == end or length == predictor.most_tokens:
                done.append((total / length, path.text))
        done = sorted(done, reverse=True)[:BEAMS]
        going = [step for step in steps if step[2] != end][:BEAMS]
        if len(done) == BEAMS and going[0][0] / length <= done[-1][0]:
            break
        live = [search.followed(search.candidate(*step[1:])) for step in going]
    return done[0][1]


def own_decoding(model, encoded):
    """The greedy texts, and those of the beam search."""

    def hear(search, _):
        beam = yield from plain_beam(search, model.predictor)
        return (yield from search.greedy()).text, beam

    clips = [list(windows) for windows in each_window(model, hear, encoded)]
    return [[" ".join(each[kind] for each in clip) for clip in clips] for kind in (0, 1)]


def accuracy(options, clips):
    work = Path(options.work)
    work.mkdir(exist_ok=True)
    clips = list(joined(clips, work)) if options.joined else clips
    name = Path(options.manifest).stem + "-joined" * options.joined
    whisper = Whisper(name=options.model, precision=options.precision)
    model, padded = whisper.load(), replace(whisper, full_padding=not options.quick).load()

    def stored(system, compute):
        """So that a run can be resumed."""
        if not (file := work / f"{system}.json").exists():
            write_json(file, compute())
        return read_json(file)

    def tuned(search):
        dev = read_manifest(options.dev)
        return search.decoder().tune(model.encode(dev, work), scorer_of(dev).wer).best[:4]

    def ours(lm):
        search = WhisperSearch(model, lm and SimpleNamespace(path=lm))
        if lm and options.dev:
            weights = stored(f"weights-{Path(lm).stem}", lambda: tuned(search))
            settings = replace(search.settings, alpha=weights[0], beta=weights[1])
            search = replace(search, settings=settings)
        return [best.text for (best,) in search.decoder().stream(model.encode(clips, work))]

    own = stored(f"{name}-own", lambda: own_decoding(padded, padded.encode(clips, work, False)))
    texts = dict(zip(("Whisper, greedy", f"Whisper, beam {BEAMS}"), own, strict=True))
    for lm in [None, *options.lm]:
        system = Path(lm or "none").stem
        texts[f"lm={system}"] = stored(f"{name}-{system}", lambda lm=lm: ours(lm))
    show(name, clips, texts)
    # A few loops would otherwise decide the comparison.
    kept = [at for at, pair in enumerate(zip(*own, strict=True)) if not any(map(loops, pair))]
    fewer = {system: [each[at] for at in kept] for system, each in texts.items()}
    show(f"{name}, where Whisper does not loop", [clips[at] for at in kept], fewer)


def loops(text):
    """Whether it has the same few letters or words five times running."""
    return bool(re.search(r"(.{2,100}?)\1{4}", text))


def show(name, clips, texts):
    scorer = scorer_of(clips)
    scores = {system: scorer.score(each) for system, each in texts.items()}
    best = min(list(scores.values())[:2], key=lambda score: score.wer)
    print(f"{name}: {len(clips)} clips")
    print("system                   WER    CER  words  loops   ratio       p")
    for system, score in scores.items():
        words, p = len(" ".join(texts[system]).split()), compare(best, score).p_value
        looping = sum(map(loops, texts[system]))
        ratio = score.words.errors / best.words.errors
        print(f"{system:22}{score.wer:6.1f}{score.cer:7.1f}{words:7}{looping:7}", end="")
        print(f"{ratio:8.3f}{p:8.2g}")


def scorer_of(clips):
    return persian_scorer([Transcript(clip.id, clip.text, clip.speaker) for clip in clips])


def with_lm(options):
    model = Whisper(name=options.model, precision=options.precision).load()
    decoder = WhisperSearch(model, SimpleNamespace(path=options.lm[0])).decoder()
    return lambda clips: [best.text for (best,) in decoder.stream(model.encode(clips))]


def own_beam(options):
    model = Whisper(name=options.model, precision=options.precision, full_padding=True).load()
    return lambda clips: own_decoding(model, model.encode(clips, None, False))[1]


def pipeline(options, dtype="float32"):
    import transformers

    task, settings = "automatic-speech-recognition", {"language": "fa", "num_beams": BEAMS}
    run = transformers.pipeline(task, options.model, device="cpu", dtype=dtype)
    return lambda clips: [run(read_audio(c.audio), generate_kwargs=settings)["text"] for c in clips]


def faster_whisper(options):
    """It needs `pip install faster-whisper`, and converts the model on its first run."""
    import ctranslate2
    import faster_whisper

    if not (folder := Path(options.work, "ctranslate2")).exists():
        files = ["tokenizer.json", "preprocessor_config.json"]
        converter = ctranslate2.converters.TransformersConverter(options.model, copy_files=files)
        converter.convert(str(folder), quantization="int8")
    cores = multiprocessing.cpu_count()
    model = faster_whisper.WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=cores)

    def recognise(clip):
        settings = {"beam_size": BEAMS, "temperature": 0, "without_timestamps": True}
        return "".join(
            each.text for each in model.transcribe(read_audio(clip.audio), "fa", **settings)[0]
        )

    return lambda clips: list(map(recognise, clips))


SYSTEMS = {
    "pipeline": pipeline,
    "pipeline-bfloat16": lambda options: pipeline(options, "bfloat16"),
    "faster-whisper": faster_whisper,
    "ours-padded-no-lm": own_beam,
    "ours": with_lm,
}


def timed(system, options, clips):
    start = time.perf_counter()
    recognise = SYSTEMS[system](options)
    if system.startswith("ours"):  # The others load their weights at once.
        recognise(clips[:1])
    loaded = time.perf_counter()
    texts = recognise(clips)
    seconds = time.perf_counter() - loaded
    return texts, loaded - start, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def speed(options, clips):
    Path(options.work).mkdir(exist_ok=True)
    clips = list(joined(clips, Path(options.work))) if options.joined else clips
    clips, first = clips[:: options.every], None
    print(f"{len(clips)} clips, {sum(check_audio(clips)):.0f} s")
    print("system              loading s  seconds    WER  peak MB  as the first")
    for system in options.systems:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            texts, loading, seconds, peak = pool.submit(timed, system, options, clips).result()
        first, wer = first or texts, scorer_of(clips).wer(texts)
        same = sum(a.split() == b.split() for a, b in zip(first, texts, strict=True))
        print(
            f"{system:20}{loading:9.1f}{seconds:9.1f}{wer:7.1f}{peak / 1024:9.0f}{same:14}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=("accuracy", "speed"))
    parser.add_argument("manifest")
    parser.add_argument("--lm", nargs="+", required=True, help="models' files")
    parser.add_argument("--dev", help="a manifest to tune on; without it, the default weights")
    parser.add_argument("--joined", action="store_true", help="join each speaker's clips")
    parser.add_argument("--quick", action="store_true", help="short padding for Whisper's own too")
    parser.add_argument("--model", default=Whisper.name)
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--work", default="whisper-work", help="keeps each finished step")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--every", type=int, default=1, help="time every n-th clip")
    options = parser.parse_args()
    clips = read_manifest(options.manifest, need_text=True)
    (accuracy if options.part == "accuracy" else speed)(options, clips)


if __name__ == "__main__":
    main()

"""Time acoustic models beside the transformers pipeline, and score their greedy transcripts.

    python scripts/benchmarks/acoustic.py english_test.jsonl --systems pipeline ours
    python scripts/benchmarks/acoustic.py read_test.jsonl --model compact --systems ours

Each system runs in a process of its own. Its speed counts reading the audio; loading is apart.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files

from asr.acoustic import AcousticSettings, load_acoustic
from asr.data import check_audio, read_audio, read_manifest
from asr.decode import DecoderSettings, build_decoder
from asr.score import Scorer, Transcript
from persenrich.text import ZWNJ, normalize


def ours(name, precision="auto"):
    if name == "compact":
        name = files("persenrich") / "data" / "compact.safetensors"
    model = load_acoustic(name, AcousticSettings(device="cpu", precision=precision))
    decoder = build_decoder(model.labels, None, DecoderSettings(engine="greedy"))
    return lambda clips: [decoder.decode(frames).text for frames in model.emissions_for(clips)]


def pipeline(name):
    import transformers

    recognise = transformers.pipeline("automatic-speech-recognition", name, device="cpu")
    # Samples and not paths, with which the pipeline would start ffmpeg for every clip.
    return lambda clips: [recognise(read_audio(clip.audio))["text"] for clip in clips]


SYSTEMS = {
    "ours": ours,
    "ours-int8": lambda name: ours(name, "int8"),
    "ours-float32": lambda name: ours(name, "float32"),
    "pipeline": pipeline,
}


def measure(system, name, clips):
    start = time.perf_counter()
    recognise = SYSTEMS[system](name)
    recognise([min(clips, key=lambda clip: clip.audio.stat().st_size)])
    loaded = time.perf_counter()
    texts = recognise(clips)
    seconds = time.perf_counter() - loaded
    return texts, loaded - start, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifest")
    parser.add_argument("--model", default="facebook/wav2vec2-base-960h")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=["pipeline", "ours"])
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip")
    options = parser.parse_args()
    clips = read_manifest(options.manifest, need_text=True)[:: options.every]
    audio = sum(check_audio(clips))
    spell = str.lower if all(clip.text.isascii() for clip in clips) else normalize
    scorer = Scorer([Transcript(clip.id, clip.text, clip.speaker) for clip in clips], spell, ZWNJ)
    print(f"{len(clips)} clips, {audio:.0f} s")
    print("system        first clip s  x real time    WER    CER  peak MB")
    for system in options.systems:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            texts, loading, seconds, peak = pool.submit(
                measure, system, options.model, clips
            ).result()
        score = scorer.score(texts)
        print(
            f"{system:14}{loading:12.1f}{audio / seconds:13.1f}"
            f"{score.wer:7.2f}{score.cer:7.2f}{peak / 1024:9.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()

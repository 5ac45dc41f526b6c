"""What the speech detector and a pipe do to a long recording.

    python scripts/benchmarks/long_recordings.py speech.jsonl model.arpa --every 2 --music FILE...

The recording is the manifest's clips, with 3 to 9 s of another sound after every second one:
synthetic music, noise or silence, or a piece of one of the --music files. A word's delay is the
audio that had to come after its end before it was final, and leaves out the time to compute.
"""

import argparse
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile

from asr.acoustic.detector import speech_spans
from asr.acoustic.streaming import stream_emissions
from asr.acoustic.windows import keep_spans
from asr.data import Utterance, read_audio, read_manifest
from asr.decode import build_decoder
from asr.score import Scorer, Transcript
from persenrich.experiment.cache import Cache
from persenrich.experiment.options import acoustic_model
from persenrich.experiment.spelling import WEAK_LETTERS, joined
from persenrich.text import ZWNJ, normalize

RATE = 16000
BLOCK = RATE // 50


def music(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """A melody with vibrato over plucked chords and a drum, in a random key and tempo."""
    time = np.arange(round(seconds * RATE)) / RATE
    beat, root = rng.uniform(0.2, 0.5), rng.uniform(110, 220)
    scale = np.array([0, 2, 3, 5, 7, 8, 10, 12])

    def voice(length: float, octave: int, decay: float, vibrato: float) -> np.ndarray:
        notes = rng.choice(scale, int(seconds / length) + 1)[(time / length).astype(int)]
        pitch = root * 2 ** (octave + notes / 12) * (1 + vibrato * np.sin(2 * np.pi * 5.5 * time))
        phase = 2 * np.pi * pitch.cumsum() / RATE
        tone = sum(rng.uniform(0.3, 1) * np.sin(k * phase) / k for k in range(1, 9))
        return tone * np.exp(-decay * (time % length)) * np.minimum(100 * (time % length), 1)

    drum = rng.standard_normal(len(time)) * np.exp(-40 * (time % (2 * beat)))
    chords = sum(voice(4 * beat, 0, 2, 0) for _ in range(3))
    return _at_level(2 * voice(beat, 1, 3, 0.01) + chords + drum, 0.05)


def noise(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Between white and brown, swelling and fading."""
    size = round(seconds * RATE)
    spectrum = np.fft.rfft(rng.standard_normal(size))
    sound = np.fft.irfft(spectrum / (50 + np.arange(len(spectrum))) ** rng.uniform(0, 1), size)
    return _at_level(sound * (1.2 + np.sin(rng.uniform(1, 8) * np.arange(size) / RATE)), 0.02)


def silence(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """With a quiet room's hiss."""
    return _at_level(rng.standard_normal(round(seconds * RATE)), 0.0005)


def _at_level(sound: np.ndarray, level: float) -> np.ndarray:
    return (level * sound / sound.std()).astype(np.float32)


def recording(clips: list[np.ndarray], files: list[str]) -> tuple[np.ndarray, list]:
    """The samples, and the kind, start and end of each sound that is no speech."""

    def real_music(seconds: float, rng: np.random.Generator) -> np.ndarray:
        piece = read_audio(rng.choice(files), offset=rng.uniform(10, 50), duration=seconds)
        return _at_level(piece, 0.05)

    rng, kinds = (
        np.random.default_rng(1),
        cycle([music, noise, silence, *[real_music] * any(files)]),
    )
    parts, others = [], []
    for number, clip in enumerate(clips):
        parts.append(clip)
        if number % 2:
            kind, start = next(kinds), sum(map(len, parts)) / RATE
            parts.append(kind(rng.uniform(3, 9), rng))
            others.append((kind.__name__, start, start + len(parts[-1]) / RATE))
    return np.concatenate(parts), others


def streamed(model, audio: np.ndarray, step: float) -> list[tuple[float, np.ndarray]]:
    """Each batch of frames, with the seconds of audio that had come by then."""
    now = 0.0

    def blocks():
        nonlocal now
        for start in range(0, len(audio), BLOCK):
            now = (start + BLOCK) / RATE
            yield audio[start : start + BLOCK]

    return [(now, frames) for frames in stream_emissions(model, blocks(), step)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("speech", help="a manifest with transcripts")
    parser.add_argument("lm", help="an ARPA or npz file")
    parser.add_argument("--acoustic", default="compact", help="a model that takes 16 kHz")
    parser.add_argument("--emissions", help="that model's saved emissions of the clips")
    parser.add_argument("--every", type=int, default=1, help="join only every nth clip")
    parser.add_argument("--music", nargs="+", default=[], help="recordings of a minute or more")
    parser.add_argument("--steps", type=float, nargs="*", default=[3.0])
    options = parser.parse_args()

    model, cache = acoustic_model(options.acoustic), Cache.at(None).root / "emissions"
    frame, spelling = model.frame_seconds, {"respell": joined, "weak_letters": WEAK_LETTERS}
    engines = ("fast", "pyctcdecode")
    decoders = [build_decoder(model.labels, options.lm, engine=e, **spelling) for e in engines]
    decode = decoders[0].decode

    def detected(emissions: np.ndarray, audio: np.ndarray) -> np.ndarray:
        return keep_spans(emissions, speech_spans(audio), frame, model.labels)

    clips = read_manifest(options.speech, need_text=True)
    sounds = [read_audio(each.audio, RATE, each.offset, each.duration) for each in clips]
    heard = acoustic_model(options.emissions or model).emissions_for(clips, cache)
    wer = Scorer([Transcript(each.id, each.text) for each in clips], normalize, ZWNJ).wer
    for name, batch in ("without", heard), ("with", map(detected, heard, sounds)):
        print(f"clips, {name} the detector: WER {wer([decode(each).text for each in batch]):.1f}")

    some = slice(None, None, options.every)
    audio, others = recording(sounds[some], options.music)
    said = " ".join(each.text for each in clips[some])
    scorer = Scorer([Transcript("all", said)], normalize, ZWNJ)

    def report(name: str, words, others=others) -> None:
        middles = [frame * (word.start + word.end) / 2 for word in words]
        invented = Counter(kind for kind, a, b in others for each in middles if a < each < b)
        score = scorer.score([" ".join(word.text for word in words)])
        print(f"{name}: WER {score.wer:.1f}, {score.words}; invented {dict(invented)}", flush=True)

    print(f"{len(audio) / RATE:.0f} s, of which {sum(b - a for _, a, b in others):.0f} s no speech")
    report("the clips alone, joined", decode(np.concatenate(list(heard)[some])).words, [])
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(path := Path(folder, "long.wav"), audio, RATE)
        whole = model.emissions_for([Utterance("long", path)], cache)[0]
    report("file, without the detector", decode(whole).words)
    for engine, decoder in zip(engines, decoders, strict=True):
        report(f"file, {engine}", decoder.decode(detected(whole, audio)).words)

    for step in options.steps:
        model.network  # noqa: B018 (It is loaded outside the timing.)
        start = time.process_time()
        batches = streamed(model, audio, step)
        load = (time.process_time() - start) / sum(map(len, sounds[some])) * RATE
        print(f"step {step}: the acoustic model takes {load:.2f} core-seconds a second of speech")
        for engine, decoder in zip(engines, decoders, strict=True):
            live, timed = decoder.start(), []
            for now, frames in batches:
                live.push(frames)
                timed += [(word, now) for word in live.take()]
            timed += [(word, now) for word in live.finish().words]
            report(f"  pipe, {engine}", [word for word, _ in timed])
            delays = np.percentile([now - frame * word.end for word, now in timed], [50, 95, 100])
            print("    delay: median {:.1f} s, 95% under {:.1f}, longest {:.1f}".format(*delays))


if __name__ == "__main__":
    main()

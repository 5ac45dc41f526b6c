"""Making a few people's read sentences sound like many people talking in ordinary rooms."""

from collections.abc import Callable, Sequence

import numpy as np
import soxr
from numpy.random import Generator

from asr.acoustic.pauses import MARGIN_FRAMES, sounding, split_frames
from asr.data.audio import SAMPLE_RATE, Samples

_VOICE_SCALE = (0.86, 1.16)  # Pitch and formants.
_SPEED = (0.95, 1.5)  # People talk about 1.4 times as fast as they read sentences aloud.
_ROOM_CHANCE, _NOISE_CHANCE, _BABBLE_CHANCE, _NARROW_CHANCE = 0.6, 0.7, 0.35, 0.2
_REVERBERATION_SECONDS = (0.15, 0.8)
_DIRECT_TO_ECHO_DB = (-2.0, 12.0)
_SPEECH_TO_NOISE_DB = (6.0, 28.0)
_SPEECH_TO_BABBLE_DB = (12.0, 28.0)
_BABBLE_VOICES = 3
_CUTOFF_HZ = (3400, 7000)


def augment(
    clips: Sequence[Samples], other_clip: Callable[[], Samples], random: Generator
) -> tuple[Samples, float]:
    """The clips run together in a new voice and room, and the tempo at which to analyse them."""
    wave = _run_together(clips, random)
    scale = np.exp(random.uniform(*np.log(_VOICE_SCALE)))
    wave = soxr.resample(wave, SAMPLE_RATE * scale, SAMPLE_RATE)
    if random.random() < _ROOM_CHANCE:
        wave = _reverberate(wave, random)
    if random.random() < _BABBLE_CHANCE:
        voices = [_unit(np.resize(other_clip(), len(wave))) for _ in range(_BABBLE_VOICES)]
        babble = sum(np.roll(voice, random.integers(len(wave))) for voice in voices)
        wave = _mix(wave, _reverberate(np.asarray(babble), random), _SPEECH_TO_BABBLE_DB, random)
    if random.random() < _NOISE_CHANCE:
        wave = _mix(wave, noise(len(wave), random), _SPEECH_TO_NOISE_DB, random)
    if random.random() < _NARROW_CHANCE:
        rate = 2 * random.uniform(*_CUTOFF_HZ)
        wave = soxr.resample(soxr.resample(wave, SAMPLE_RATE, rate), rate, SAMPLE_RATE)
    return 0.05 * _unit(wave), random.uniform(*_SPEED) / scale


def noise(length: int, random: Generator) -> Samples:
    """Noise of a random colour, from white to brown, with random peaks and dips."""
    size = 1 << length.bit_length()
    octaves = np.log2(np.maximum(np.fft.rfftfreq(size, 1 / SAMPLE_RATE), 60) / 60)
    ripple = np.interp(octaves, np.linspace(0, octaves[-1], 10), random.normal(0, 4, 10))
    gain = 10 ** ((ripple - random.uniform(0, 6) * octaves) / 20)
    return _unit(np.fft.irfft(np.fft.rfft(random.normal(size=size)) * gain)[:length])


def _run_together(clips: Sequence[Samples], random: Generator) -> Samples:
    """One clip after another at one loudness, most with hardly a pause between them."""
    pieces = []
    for clip in clips:
        frames = split_frames(clip)
        kept = sounding(frames, margin=random.choice([1, 2, 4, MARGIN_FRAMES]))
        pieces.append(_unit(frames[kept].ravel() if kept.any() else clip))
    return np.concatenate(pieces)


def _reverberate(wave: Samples, random: Generator) -> Samples:
    """Polack's model of a room: the direct sound, then noise that dies away by 60 dB."""
    length = int(random.uniform(*_REVERBERATION_SECONDS) * SAMPLE_RATE)
    response = random.normal(size=length) * np.logspace(0, -3, length)
    response[: random.integers(30, 200)] = 0
    response /= np.linalg.norm(response)
    response[0] = 10 ** (random.uniform(*_DIRECT_TO_ECHO_DB) / 20)
    size = 1 << (len(wave) + length).bit_length()
    return _unit(np.fft.irfft(np.fft.rfft(wave, size) * np.fft.rfft(response, size))[: len(wave)])


def _mix(wave: Samples, other: Samples, ratio: tuple[float, float], random: Generator) -> Samples:
    return _unit(_unit(wave) + _unit(other) * 10 ** (-random.uniform(*ratio) / 20))


def _unit(wave: np.typing.ArrayLike) -> Samples:
    samples = np.asarray(wave, np.float32)
    return np.asarray(samples / (samples.std() + 1e-9), np.float32)

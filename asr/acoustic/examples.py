"""Training examples: runs of one speaker's clips, augmented, then encoded once and kept on disk."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from asr.acoustic.augment import augment, noise
from asr.acoustic.encoder import Encoder, filter_banks
from asr.acoustic.hub import model_revision
from asr.acoustic.int8 import int8_supported
from asr.acoustic.keys import clip_keys
from asr.acoustic.runtime import map_on_device
from asr.data.audio import SAMPLE_RATE, Samples, read_audio
from asr.data.utterance import Seconds, Utterance
from asr.io.outputs import write_binary
from asr.runtime.digests import digest_of
from asr.runtime.progress import track
from asr.runtime.sources import sources_of

_RUN: tuple[Seconds, Seconds] = (1.0, 14.0)
_NOISE_ONLY: tuple[Seconds, Seconds] = (0.2, 4.0)
_RUNS_PER_NOISE_ONLY = 50


@dataclass(frozen=True)
class Example:
    clips: tuple[int, ...]  # Indices of utterances. With none, it is noise, to be left unwritten.
    seed: int


def plan_examples(
    utterances: Sequence[Utterance],
    lengths: Sequence[Seconds],
    copies: int,
    speaker_seconds: Seconds,
    random: Generator,
) -> list[Example]:
    """Each clip once, and up to `copies` times while its speaker stays under `speaker_seconds`."""
    speakers = defaultdict(list)
    for index, utterance in enumerate(utterances):
        speakers[utterance.speaker or utterance.id].append(index)
    runs: list[list[int]] = []
    for clips in speakers.values():
        fitting = int(speaker_seconds / sum(lengths[clip] for clip in clips))
        for _ in range(max(1, min(copies, fitting))):
            room = 0.0
            for clip in random.permutation(clips).tolist():
                if room < lengths[clip] / 2:
                    runs.append([])
                    room = random.uniform(*_RUN)
                runs[-1].append(clip)
                room -= lengths[clip]
    runs += [[]] * (len(runs) // _RUNS_PER_NOISE_ONLY)
    order = random.permutation(len(runs))
    return [Example(tuple(runs[index]), int(random.integers(2**62))) for index in order]


def encode_examples(
    examples: Sequence[Example],
    utterances: Sequence[Utterance],
    encoder_folder: Path,
    layers: Sequence[int],
    device: torch.device,
    folder: Path,
) -> list[Path]:
    """The file of each example's features. Those already in `folder` are not computed again."""
    int8 = int8_supported(device)
    how = sources_of(__name__).digest, device.type, int8
    source = digest_of([how, model_revision(encoder_folder), list(layers), clip_keys(utterances)])
    files = [folder / f"{digest_of([source, item.clips, item.seed])}.npy" for item in examples]
    missing = [index for index, file in enumerate(files) if not file.exists()]
    if missing:
        encoder = Encoder(encoder_folder, layers, device, int8)

        def encode(index: int) -> None:
            features = encoder(_banks(examples[index], utterances))
            with write_binary(files[index]) as out:
                np.save(out, features.half().cpu().numpy())

        for _ in track(map_on_device(encode, missing, device), "encoding examples", len(missing)):
            pass
    return files


def _banks(example: Example, utterances: Sequence[Utterance]) -> Tensor:
    """The encoder's input, which depends on nothing but the example and the audio."""
    random = np.random.default_rng(example.seed)
    if not example.clips:
        return filter_banks(0.01 * noise(int(random.uniform(*_NOISE_ONLY) * SAMPLE_RATE), random))

    def read(index: int) -> Samples:
        clip = utterances[index]
        return read_audio(clip.audio, SAMPLE_RATE, clip.offset, clip.duration)

    def other_clip() -> Samples:
        return read(int(random.integers(len(utterances))))

    return filter_banks(*augment([read(index) for index in example.clips], other_clip, random))

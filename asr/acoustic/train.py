"""The recipe of a compact model: check, augment, encode, fit a head, save."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from asr.acoustic.description import HeadDescription
from asr.acoustic.hub import fetch_encoder
from asr.acoustic.keys import clip_keys
from asr.acoustic.settings import TrainingSettings
from asr.data.audio import check_audio, refuse_clips
from asr.data.utterance import Seconds, Utterance
from asr.errors import InputError, require_extra
from asr.io.files import PathLike
from asr.io.outputs import atomic_path
from asr.runtime.digests import digest_of
from asr.runtime.sources import sources_of

_CLIP: tuple[Seconds, Seconds] = (0.1, 40.0)
_MAX_LETTERS_A_SECOND = 40


def train_acoustic(
    utterances: Sequence[Utterance],
    out: PathLike,
    normalize: Callable[[str], str],
    cache: PathLike,
    settings: TrainingSettings | None = None,
) -> HeadDescription:
    """Train a compact model and write it to `out`, a .safetensors file.

    The letters of the transcripts, after `normalize`, are its alphabet. Features (about 0.7 GB for
    an hour) and checkpoints go in `cache`, from which an interrupted run goes on.
    """
    settings = settings or TrainingSettings()
    if Path(out).suffix != ".safetensors":
        raise InputError(f"{out}: a compact model's name ends in .safetensors; rename it")
    require_extra("speech", "torch", "torchaudio", "safetensors")
    texts = _transcripts(utterances, normalize)
    source = clip_keys(utterances)
    lengths = check_audio(utterances)
    _check_lengths(utterances, texts, lengths)

    from asr.acoustic.examples import encode_examples, plan_examples
    from asr.acoustic.fit import fit_head
    from asr.acoustic.head import save_head
    from asr.acoustic.runtime import choose_device, memory_of

    device = choose_device(settings.device, "training.device")
    # The output is opened early, to refuse an unwritable place at once.
    with atomic_path(out) as scratch, memory_of(device, "training.device"):
        encoder = fetch_encoder(settings.encoder)
        random = np.random.default_rng(settings.seed)
        speaker_seconds = 60 * settings.speaker_minutes
        examples = plan_examples(utterances, lengths, settings.copies, speaker_seconds, random)
        files = encode_examples(examples, utterances, encoder, settings.layers, device, Path(cache))
        labels = ["", " ", *sorted(set("".join(texts)) - {" "})]
        runs = [" ".join(texts[clip] for clip in item.clips if texts[clip]) for item in examples]
        targets = [[labels.index(letter) for letter in run] for run in runs]
        description = HeadDescription(
            labels=labels,
            encoder=str(encoder.resolve()) if Path(settings.encoder).is_dir() else settings.encoder,
            layers=sorted(set(settings.layers)),
            feature_size=np.load(files[0], mmap_mode="r").shape[1],
            width=settings.width,
            blocks=settings.blocks,
            training={"clips": len(source), "seconds": round(sum(lengths)), **asdict(settings)},
        )
        names = [file.name for file in files]
        run = digest_of([sources_of(__name__).digest, names, targets, asdict(settings)])
        checkpoint = Path(cache) / f"{run}.safetensors"
        head = fit_head(description, files, targets, settings, device, checkpoint)
        save_head(head, description, scratch)
    return description


def _transcripts(utterances: Sequence[Utterance], normalize: Callable[[str], str]) -> list[str]:
    texts = []
    for utterance in utterances:
        if utterance.text is None or "{" in utterance.text:
            raise InputError(
                f"{utterance.id}: training needs one transcript, without {{ a / b }}; give it one"
            )
        texts.append(" ".join(normalize(utterance.text).split()))
    if not any(texts):
        raise InputError("no transcript has any words; train on a manifest with transcripts")
    return texts


def _check_lengths(
    utterances: Sequence[Utterance], texts: Sequence[str], lengths: Sequence[Seconds]
) -> None:
    shortest, longest = _CLIP
    faults = []
    for utterance, text, length in zip(utterances, texts, lengths, strict=True):
        if not shortest <= length <= longest:
            faults.append(
                f"{utterance.id}: lasts {length:.2f} s; train on {shortest} to {longest:g} s"
            )
        elif len(text) > _MAX_LETTERS_A_SECOND * length:
            faults.append(f"{utterance.id}: too much text for {length:.1f} s; check its transcript")
    refuse_clips(faults)

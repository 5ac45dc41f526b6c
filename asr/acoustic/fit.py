"""Fitting a CTC head to stored features, with a checkpoint after every epoch."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from asr.acoustic.description import HeadDescription
from asr.acoustic.head import Head
from asr.acoustic.settings import TrainingSettings
from asr.io.outputs import write_binary
from asr.runtime.progress import track

_log = logging.getLogger(__name__)

_BATCH_FRAMES = 800
_WARM_UP_SHARE = 0.06
_WEIGHT_DECAY = 0.1
_STATISTICS_EXAMPLES = 300
_TEMPO = (0.9, 1.35)
_CHANNEL_DROPOUT = 0.2
_MASKED_SHARE, _MASK_FRAMES = 0.15, 4
# Each example is blurred with a little of another, which is far cheaper than encoding more copies.
_MAX_BLEND = 0.4


def fit_head(
    description: HeadDescription,
    files: Sequence[Path],
    targets: Sequence[Sequence[int]],
    settings: TrainingSettings,
    device: torch.device,
    checkpoint: Path,
) -> Head:
    """Train on each file's features and label indices; a rerun goes on from `checkpoint`."""
    torch.manual_seed(settings.seed)
    head = Head(description, settings.dropout)
    head.mean, head.deviation = _statistics(files[:_STATISTICS_EXAMPLES])
    head.to(device)
    optimizer = torch.optim.AdamW(
        head.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
    )
    frames = np.array([len(np.load(file, mmap_mode="r")) for file in files])
    done = _restore(checkpoint, head, optimizer) if checkpoint.exists() else 0
    for epoch in range(done, settings.epochs):
        # Seeding each epoch makes a resumed run the same as an unbroken one.
        random = np.random.default_rng([settings.seed, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        batches, total = _batches(frames, random), 0.0
        for step, batch in enumerate(track(batches, f"epoch {epoch + 1}")):
            progress = (epoch + (step + 0.5) / len(batches)) / settings.epochs
            share = min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))
            optimizer.param_groups[0]["lr"] = settings.learning_rate * share
            tempo = random.uniform(*_TEMPO)
            features = [_load(files[index], tempo).to(device) for index in batch]
            loss = _loss(head, features, [targets[index] for index in batch])
            optimizer.zero_grad()
            torch.autograd.backward(loss / _BATCH_FRAMES)
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimizer.step()
            total += loss.item()
        per_letter = total / sum(map(len, targets))
        _log.info("epoch %d of %d: loss %.3f a letter", epoch + 1, settings.epochs, per_letter)
        _save(checkpoint, head, optimizer, epoch + 1)
    return head.eval()


def _statistics(files: Sequence[Path]) -> tuple[Tensor, Tensor]:
    sample = torch.from_numpy(np.concatenate([np.load(file)[::4] for file in files])).float()
    return sample.mean(0), sample.std(0, correction=0) + 1e-3


def _batches(frames: np.typing.NDArray[np.int_], random: Generator) -> list[list[int]]:
    """Examples of about one length together, in random order."""
    batches: list[list[int]] = [[]]
    for index in np.argsort(frames * random.uniform(0.92, 1.08, len(frames))).tolist():
        if len(batches[-1]) * frames[index] >= _BATCH_FRAMES:
            batches.append([])
        batches[-1].append(index)
    return [batches[index] for index in random.permutation(len(batches))]


def _load(file: Path, tempo: float) -> Tensor:
    features = np.load(file, mmap_mode="r")
    return torch.from_numpy(features[np.arange(0, len(features) - 0.5, tempo).astype(int)])


def _loss(head: Head, examples: list[Tensor], targets: list[Sequence[int]]) -> Tensor:
    lengths = torch.tensor([len(example) for example in examples])
    features = _distort(pad_sequence(examples, batch_first=True).float(), head.mean)
    log_probs = head(features, lengths.to(features.device)).log_softmax(-1)
    return functional.ctc_loss(
        log_probs.transpose(0, 1),
        torch.tensor([label for target in targets for label in target], dtype=torch.long),
        lengths,
        torch.tensor([len(target) for target in targets]),
        reduction="sum",
        zero_infinity=True,
    )


def _distort(features: Tensor, mean: Tensor) -> Tensor:
    clips, frames, size = features.shape
    device = features.device
    features -= mean
    blend = torch.rand(clips, 1, 1, device=device) * _MAX_BLEND
    features.addcmul_(features.roll(1, 0), blend)
    channels = functional.dropout(torch.ones(clips, 1, size, device=device), _CHANNEL_DROPOUT)
    spans = torch.rand(clips, frames // _MASK_FRAMES + 1, 1, device=device) > _MASKED_SHARE
    features *= spans.repeat_interleave(_MASK_FRAMES, 1)[:, :frames]
    return features.mul_(channels).add_(mean)


def _save(path: Path, head: Head, optimizer: torch.optim.Optimizer, epochs: int) -> None:
    tensors = {"epochs": torch.tensor(epochs), **head.state_dict()}
    for name, parameter in head.named_parameters():
        tensors |= {f"{name}/{part}": value for part, value in optimizer.state[parameter].items()}
    with write_binary(path) as out:
        out.write(save({name: value.contiguous() for name, value in tensors.items()}))


def _restore(path: Path, head: Head, optimizer: torch.optim.Optimizer) -> int:
    tensors = load_file(path, device=str(head.mean.device))
    head.load_state_dict({name: tensors[name] for name in head.state_dict()})
    for name, parameter in head.named_parameters():
        parts = ("step", "exp_avg", "exp_avg_sq")
        optimizer.state[parameter] = {part: tensors[f"{name}/{part}"].clone() for part in parts}
    _log.info("resuming after epoch %d", tensors["epochs"])
    return int(tensors["epochs"])

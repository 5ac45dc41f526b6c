"""What users choose about running and training acoustic models."""

from dataclasses import dataclass

from asr.errors import InputError, check_ranges

PRECISIONS = ("auto", "int8", "float32")


@dataclass(frozen=True)
class AcousticSettings:
    device: str = "auto"  # auto (CUDA if it works), cpu, cuda, cuda:1 or mps.
    precision: str = "auto"  # auto (int8 where it was measured to do no harm), int8 or float32.
    batch_size: int = 0  # Clips in a padded batch; 0 is 8 on a GPU and 1 on a CPU.
    revision: str | None = None  # Branch, tag or commit of a Hugging Face model.
    adapter: str | None = None  # The language adapter of an MMS model, such as fas.

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise InputError(f"acoustic.precision={self.precision}: choose {', '.join(PRECISIONS)}")
        _check_ranges("acoustic", self, batch_size=(0, 256))


@dataclass(frozen=True)
class TrainingSettings:
    # A w2v-BERT model: a hub name with its revision, or a folder.
    encoder: str = "facebook/w2v-bert-2.0@da985ba0987f70aaeb84a80f2851cfac8c697a7b"
    layers: tuple[int, ...] = (10, 14)  # The encoder layers that the head reads.
    copies: int = 3  # The most augmented copies of a clip.
    speaker_minutes: float = 15.0  # A speaker's clips are copied only up to this total.
    width: int = 256  # Channels of the head.
    blocks: int = 3  # Convolution blocks of the head.
    dropout: float = 0.15
    epochs: int = 16
    learning_rate: float = 0.002
    seed: int = 0
    device: str = "auto"  # As for recognition.

    def __post_init__(self) -> None:
        _check_ranges(
            "training",
            self,
            copies=(1, 100),
            speaker_minutes=(0, 10**6),
            width=(8, 2048),
            blocks=(0, 24),
            dropout=(0, 0.9),
            epochs=(1, 10_000),
            learning_rate=(1e-8, 1),
            seed=(0, 2**32),
        )


def _check_ranges(group: str, settings: object, **ranges: tuple[float, float]) -> None:
    try:
        check_ranges(settings, **ranges)
    except InputError as error:
        raise InputError(f"{group}.{error}") from None

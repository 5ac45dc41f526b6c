"""What a user can set for training."""

from dataclasses import dataclass, field

from asr.errors import check_ranges


@dataclass(frozen=True)
class NetworkSettings:
    width: int = 88  # numbers in a word vector and in each LSTM direction
    epochs: int = 20
    learning_rate: float = 0.005
    dropout: float = 0.3
    feature_dropout: float = 0.25
    batch_words: int = 500
    min_count: int = 2  # sightings that a feature needs; more gives a smaller file
    ezafe: bool = True  # join Ezafe to the tags; false is the paper's baseline
    gold_tags: bool = False  # teach the parser on the treebank's tags, not the tagger's
    seed: int = 1

    def check(self) -> None:
        check_ranges(
            self,
            width=(6, 1024),
            epochs=(1, 10_000),
            learning_rate=(1e-6, 0.1),
            dropout=(0, 0.9),
            feature_dropout=(0, 0.9),
            batch_words=(1, 100_000),
            min_count=(1, 1000),
            seed=(0, 2**63),
        )


@dataclass(frozen=True)
class TrainSettings:
    treebanks: tuple[str, ...] = ()  # CoNLL-U or CoNLL-X; the model parses as these do
    informal_treebanks: tuple[str, ...] = ()  # it parses sentences like these as they do
    other_treebanks: tuple[str, ...] = ()  # in other conventions; a .tsv is a word and UPOS a line
    dev: tuple[str, ...] = ()  # to report accuracy on; without it a tenth is held out
    marked: str | None = None  # vowel-marked text that gives Ezafe for the sentences it has
    text: tuple[str, ...] = ()  # raw text, which a teacher labels for the model to learn from
    informal_text: tuple[str, ...] = ()  # the same, labelled as informal_treebanks would be
    encoder: str | None = None  # a BERT-like model for the teacher to read; needs the speech extra
    bfloat16: bool = False  # for the encoder; quicker only on a processor that has it
    treebank_repeats: int = (
        2  # showings an epoch of other_treebanks beside text; the rest get twice
    )
    network: NetworkSettings = field(default_factory=NetworkSettings)
    teacher: NetworkSettings = field(
        default_factory=lambda: NetworkSettings(
            width=160, epochs=10, learning_rate=0.002, batch_words=350
        )
    )
    encoding: str = "utf-8"

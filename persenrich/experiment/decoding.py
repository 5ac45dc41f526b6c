"""The stages that turn log-probabilities into text: tuning the weights, and decoding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

from asr.acoustic import WhisperModel
from asr.data import Utterance
from asr.decode import (
    Decoder,
    DecoderSettings,
    Hypothesis,
    Join,
    Tuning,
    build_decoder,
    tune_weights,
)
from asr.decode.vocabulary import Respell
from asr.lm import read_words
from asr.runtime.progress import track
from asr.score import Scorer, Transcript
from persenrich.experiment.model_files import ModelFile, is_arabic
from persenrich.experiment.spelling import folded_and_joined, half_space_habit, is_persian, joined
from persenrich.experiment.stages import fingerprint, stores_value
from persenrich.experiment.workspace import Workspace
from persenrich.text import ZWNJ, normalize, normalize_for_scoring
from persenrich.text.letters import fold_letters

if TYPE_CHECKING:
    from asr.decode.whisper.decoder import WhisperDecoder


@dataclass(frozen=True)
class SpeechSet:
    """Clips, with what the acoustic model made of them."""

    name: str
    utterances: Sequence[Utterance]
    emissions: Sequence[Any]  # or what Whisper's encoder gives
    clip_keys: Sequence[str]  # each stands for a clip's sound and the acoustic model

    def part(self, name: str, start: int, stop: int) -> "SpeechSet":
        span = slice(start, stop)
        return SpeechSet(name, self.utterances[span], self.emissions[span], self.clip_keys[span])

    @cached_property
    def references(self) -> list[Transcript]:
        return [Transcript(each.id, each.text or "", each.speaker) for each in self.utterances]

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.references, normalize_for_scoring, ZWNJ)

    @cached_property
    def key(self) -> str:
        return fingerprint(self.name, self.clip_keys, self.references)

    def decode(
        self, space: Workspace, decoder: "Decoder | WhisperDecoder", count: int = 1
    ) -> Iterator[list[Hypothesis]]:
        """The best `count` hypotheses for each clip."""
        lists = decoder.stream(self.emissions, count, space.executor)
        return track(lists, f"decoding {self.name}", len(self.emissions))


@dataclass(frozen=True)
class Search:
    """All that decides a clip's text, but for the clip. With no more than labels, it is greedy."""

    labels: list[str]
    model: ModelFile | None = None
    settings: DecoderSettings = DecoderSettings(engine="greedy")  # noqa: RUF009 (It is frozen.)
    half_space: str = "keep"
    hotwords: tuple[str, ...] = ()

    @cached_property
    def respell(self) -> Respell | None:
        """What spells the model's words as the labels do."""
        keeps = self.half_space == "keep"
        if self.model and is_persian(self.labels) and is_arabic(read_words(self.model.path)):
            return fold_letters if keeps else folded_and_joined
        return None if keeps else joined

    def decoder(self, joins: Sequence[Join] = ()) -> Decoder:
        path = self.model.path if self.model else None
        return build_decoder(
            self.labels,
            path,
            self.settings,
            respell=self.respell,
            hotwords=self.hotwords,
            joins=joins,
        )

    def tuning(self, space: Workspace, dev: SpeechSet) -> Tuning:
        assert self.model
        return tune_weights(
            self.labels,
            self.model.path,
            list(dev.emissions),
            dev.scorer.wer,
            self.settings,
            respell=self.respell,
            hotwords=self.hotwords,
            executor=space.executor,
        )


@dataclass(frozen=True)
class WhisperSearch:
    """The same for Whisper. With no more than that, it is Whisper's own greedy decoding."""

    whisper: WhisperModel
    model: ModelFile | None = None
    settings: DecoderSettings = DecoderSettings()  # noqa: RUF009
    hotwords: tuple[str, ...] = ()

    def decoder(self) -> "WhisperDecoder":
        from asr.decode.whisper.decoder import WhisperDecoder
        from asr.decode.whisper.readings import Spelling

        path, spelling = self.model.path if self.model else None, Spelling(in_one_form, normalize)
        return WhisperDecoder(
            self.whisper, path, self.settings, spelling=spelling, hotwords=self.hotwords
        )

    def tuning(self, space: Workspace, dev: SpeechSet) -> Tuning:
        return self.decoder().tune(dev.emissions, dev.scorer.wer)


AnySearch = Search | WhisperSearch


def in_one_form(text: str) -> str:
    return fold_letters(text).lower()


class Tuned(TypedDict):
    weights: dict[str, float]
    trials: list[dict[str, float]]  # empty if there was no dev set


@stores_value("scores")
def judge_half_space(space: Workspace, labels: list[str], sample: SpeechSet) -> str:
    greedy = Search(labels).decoder()
    return half_space_habit(labels, (greedy.decode(each).text for each in sample.emissions))


@stores_value("weights")
def tune(space: Workspace, search: AnySearch, dev: SpeechSet) -> Tuned:
    """The weights that `search` gives, and the best on `dev` of those that it leaves open."""
    tuning = search.tuning(space, dev)
    trials = [{**each._asdict(), "on_grid": each in tuning.surface} for each in tuning.trials]
    return Tuned(weights=tuning.settings.weights._asdict(), trials=trials)


@stores_value("scores")
def first_pass(space: Workspace, search: AnySearch, speech: SpeechSet, pause: int) -> list[str]:
    """What is heard in the clips, as a line for each stretch between pauses of so many frames."""
    lines: list[str] = []
    for best, *_ in speech.decode(space, search.decoder()):
        end = -pause
        for word in best.words:
            if word.start - end >= pause:
                lines.append(word.text)
            else:
                lines[-1] += f" {word.text}"
            end = word.end
    return lines


@stores_value("scores")
def decode_set(
    space: Workspace, search: AnySearch, speech: SpeechSet, nbest: int
) -> tuple[list[str], float | None]:
    """Each clip's text, and if `nbest` is above 1, the oracle WER of that many hypotheses."""
    decoder = search.decoder()
    best = [found[0].text for found in speech.decode(space, decoder)]
    oracle = None
    if nbest > 1:
        lists = zip(best, speech.decode(space, decoder, nbest), strict=True)
        oracle = speech.scorer.oracle_wer([[b, *(h.text for h in n)] for b, n in lists])
    return best, oracle

"""Transcribing a pipe: each line of text is given as soon as its words are final."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from asr.acoustic.model import NeuralModel
from asr.acoustic.streaming import STEP, stream_emissions
from asr.data import Utterance
from asr.data.audio import Samples
from asr.data.pipe import RawAudio, is_pipe
from asr.decode import Hypothesis, Word
from asr.decode.joining import JOINED_WITHIN
from asr.errors import InputError, check_ranges
from asr.io.files import format_suffix
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.decoding import Search
from persenrich.experiment.export import knows_habit
from persenrich.experiment.keys import Keys
from persenrich.experiment.options import acoustic_model
from persenrich.experiment.pipeline import prepare
from persenrich.experiment.spelling import joins_for
from persenrich.experiment.transcripts import Transcription

_log = logging.getLogger(__name__)

_MANIFESTS = (".jsonl", ".json", ".csv", ".tsv")
_PAUSE_SECONDS = 0.6  # Then all words are final, with any decoder and any length of frame.


@dataclass
class PipeSettings:
    step: float = STEP  # seconds of unbroken speech after which the acoustic model is run
    rate: int | None = None  # of raw samples, which have no header
    encoding: str = "s16le"
    channels: int = 1

    def raw(self) -> RawAudio | None:
        """How to read the samples, if they are raw. This checks all the settings."""
        try:
            check_ranges(self, step=(0.5, 20))
            if self.rate is None and replace(self, step=STEP) != PipeSettings():
                raise InputError("rate is missing; give that of the raw samples, such as 16000")
            return None if self.rate is None else RawAudio(self.rate, self.encoding, self.channels)
        except InputError as error:
            raise InputError(f"pipe.{error}") from None


def piped(audio: Paths) -> str | None:
    """The pipe that `audio` names, if it does."""
    sources = as_sources(audio)
    pipes = [each for each in sources if is_pipe(each) and format_suffix(each) not in _MANIFESTS]
    if pipes and len(sources) > 1:
        raise InputError(f"{pipes[0]}: a pipe is transcribed alone; give it as the only audio=")
    return str(pipes[0]) if pipes else None


class Listener:
    """The models that `keys` choose, loaded and ready for sound."""

    def __init__(self, keys: Keys, step: float = STEP) -> None:
        if keys.nbest > 1:
            raise InputError("a pipe gets one hypothesis; leave out nbest=, or give a file")
        self._step, self._detects = step, keys.detect_speech
        acoustic = acoustic_model(keys.acoustic)
        if not isinstance(acoustic, NeuralModel):
            raise InputError(
                "a pipe needs a CTC model to run; choose one, such as acoustic=compact"
            )
        model, recognizer = prepare(replace(keys, acoustic=acoustic), {})
        assert recognizer
        search = recognizer.fitted(model)[1] if model else recognizer.tuned(None)[0]
        assert isinstance(search, Search)
        # With no clips to show the model's habit, any word may have been heard in parts.
        joins = joins_for(recognizer.half_space if knows_habit(keys) else "space")
        self.acoustic, self._decoder = acoustic, search.decoder(joins)
        _ = acoustic.network  # Loaded now, so that the first words do not wait for it.

    def lines(self, blocks: Iterable[Samples], name: str = "-") -> Iterator[Transcription]:
        """The words in blocks of samples at `acoustic.rate`, a few at a time.

        If the blocks end in an error, all that was heard is given before it is raised.
        """
        faults: list[InputError] = []

        def sound() -> Iterator[Samples]:
            try:
                yield from blocks
            except InputError as error:
                faults.append(error)

        _log.info("listening; unbroken speech is heard every %g s", self._step)
        pause = max(round(_PAUSE_SECONDS / self.acoustic.frame_seconds), JOINED_WITHIN + 2)
        live, frames = self._decoder.start(pause), 0
        for emissions in stream_emissions(self.acoustic, sound(), self._step, self._detects):
            live.push(emissions)
            frames += len(emissions)
            if words := live.take():
                yield self._line(words, frames, name)
        if rest := live.finish().words:
            yield self._line(rest, frames, name)
        if faults:
            raise faults[0]

    def _line(self, words: Sequence[Word], frames: int, name: str) -> Transcription:
        frame = self.acoustic.frame_seconds
        start, length = words[0].start * frame, (words[-1].end - words[0].start) * frame
        row = {"audio_filepath": name, "offset": round(start, 3), "duration": round(length, 3)}
        found = Hypothesis(" ".join(word.text for word in words), tuple(words), 0.0, 0.0)
        clip = Utterance(name, Path(name), row=row)
        return Transcription.of(clip, [found], frame, "keep")._replace(end=frames * frame)

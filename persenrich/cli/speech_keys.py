"""The settings of every command that decodes speech. See conf/keys/speech.yaml."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from asr.data import Utterance, read_manifest
from asr.errors import InputError
from asr.io.files import read_lines
from persenrich.cli.keys import Option, Paths
from persenrich.cli.lm_keys import LmKeys
from persenrich.cli.paths import as_sources
from persenrich.experiment.corpus import keys_prefixed
from persenrich.experiment.speech import Recognizer, SpeechSettings
from persenrich.text import normalize


@dataclass
class SpeechKeys(LmKeys):
    speech_dev: Paths
    hotwords: str | None
    half_space: str
    acoustic: Option
    decoder: Option

    def read_clips(self, path: str, need_text: bool = True) -> list[Utterance]:
        with keys_prefixed("text_"):
            return read_manifest(
                path, self.text_encoding, need_text=need_text, column=self.text_column
            )

    def recognizer(self, sets: Mapping[str, Sequence[Utterance]]) -> Recognizer:
        dev = [clip for path in as_sources(self.speech_dev) for clip in self.read_clips(path)]
        settings = SpeechSettings(self.decoder, self.half_space, self._hotwords())
        return Recognizer(self.acoustic.load(), sets, dev, settings, self.workspace())

    def _hotwords(self) -> tuple[str, ...]:
        if not self.hotwords:
            return ()
        with keys_prefixed("text_"):
            phrases = tuple(
                filter(None, map(normalize, read_lines(self.hotwords, self.text_encoding)))
            )
        if not phrases:
            raise InputError(f"{self.hotwords}: holds no words; list one hotword on each line")
        return phrases

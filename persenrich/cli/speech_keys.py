"""The settings of every command that decodes speech. See conf/keys/speech.yaml."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from asr.data import Utterance, read_manifest
from asr.errors import InputError, require_kenlm
from asr.io.files import read_lines
from asr.io.rows import settings_named
from persenrich.cli.groups import NoLm
from persenrich.cli.keys import Option, Paths
from persenrich.cli.lm_keys import TEXT_KEYS, LmKeys
from persenrich.cli.paths import as_sources
from persenrich.experiment.speech import Recognizer, SpeechSettings
from persenrich.text import normalize
from persenrich.text.language import check_words


@dataclass
class SpeechKeys(LmKeys):
    speech_dev: Paths
    hotwords: str | None
    half_space: str
    acoustic: Option
    decoder: Option

    def read_clips(self, path: str, need_text: bool = True) -> list[Utterance]:
        with settings_named(**TEXT_KEYS):
            clips = read_manifest(
                path, self.text_encoding, need_text=need_text, column=self.text_column
            )
            if need_text:
                check_words(path, (clip.text or "" for clip in clips))
        return clips

    def recognizer(self, sets: Mapping[str, Sequence[Utterance]]) -> Recognizer:
        if self.decoder.engine == "pyctcdecode" and not isinstance(self.lm, NoLm):
            require_kenlm("choose the fast decoder (decoder=fast)")  # Before the model is built.
        dev = [clip for path in as_sources(self.speech_dev) for clip in self.read_clips(path)]
        settings = SpeechSettings(self.decoder, self.half_space, self._hotwords())
        return Recognizer(self.acoustic.load(), sets, dev, settings, self.workspace())

    def _hotwords(self) -> tuple[str, ...]:
        if not self.hotwords:
            return ()
        with settings_named(**TEXT_KEYS):
            phrases = tuple(
                filter(None, map(normalize, read_lines(self.hotwords, self.text_encoding)))
            )
        if not phrases:
            raise InputError(f"{self.hotwords}: holds no words; list one hotword on each line")
        return phrases

"""Manifests, audio and subtitles."""

from asr.data.audio import audio_seconds, check_audio, read_audio, stream_audio
from asr.data.cues import Cue, TimedWord, break_cues
from asr.data.manifest import read_manifest
from asr.data.subtitles import write_subtitles
from asr.data.utterance import Seconds, Utterance

__all__ = [
    "Cue",
    "Seconds",
    "TimedWord",
    "Utterance",
    "audio_seconds",
    "break_cues",
    "check_audio",
    "read_audio",
    "read_manifest",
    "stream_audio",
    "write_subtitles",
]

"""Manifests, audio and subtitles."""

from asr.data.audio import audio_seconds, check_audio, read_audio, stream_audio
from asr.data.manifest import read_manifest
from asr.data.subtitles import write_srt
from asr.data.utterance import Seconds, Utterance

__all__ = [
    "Seconds",
    "Utterance",
    "audio_seconds",
    "check_audio",
    "read_audio",
    "read_manifest",
    "stream_audio",
    "write_srt",
]

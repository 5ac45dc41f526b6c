"""The stage that keeps music, noise and silence from the decoder."""

import logging
from dataclasses import replace

from asr.acoustic import Emissions
from asr.acoustic.cache import LazyEmissions
from asr.acoustic.detector import speech_spans
from asr.acoustic.model import NeuralModel
from asr.acoustic.windows import keep_spans
from asr.data import stream_audio
from asr.runtime.progress import track
from persenrich.experiment.decoding import SpeechSet
from persenrich.experiment.stages import fingerprint, stores_value
from persenrich.experiment.workspace import Workspace

_log = logging.getLogger(__name__)


def only_speech(space: Workspace, acoustic: object, clips: SpeechSet) -> SpeechSet:
    """The clips with blank frames wherever nobody speaks.

    Saved emissions have no audio, and Whisper was given only the speech.
    """
    if not isinstance(acoustic, NeuralModel):
        return clips
    found = find_speech(space, clips)
    if empty := [each.id for each, spans in zip(clips.utterances, found, strict=True) if not spans]:
        others = f" or in {len(empty) - 1} more" if empty[1:] else ""
        _log.info("no speech in %s%s; detect_speech=false decodes all sounds", empty[0], others)

    def read(index: int) -> Emissions:
        heard = clips.emissions[index]
        return keep_spans(heard, found[index], acoustic.frame_seconds, acoustic.labels)

    keys = [fingerprint(*each) for each in zip(clips.clip_keys, found, strict=True)]
    return replace(clips, emissions=LazyEmissions(range(len(found)), read), clip_keys=keys)


@stores_value("scores")
def find_speech(space: Workspace, clips: SpeechSet) -> list[list[list[float]]]:
    """For each clip, the start and end of each span of speech."""
    sounds = (
        stream_audio(clip.audio, offset=clip.offset, duration=clip.duration)
        for clip in track(clips.utterances, "finding speech")
    )
    return [list(map(list, speech_spans(blocks))) for blocks in sounds]

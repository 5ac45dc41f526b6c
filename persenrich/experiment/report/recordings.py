"""The test clips for the page to play: where they lie, or on request the sound itself."""

import base64
import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from asr.data.audio import SAMPLE_RATE, check_audio, stream_audio
from asr.data.utterance import Utterance
from asr.errors import InputError
from persenrich.experiment.results import Clip, SystemResult

CLIPS_FILE = "clips.js"
MAX_EMBEDDED_HOURS = 4  # The page is then about 80 MB.

_BITS_PER_SECOND = 32_000

Sources = dict[str, dict[str, str]]  # a URL, by test set and id


def linked(systems: Sequence[SystemResult], out: Path) -> Sources:
    """Of the clips that are there, relative to the report's folder."""
    folder = out.resolve()

    def url(clip: Clip) -> str:
        path = quote(os.fsencode(os.path.relpath(clip.path, folder)))
        end = "" if clip.duration is None else f",{clip.offset + clip.duration:.3f}"
        return f"{path}#t={clip.offset:.3f}{end}" if clip.offset or end else path

    found = {
        name: {id: url(clip) for id, clip in clips.items() if Path(clip.path).is_file()}
        for name, clips in _clips(systems).items()
    }
    return {name: urls for name, urls in found.items() if urls}


def embedded(systems: Sequence[SystemResult]) -> Sources:
    """Each clip as MP3: only the part that was tested, and none of its file's tags."""
    if not (sets := _clips(systems)):
        raise InputError(
            "embed_audio=true: these results name no recordings; run them again with speech="
        )
    check_embeddable(
        Utterance(id, Path(clip.path), offset=clip.offset, duration=clip.duration)
        for clips in sets.values()
        for id, clip in clips.items()
    )
    return {name: {id: _data_url(clip) for id, clip in each.items()} for name, each in sets.items()}


def check_embeddable(utterances: Iterable[Utterance]) -> None:
    try:
        hours = sum(check_audio(utterances)) / 3600
    except InputError as error:
        raise InputError(f"embed_audio=true needs the recordings: {error}") from None
    if hours > MAX_EMBEDDED_HOURS:
        raise InputError(
            f"embed_audio=true: {hours:.1f} hours of speech are more than the "
            f"{MAX_EMBEDDED_HOURS} that a page can hold; leave it out, and the page links to them"
        )


def script_json(value: object) -> str:
    """JSON that cannot end the script element around it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def clips_script(urls: Mapping[str, Sequence[str | None]]) -> str:
    return f"var reportClips = {script_json(urls)};\n"


def _clips(systems: Sequence[SystemResult]) -> dict[str, dict[str, Clip]]:
    found = {}
    for system in systems:
        for name, clips in system.clips.items():
            if (measured := system.on(name)) and measured.score:
                ids = (each.id for each in measured.score.utterances)
                found[name] = dict(zip(ids, clips, strict=False))
    return found


def _data_url(clip: Clip) -> str:
    import av

    sound = io.BytesIO()
    with av.open(sound, "w", format="mp3") as file:
        stream = file.add_stream(
            "libmp3lame", SAMPLE_RATE, layout="mono", bit_rate=_BITS_PER_SECOND
        )
        assert isinstance(stream, av.AudioStream)
        for block in stream_audio(clip.path, SAMPLE_RATE, clip.offset, clip.duration):
            frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "fltp", "mono")
            frame.sample_rate = SAMPLE_RATE
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return "data:audio/mpeg;base64," + base64.b64encode(sound.getvalue()).decode()

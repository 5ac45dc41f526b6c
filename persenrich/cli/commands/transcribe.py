from collections import Counter
from dataclasses import dataclass, replace

from asr.data import Utterance
from asr.errors import InputError
from asr.io.files import format_suffix
from persenrich.cli.configure import Job
from persenrich.cli.keys import Paths
from persenrich.cli.paths import as_sources
from persenrich.cli.speech_keys import SpeechKeys
from persenrich.experiment.transcripts import write_lines, write_rows, write_subtitles

_UNWRITTEN = (".csv", ".tsv", ".trn", ".vtt", ".ctm", ".xlsx")


@dataclass
class Config(SpeechKeys):
    audio: Paths
    out: str
    nbest: int
    word_times: bool


def run(job: Job[Config]) -> None:
    config = job.config
    if model := config.language_model():
        model.check()
    suffix = format_suffix(config.out)
    if suffix in _UNWRITTEN:
        raise InputError(f"{config.out}: no {suffix} file is written; name a .jsonl, .txt or .srt")
    sources = as_sources(config.audio)
    clips = _told_apart([c for each in sources for c in config.read_clips(each, need_text=False)])
    recordings = {clip.audio.resolve() for clip in clips}
    if not clips:
        raise InputError("give audio=FILE, a folder or a manifest")
    if suffix == ".srt" and len(recordings) > 1:
        raise InputError(f"{config.out}: subtitles are for one recording; write a .jsonl file")
    recognizer = config.recognizer({"audio": clips})
    lists = recognizer.decode(recognizer.decoder(model), "audio", config.nbest)
    if suffix == ".srt":
        write_subtitles(clips, lists, recognizer, config.out)
    elif suffix == ".txt":
        write_lines(lists, recognizer, config.out)
    else:
        write_rows(clips, lists, recognizer, config.out, config.word_times, config.nbest > 1)


def _told_apart(clips: list[Utterance]) -> list[Utterance]:
    """Two folders may each have an `a.wav`, whose rows then get the whole path."""
    uses = Counter(clip.id for clip in clips)
    return [
        replace(clip, id=str(clip.audio), row=clip.row | {"audio_filepath": str(clip.audio)})
        if uses[clip.id] > 1 and clip.row.get("audio_filepath") == clip.id
        else clip
        for clip in clips
    ]

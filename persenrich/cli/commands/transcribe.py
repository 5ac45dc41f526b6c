from dataclasses import dataclass
from pathlib import Path

from asr.errors import InputError
from asr.files import format_suffix
from persenrich.cli.configure import Job
from persenrich.cli.keys import Paths
from persenrich.cli.paths import as_sources
from persenrich.cli.speech_keys import SpeechKeys
from persenrich.experiment.transcripts import write_rows, write_subtitles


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
    sources = as_sources(config.audio)
    clips = [clip for source in sources for clip in config.read_clips(source, need_text=False)]
    recordings = {clip.audio.resolve() for clip in clips}
    if not clips or Path(config.out).resolve() in recordings:
        raise InputError(
            "give audio=FILE, a folder or a manifest, and an out= that is none of them"
        )
    wants_subtitles = format_suffix(config.out) == ".srt"
    if wants_subtitles and len(recordings) > 1:
        raise InputError(f"{config.out}: subtitles are for one recording; write a .jsonl file")
    recognizer = config.recognizer({"audio": clips})
    lists = recognizer.decode(recognizer.decoder(model), "audio", config.nbest)
    if wants_subtitles:
        write_subtitles(clips, lists, recognizer, config.out)
    else:
        write_rows(clips, lists, recognizer, config.out, config.word_times, config.nbest > 1)

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from omegaconf import MISSING

from asr.data.pipe import AudioPipe
from asr.errors import InputError
from persenrich.cli.configure import Job
from persenrich.experiment.corpus import Paths
from persenrich.experiment.keys import Keys
from persenrich.experiment.listening import Listener, PipeSettings, piped
from persenrich.experiment.pipeline import transcribe
from persenrich.experiment.transcripts import Transcription, check_output, write_transcriptions

USES_READY_LM = True


@dataclass
class Config(Keys):
    audio: Paths = MISSING
    out: str = MISSING
    word_times: bool = MISSING
    pipe: PipeSettings = field(default_factory=PipeSettings)


def run(job: Job[Config]) -> None:
    config = job.config
    if name := piped(config.audio):
        _listen(config, name)
        return
    if config.pipe.raw():
        raise InputError("pipe.rate= is for a pipe; send raw samples as audio=- < FILE")
    clips = config.clips(config.audio, need_text=False)
    check_output(config.out, clips)
    write_transcriptions(transcribe(config, clips), config.out, config.word_times, config.nbest > 1)


def _listen(config: Config, name: str) -> None:
    """A pipe cannot be heard again, so its words are written even if it ends in an error."""
    check_output(config.out, [])
    pipe = AudioPipe(name, config.pipe.raw())
    listener = Listener(config, config.pipe.step)
    faults: list[InputError] = []

    def lines() -> Iterator[Transcription]:
        has_words = False
        try:
            for line in listener.lines(pipe.blocks(listener.acoustic.rate), name):
                has_words = True
                yield line
        except InputError as error:
            if not has_words:
                raise
            faults.append(error)

    with _stopped_by_signals(pipe):
        write_transcriptions(lines(), config.out, config.word_times)
    if faults:
        raise faults[0]


@contextmanager
def _stopped_by_signals(pipe: AudioPipe) -> Iterator[None]:
    """Ctrl-C ends the audio, and a second one the program."""

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, before[signal.Signals(number)])
        pipe.stop()

    before = {each: signal.signal(each, stop) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)

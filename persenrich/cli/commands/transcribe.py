from dataclasses import dataclass

from omegaconf import MISSING

from persenrich.cli.configure import Job
from persenrich.experiment.corpus import Paths
from persenrich.experiment.keys import Keys
from persenrich.experiment.pipeline import transcribe
from persenrich.experiment.transcripts import check_output, write_transcriptions

USES_READY_LM = True


@dataclass
class Config(Keys):
    audio: Paths = MISSING
    out: str = MISSING
    word_times: bool = MISSING


def run(job: Job[Config]) -> None:
    config = job.config
    clips = config.clips(config.audio, need_text=False)
    check_output(config.out, clips)
    write_transcriptions(transcribe(config, clips), config.out, config.word_times, config.nbest > 1)

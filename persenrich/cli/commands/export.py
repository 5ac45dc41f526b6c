from dataclasses import dataclass

from omegaconf import MISSING

from persenrich.cli.configure import Job
from persenrich.experiment.export import export_to
from persenrich.experiment.keys import Keys

WRITES_FOLDER = True
USES_READY_LM = True


@dataclass
class Config(Keys):
    out: str = MISSING
    target: str = MISSING
    tokenizer: str | None = None


def run(job: Job[Config]) -> None:
    config = job.config
    export_to(config.out, config.target, config, config.tokenizer)

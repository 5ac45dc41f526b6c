import logging
from dataclasses import dataclass

from omegaconf import MISSING

from asr.lm import check_writable, write_model
from persenrich.cli.configure import Job
from persenrich.experiment import pipeline
from persenrich.experiment.keys import Keys
from persenrich.experiment.models import build_unstored

_log = logging.getLogger(__name__)


@dataclass
class Config(Keys):
    out: str = MISSING


def run(job: Job[Config]) -> None:
    config = job.config
    check_writable(config.out)
    if (settings := config.lm_settings()) and not config.adapt:
        model = build_unstored(config.workspace(), config.corpus_text(), settings)
    else:
        model = pipeline.build(config).build()
    write_model(model, config.out)
    _log.info("wrote %s: %s n-grams", config.out, " + ".join(f"{n:,}" for n in model.counts))

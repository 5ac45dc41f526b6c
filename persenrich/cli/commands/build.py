import logging
from dataclasses import dataclass

from omegaconf import MISSING

from asr.errors import InputError
from asr.lm import check_writable, write_model
from persenrich.cli.configure import Job
from persenrich.experiment.keys import LmKeys
from persenrich.experiment.models import build_unstored

_log = logging.getLogger(__name__)


@dataclass
class Config(LmKeys):
    out: str = MISSING


def run(job: Job[Config]) -> None:
    config = job.config
    if (settings := config.lm_settings()) is None:
        raise InputError("lm=none has no model to build; choose baseline, paper or enriched")
    check_writable(config.out)
    model = build_unstored(config.workspace(), config.corpus_text(), settings)
    write_model(model, config.out)
    _log.info("wrote %s: %s n-grams", config.out, " + ".join(f"{n:,}" for n in model.counts))

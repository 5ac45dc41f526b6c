import logging
from dataclasses import dataclass

from asr.errors import InputError
from asr.lm import check_writable, write_model
from persenrich.cli.configure import Job
from persenrich.cli.lm_keys import LmKeys

_log = logging.getLogger(__name__)


@dataclass
class Config(LmKeys):
    out: str


def run(job: Job[Config]) -> None:
    config = job.config
    if (planned := config.language_model()) is None:
        raise InputError("lm=none has no model to build; choose baseline, paper or enriched")
    check_writable(config.out)
    model = planned.build()
    write_model(model, config.out)
    _log.info("wrote %s: %s n-grams", config.out, " + ".join(f"{n:,}" for n in model.counts))

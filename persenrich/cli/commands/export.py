import logging
from dataclasses import dataclass, replace

from omegaconf import MISSING

from asr.decode import export_decoder
from asr.errors import InputError, require_kenlm
from persenrich.cli.configure import Job
from persenrich.experiment.keys import Keys
from persenrich.experiment.pipeline import prepare

WRITES_FOLDER = True

_log = logging.getLogger(__name__)


@dataclass
class Config(Keys):
    out: str = MISSING


def run(job: Job[Config]) -> None:
    config = job.config
    if config.lm_settings() is None:
        raise InputError("lm=none has nothing to export; choose baseline, enriched or external")
    require_kenlm("write an ARPA file with persenrich build")
    # Whichever engine is chosen, the weights are for plain pyctcdecode's scoring.
    plain = replace(config.speech_settings().decoder, exact=True)
    model, recognizer = prepare(replace(config, decoder=plain), speech={})
    assert model and recognizer
    model, search, _ = recognizer.fitted(model)
    export_decoder(
        config.out,
        search.labels,
        model.path,
        settings := search.settings,
        respell=search.respell,
        hotwords=search.hotwords,
        half_space=recognizer.half_space if recognizer.dev or config.half_space != "auto" else None,
    )
    _log.info("wrote %s, with alpha %.2f and beta %.2f", config.out, *settings.weights[:2])

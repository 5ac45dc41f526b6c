import logging
from dataclasses import dataclass

from asr.decode import export_decoder
from asr.errors import InputError, require_kenlm
from persenrich.cli.configure import Job
from persenrich.cli.speech_keys import SpeechKeys

WRITES_FOLDER = True

_log = logging.getLogger(__name__)


@dataclass
class Config(SpeechKeys):
    out: str


def run(job: Job[Config]) -> None:
    config = job.config
    if (model := config.language_model()) is None:
        raise InputError("lm=none has nothing to export; choose baseline, enriched or external")
    require_kenlm("write an ARPA file with persenrich build")
    model.check()
    recognizer = config.recognizer({})
    settings = recognizer.decoder_settings(model)
    export_decoder(
        config.out,
        **recognizer.sources(model),
        settings=settings,
        hotwords=recognizer.settings.hotwords,
        half_space=recognizer.half_space if recognizer.dev or config.half_space != "auto" else None,
    )
    _log.info("wrote %s, with alpha %.2f and beta %.2f", config.out, *settings.weights[:2])

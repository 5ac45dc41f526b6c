import logging
from dataclasses import dataclass, field

from asr.acoustic import TrainingSettings, train_acoustic
from asr.data import read_manifest
from persenrich.cli.configure import Job
from persenrich.cli.keys import CacheKeys, Paths
from persenrich.experiment.corpus import as_sources
from persenrich.experiment.spelling import joined
from persenrich.text import normalize

_log = logging.getLogger(__name__)


@dataclass
class Config(CacheKeys):
    speech: Paths
    out: str
    encoding: str
    training: TrainingSettings = field(default_factory=TrainingSettings)


def run(job: Job[Config]) -> None:
    config = job.config
    manifests = as_sources(config.speech)
    clips = [c for path in manifests for c in read_manifest(path, config.encoding, need_text=True)]
    train_acoustic(
        clips, config.out, _spelled, config.open_cache().root / "training", config.training
    )
    _log.info("wrote %s; use it with acoustic=compact acoustic.path=%s", config.out, config.out)


def _spelled(text: str) -> str:
    """A half-space has no sound, so it gets no label."""
    return joined(normalize(text))

import logging
from dataclasses import dataclass

from asr.errors import InputError
from persenrich.cli.configure import Job
from persenrich.cli.keys import CacheKeys, Paths
from persenrich.experiment.cache import STAGES
from persenrich.experiment.corpus import as_sources

_log = logging.getLogger(__name__)


@dataclass
class Config(CacheKeys):
    stage: Paths


def run(job: Job[Config]) -> None:
    names = as_sources(job.config.stage) or STAGES
    if unknown := set(names).difference(STAGES):
        raise InputError(f"stage={unknown.pop()} is unknown; choose among {', '.join(STAGES)}")
    cache = job.config.open_cache()
    freed = sum(usage.size for usage in cache.usage() if usage.stage in names)
    cache.clear(tuple(stage for stage in STAGES if stage in names))
    _log.info("freed %s MB in %s", f"{freed / 1e6:,.1f}", cache.root)

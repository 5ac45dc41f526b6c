from dataclasses import dataclass
from pathlib import Path

from asr.errors import InputError
from persenrich.cli.configure import Job
from persenrich.cli.keys import Paths
from persenrich.cli.show import publish
from persenrich.experiment.corpus import as_sources
from persenrich.experiment.results import load_results, merge

WRITES_FOLDER = True


@dataclass
class Config:
    results: Paths
    out: str | None
    embed_audio: bool


def run(job: Job[Config]) -> None:
    sources = as_sources(job.config.results)
    if job.config.out is None and len(sources) != 1:
        raise InputError("give out=DIR for the report on several runs")
    systems = merge(system for source in sources for system in load_results(source))
    first = Path(sources[0])
    out = job.config.out or (first if first.is_dir() else first.parent)
    publish(systems, out, job.config.embed_audio)

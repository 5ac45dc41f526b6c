import logging
from dataclasses import dataclass, field

from persenrich.cli.configure import Job
from persenrich.cli.keys import Paths
from persenrich.experiment.corpus import as_sources
from persenrich.experiment.terminal import print_table
from persenrich.syntax import NetworkSettings, TrainSettings, train_syntax

_log = logging.getLogger(__name__)
_FILE_KEYS = ("treebanks", "informal_treebanks", "other_treebanks", "dev", "text", "informal_text")


@dataclass
class Config:
    treebanks: Paths
    informal_treebanks: Paths
    other_treebanks: Paths
    dev: Paths
    text: Paths
    informal_text: Paths
    marked: str | None
    encoder: str | None
    bfloat16: bool
    encoding: str
    out: str
    treebank_repeats: int = TrainSettings.treebank_repeats
    network: NetworkSettings = field(default_factory=lambda: TrainSettings().network)
    teacher: NetworkSettings = field(default_factory=lambda: TrainSettings().teacher)


def run(job: Job[Config]) -> None:
    given = {key: value for key, value in vars(job.config).items() if hasattr(TrainSettings(), key)}
    given |= {key: as_sources(given[key]) for key in _FILE_KEYS}
    accuracy = train_syntax(TrainSettings(**given), job.config.out)
    _log.info("wrote %s; use it with parser.path=%s", job.config.out, job.config.out)
    measures = list(dict.fromkeys(measure for scores in accuracy.values() for measure in scores))
    lines = [
        [name, *(f"{scores[measure]:.1f}" if measure in scores else "" for measure in measures)]
        for name, scores in accuracy.items()
    ]
    if job.varied:
        print(*(f"{key}={value}" for key, value in job.varied.items()))
    if lines:
        print_table([["test set", *measures], *lines])

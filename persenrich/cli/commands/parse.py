import logging
from dataclasses import dataclass

from persenrich.cli.configure import Job
from persenrich.cli.keys import Option, Paths, ReadingKeys
from persenrich.experiment.corpus import as_sources
from persenrich.syntax import ParseSettings, parse_files

_log = logging.getLogger(__name__)


@dataclass
class Config(ReadingKeys):
    input: Paths
    out: str
    steps: Paths
    marked: str | None
    treebank: bool
    parser: Option
    parallel: Option


def run(job: Job[Config]) -> None:
    config = job.config
    settings = ParseSettings(
        as_sources(config.steps),
        config.marked,
        config.treebank,
        config.encoding,
        config.column,
        config.format,
    )
    sources = as_sources(config.input)
    summary = parse_files(sources, config.out, config.parser, settings, config.parallel)
    _log.info("%s sentences, %s words", f"{summary.sentences:,}", f"{summary.words:,}")

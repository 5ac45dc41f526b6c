from dataclasses import dataclass
from typing import Any

from omegaconf import MISSING

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM
from asr.io.outputs import write_text
from persenrich.cli.configure import Job
from persenrich.cli.launch import Outcome
from persenrich.cli.outcomes import pack, unpack
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.evaluation import Evaluation
from persenrich.experiment.keys import Keys
from persenrich.experiment.names import short_names
from persenrich.experiment.pipeline import build
from persenrich.experiment.report import tabulate
from persenrich.experiment.report.tables import PERPLEXITY_COLUMNS, display_table, results_csv
from persenrich.experiment.terminal import print_table


@dataclass
class Config(Keys):
    text: Paths = MISSING
    out: str | None = None


def run(job: Job[Config]) -> list[dict[str, Any]]:
    config = job.config
    if not (names := short_names(as_sources(config.text))):
        raise InputError("give text=FILE to measure perplexity on")
    texts = {
        name: config.other_text(source).sentences(wordings=True) for name, source in names.items()
    }
    return pack([Evaluation(texts).measure(job.choices["lm"], build(config))], origin={})


def finish(outcomes: list[Outcome]) -> None:
    rows, out = tabulate(unpack(outcomes)), outcomes[0].job.config.out
    if out:
        with write_text(out) as stream:
            stream.write(results_csv(rows))
    if out != STANDARD_STREAM:
        print_table(display_table(rows, PERPLEXITY_COLUMNS))

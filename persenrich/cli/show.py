"""What `run` and `report` print."""

import logging
import textwrap
from collections.abc import Sequence
from pathlib import Path

from asr.io.files import PathLike
from persenrich.experiment.report import caveats, verdicts, write_report
from persenrich.experiment.report.pairs import all_pairs
from persenrich.experiment.report.tables import MAIN_COLUMNS, PAIR_COLUMNS, display_table
from persenrich.experiment.results import OTHER, SystemResult
from persenrich.experiment.terminal import print_table

_log = logging.getLogger(__name__)
_WIDTH = 100


def publish(systems: Sequence[SystemResult], out: PathLike, embed_audio: bool) -> None:
    print_table(display_table(write_report(systems, out, embed_audio), MAIN_COLUMNS))
    if others := {system.name for system in systems if system.lm == OTHER}:
        pairs = all_pairs(systems)
        print()
        print_table(
            display_table([p for p in pairs if others & {p.system, p.against}], PAIR_COLUMNS)
        )
        print(
            "", "pairs.csv has the other pairs too, and the corrected p allows for all.", sep="\n"
        )
    for paragraph in (*verdicts(systems), *caveats(systems)):
        print("", textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False), sep="\n", flush=True)
    _log.info("\nwrote %s and %s", Path(out, "results.csv"), Path(out, "report.html"))

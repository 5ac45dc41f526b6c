"""What `run` and `report` print."""

import logging
import textwrap
from collections.abc import Sequence
from pathlib import Path

from asr.io.files import PathLike
from persenrich.experiment.report import caveats, verdicts, write_report
from persenrich.experiment.report.tables import MAIN_COLUMNS, display_table
from persenrich.experiment.results import SystemResult
from persenrich.experiment.terminal import print_table

_log = logging.getLogger(__name__)
_WIDTH = 100


def publish(systems: Sequence[SystemResult], out: PathLike) -> None:
    print_table(display_table(write_report(systems, out), MAIN_COLUMNS))
    for paragraph in (*verdicts(systems), *caveats(systems)):
        print("", textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False), sep="\n", flush=True)
    _log.info("\nwrote %s and %s", Path(out, "results.csv"), Path(out, "report.html"))

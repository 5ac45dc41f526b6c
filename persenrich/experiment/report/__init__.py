"""Tables, figures and the HTML page, made from stored results alone."""

from persenrich.experiment.report.folder import write_report
from persenrich.experiment.report.pairs import Pair, all_pairs
from persenrich.experiment.report.rows import Row, tabulate
from persenrich.experiment.report.verdict import caveats, verdicts

__all__ = ["Pair", "Row", "all_pairs", "caveats", "tabulate", "verdicts", "write_report"]

"""Tables, figures and the HTML page, made from stored results alone."""

from persenrich.experiment.report.folder import write_report
from persenrich.experiment.report.rows import Row, tabulate
from persenrich.experiment.report.verdict import caveats, verdicts

__all__ = ["Row", "caveats", "tabulate", "verdicts", "write_report"]

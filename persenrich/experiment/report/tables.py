"""The results as a table for people, and as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, fields

from persenrich.experiment.report.rows import Row
from persenrich.experiment.report.table import Table
from persenrich.experiment.results import SystemResult

Columns = Mapping[str, str]  # A heading, and the template that a row's fields fill.

MAIN_COLUMNS: Columns = {
    "test set": "{test_set}",
    "system": "{system}",
    "perplexity": "{perplexity:,.1f}",
    "/ baseline": "{perplexity_ratio:.3f}",
    "unknown %": "{unknown_rate:.1f}",
    "WER": "{wer:.1f}",
    "95% interval": "{wer_low:.1f}-{wer_high:.1f}",
    "any-register WER": "{register_wer:.1f}",
    "CER": "{cer:.1f}",
    "p": "{p_value:.4f}",
    "oracle WER": "{oracle_wer:.1f}",
}
PERPLEXITY_COLUMNS: Columns = {
    "test set": "{test_set}",
    "system": "{system}",
    "perplexity": "{perplexity:,.2f}",
    "/ baseline": "{perplexity_ratio:.3f}",
    "95% interval": "{ratio_low:.3f}-{ratio_high:.3f}",
    "unknown %": "{unknown_rate:.2f}",
    "KenLM": "{kenlm_perplexity:,.2f}",
    "KenLM, known words": "{kenlm_perplexity_known:,.2f}",
    "hits by order %": "{hits}",
    "in corpus %": "{overlap:.1f}",
}
ERROR_COLUMNS: Columns = {
    "test set": "{test_set}",
    "system": "{system}",
    "WER": "{wer:.2f}",
    "any-register WER": "{register_wer:.2f}",
    "strict WER": "{strict_wer:.2f}",
    "substitutions": "{substitutions:,}",
    "deletions": "{deletions:,}",
    "insertions": "{insertions:,}",
    "words": "{words:,}",
    "errors saved %": "{error_reduction:.1f}",
    "alpha": "{alpha:.2f}",
    "beta": "{beta:.2f}",
}

_RANKED = ("perplexity", "WER", "CER")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def report_tables(systems: Sequence[SystemResult], rows: Sequence[Row]) -> list[Table]:
    """All that the page shows and that tables/ holds as Markdown and LaTeX, the main one first."""
    text = [row for row in rows if row.perplexity]
    speech = [row for row in rows if row.wer is not None]
    caption = (
        "Lower is better. The ratio and p compare a system with the baseline of its order. "
        "Perplexity gives every unknown word the same cost, so that models with different "
        "vocabularies can be compared."
    )
    tables = [
        Table("results", "Results", display_table(rows, MAIN_COLUMNS), caption, _RANKED),
        Table("perplexity", "Perplexity in detail", display_table(text, PERPLEXITY_COLUMNS)),
        Table("errors", "Errors in detail", display_table(speech, ERROR_COLUMNS)),
    ]
    return [table for table in tables if table.cells[1:]]


def display_table(rows: Sequence[Row], columns: Columns) -> list[list[str]]:
    """Headings, then cells, without the columns that no row fills."""
    table = [list(columns), *([_cell(row, each) for each in columns.values()] for row in rows)]
    filled = [at for at in range(len(columns)) if any(line[at] for line in table[1:])]
    return [[line[at] for at in filled] for line in table]


def _cell(row: Row, template: str) -> str:
    if row.error and template == "{test_set}":
        return "FAILED"
    try:
        return template.format_map({k: v for k, v in vars(row).items() if v is not None})
    except KeyError:
        return ""


def results_csv(rows: Sequence[Row]) -> str:
    return _csv([[column.name for column in fields(Row)], *map(astuple, rows)])


def utterances_csv(systems: Sequence[SystemResult]) -> str:
    lines: list[Sequence[object]] = [
        ["system", "test_set", "id", "speaker", "errors", "words", "reference", "hypothesis"]
    ]
    for system in systems:
        for measured in system.measurements:
            scores = measured.score.utterances if measured.score else []
            for score, *texts in zip(scores, measured.references, measured.hypotheses, strict=True):
                counts = score.words.errors, score.words.length
                lines.append(
                    [system.name, measured.test_set, score.id, score.speaker, *counts, *texts]
                )
    return _csv(lines)


def _csv(lines: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(_csv_cell, line) for line in lines)
    text = buffer.getvalue()
    # Without a byte-order mark, Excel reads Persian in the machine's legacy encoding.
    return text if text.isascii() else "\ufeff" + text


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 6)
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return "'" + value  # A spreadsheet would run it.
    return value

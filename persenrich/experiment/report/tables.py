"""The results as a table for people, and as CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, fields

from persenrich.experiment.report.kinds import kind_lines, kind_tables
from persenrich.experiment.report.pairs import MOST_SYSTEMS, Pair
from persenrich.experiment.report.rows import Row, seed_rows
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
    "seeds": "{seeds}",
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
    "seeds": "{seeds}",
}
ERROR_COLUMNS: Columns = {
    "test set": "{test_set}",
    "system": "{system}",
    "WER": "{wer:.2f}",
    "any-register WER": "{register_wer:.2f}",
    "strict WER": "{strict_wer:.2f}",
    "substitutions": "{substitutions:,.0f}",
    "deletions": "{deletions:,.0f}",
    "insertions": "{insertions:,.0f}",
    "words": "{words:,}",
    "errors saved %": "{error_reduction:.1f}",
    "alpha": "{alpha:.2f}",
    "beta": "{beta:.2f}",
}
PAIR_COLUMNS: Columns = {
    "test set": "{test_set}",
    "system": "{system}",
    "against": "{against}",
    "WER difference": "{difference:+.2f}",
    "95% interval": "{difference_low:+.2f} to {difference_high:+.2f}",
    "p": "{p_value:.4f}",
    "corrected p": "{corrected_p:.4f}",
}

_RANKED = ("perplexity", "WER", "CER", "any-register WER")
_NOTES = {  # What a caption says of a table that has this column.
    "perplexity": "Perplexity gives every unknown word the same cost, so that models with "
    "different vocabularies can be compared.",
    "/ baseline": "The ratio is to the model's own baseline.",
    "WER": "Error rates are in percent.",
    "p": "The p-value is of a paired test against that baseline, and is not corrected.",
}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def report_tables(
    systems: Sequence[SystemResult], rows: Sequence[Row], pairs: Sequence[Pair]
) -> list[Table]:
    """All that the page shows and that tables/ holds as Markdown and LaTeX, the main one first."""
    text = display_table([row for row in rows if row.perplexity], PERPLEXITY_COLUMNS)
    speech = display_table([row for row in rows if row.wer is not None], ERROR_COLUMNS)
    main = display_table(rows, MAIN_COLUMNS)
    each_seed = display_table(seed_rows(systems), MAIN_COLUMNS)
    tables = [
        Table("results", "Results", main, _caption(main), _RANKED),
        _summary(rows),
        Table("pairs", "Paired tests", display_table(pairs, PAIR_COLUMNS), _pairs_caption(rows)),
        Table("perplexity", "Perplexity in detail", text, _caption(text), _RANKED),
        Table("errors", "Errors in detail", speech, _caption(speech), _RANKED),
        *kind_tables(systems),
        Table("seeds", "Each seed", each_seed),
    ]
    return [table for table in tables if table.cells[1:]]


def _summary(rows: Sequence[Row]) -> Table:
    """A line for each system and a column for each test set, as papers have it."""
    speech = {row.test_set for row in rows if row.wer is not None}
    columns: dict[str, dict[str, str]] = {}
    for row in sorted(rows, key=lambda row: row.test_set not in speech):
        measure = "WER" if row.test_set in speech else "perplexity"
        if cell := _cell(row, MAIN_COLUMNS[measure]):
            columns.setdefault(f"{row.test_set} {measure}", {})[row.system] = cell
    names = dict.fromkeys(name for column in columns.values() for name in column)
    cells = [["system", *columns], *([n, *(c.get(n, "") for c in columns.values())] for n in names)]
    return Table("summary", "Summary", cells, _caption(cells), list(columns))


def _caption(cells: Sequence[Sequence[str]]) -> str:
    notes = [note for heading, note in _NOTES.items() if heading in cells[0]]
    if any(" ± " in cell for row in cells for cell in row[1:]):
        notes.append("Figures over several seeds are means, and ± is the standard deviation.")
    return " ".join(["The lowest of each test set is in bold.", *notes])


def _pairs_caption(rows: Sequence[Row]) -> str:
    caption = (
        "A negative difference, in points, favours the first system. The corrected p allows for "
        "the number of pairs on its test set (Holm); the intervals do not."
    )
    scored = Counter(row.test_set for row in rows if row.wer is not None)
    if max(scored.values(), default=0) > MOST_SYSTEMS:
        caption += (
            " Of so many systems, each is paired only with its baseline and other recognisers."
        )
    return caption


def display_table(rows: Sequence[Row | Pair], columns: Columns) -> list[list[str]]:
    """Headings, then cells, without the columns that no row fills."""
    table = [list(columns), *([_cell(row, each) for each in columns.values()] for row in rows)]
    filled = [at for at in range(len(columns)) if any(line[at] for line in table[1:])]
    return [[line[at] for at in filled] for line in table]


def _cell(row: Row | Pair, template: str) -> str:
    values = {name: value for name, value in vars(row).items() if value is not None}
    if "error" in values and template == "{test_set}":
        return "FAILED"
    name = template[1:].partition(":")[0]
    if f"{name}_sd" in values:
        template += " ± " + template.replace(name, f"{name}_sd")
    try:
        return template.format_map(values)
    except KeyError:
        return ""


def results_csv(rows: Sequence[Row] | Sequence[Pair]) -> str:
    return _csv([[column.name for column in fields(rows[0] if rows else Row)], *map(astuple, rows)])


def kinds_csv(systems: Sequence[SystemResult]) -> str:
    return _csv(kind_lines(systems))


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

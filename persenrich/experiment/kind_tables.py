"""Tables of errors by kind, as headings and then cells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from persenrich.experiment.score_tables import Table
from persenrich.score.kinds import KINDS, SortedErrors

_EXAMPLES = 3


class KindRow(NamedTuple):
    """One kind of one system's errors. With several seeds, each figure is their mean."""

    kind: str
    errors: float | None  # None for the words that the LM lacks, if there is no LM to ask.
    baseline_errors: float | None = None
    mended: float | None = None  # the baseline's, on words that this system has right
    broken: float | None = None  # this system's, on words that the baseline has right


def kind_rows(
    runs: Sequence[SortedErrors], baselines: Sequence[SortedErrors] = ()
) -> list[KindRow]:
    """`runs` are the repeats of one system, and `baselines` hold a baseline for each, or none."""
    columns = [[run.counts() for run in runs]]
    if baselines:
        pairs = list(zip(baselines, runs, strict=True))
        columns += [
            [old.counts() for old, _ in pairs],
            [SortedErrors(old.not_in(new), old.has_vocabulary).counts() for old, new in pairs],
            [SortedErrors(new.not_in(old), new.has_vocabulary).counts() for old, new in pairs],
        ]
    return [KindRow(kind, *(_mean(column, kind) for column in columns)) for kind in KINDS]


def _mean(counts: list[dict[str, int]], kind: str) -> float | None:
    if any(kind not in each for each in counts):
        return None
    mean = fmean(each[kind] for each in counts)
    return int(mean) if mean.is_integer() else mean


def count_table(systems: Mapping[str, Sequence[KindRow]], unknown: bool) -> Table:
    """A row for each system. `unknown` gives a column to the words that the LM lacks."""
    kinds = [kind for kind in KINDS if unknown or kind != "unknown"]
    table = [["system", *(KINDS[kind] for kind in kinds), "all"]]
    for name, rows in systems.items():
        counts = [row.errors for row in rows if row.kind in kinds]
        table.append([name, *map(_cell, counts), _cell(sum(filter(None, counts)))])
    return table


def change_table(systems: Mapping[str, Sequence[KindRow]]) -> Table:
    """For each system that has a baseline, the kinds that either has, and then their sum."""
    table = [["system", "kind", "before", "after", "mended", "broken"]]
    for name, rows in systems.items():
        if any(row.mended is not None for row in rows):
            found = [(KINDS[row.kind], row.baseline_errors, row.errors, *row[3:]) for row in rows]
            sums = [sum(filter(None, column)) for column in list(zip(*found, strict=True))[1:]]
            table += [[name, kind, *map(_cell, cells)] for kind, *cells in found if any(cells)]
            table.append([name, "all", *map(_cell, sums)])
    return table


def example_table(errors: SortedErrors, baseline: SortedErrors | None = None) -> Table:
    """The commonest errors of each kind; or against a baseline, those mended and those broken."""
    lists = {"made": errors.errors}
    if baseline:
        lists = {"mended": baseline.not_in(errors), "broken": errors.not_in(baseline)}
    table = [["kind", "error", "utterances", "reference", "hypothesis"]]
    for kind, heading in KINDS.items():
        for change, found in lists.items():
            own = dict.fromkeys((e.utterance, *e[3:]) for e in found if e.kind == kind)
            pairs = Counter((said, heard) for _, said, heard in own).most_common(_EXAMPLES)
            table += [[heading, change, str(times), *pair] for pair, times in pairs]
    return table


def _cell(count: float | None) -> str:
    return "" if count is None else f"{count:,.1f}".removesuffix(".0")

"""A row for each system and test set, with its comparison against the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import stdev
from typing import Any

import numpy as np

from asr.score import compare, wer_interval
from persenrich.experiment.report.entrants import Entrant, entrants, mean_ratio, names_of_test_sets
from persenrich.experiment.results import Measurement, SystemResult

WITH_SPREAD = ("perplexity", "wer", "cer", "register_wer")


@dataclass(frozen=True)
class Row:
    """The columns of results.csv. Rates are in percent, and intervals are 95% ones.

    An interval is empty where there are too few speakers or sentences for one. A system that
    was run with several seeds has their means.
    """

    system: str
    lm: str
    order: int | None
    test_set: str = ""
    status: str = "ok"
    perplexity: float | None = None  # the comparable figure
    perplexity_ratio: float | None = None  # over the baseline of the same order
    ratio_low: float | None = None
    ratio_high: float | None = None
    unknown_rate: float | None = None
    kenlm_perplexity: float | None = None
    kenlm_perplexity_known: float | None = None  # without unknown words
    hits: str | None = None  # known words by the length of the n-gram that matched, from 1
    overlap: float | None = None
    wer: float | None = None
    wer_low: float | None = None
    wer_high: float | None = None
    cer: float | None = None
    register_wer: float | None = None  # with written and spoken forms of a word as one
    strict_wer: float | None = None
    oracle_wer: float | None = None
    substitutions: float | None = None
    deletions: float | None = None
    insertions: float | None = None
    words: int | None = None
    error_reduction: float | None = None  # percent of the baseline's errors that are saved
    p_value: float | None = None
    alpha: float | None = None
    beta: float | None = None
    tuned: bool | None = None
    ngrams: float | None = None
    error: str | None = None
    seeds: int | None = None  # how many, if several
    perplexity_sd: float | None = None  # their standard deviation
    wer_sd: float | None = None
    cer_sd: float | None = None
    register_wer_sd: float | None = None


def tabulate(systems: Sequence[SystemResult]) -> list[Row]:
    """Rows grouped by test set, with one for all of a system's seeds. Failed jobs come last."""
    among = entrants(systems)
    baselines = {each: each.baseline(among) for each in among}
    rows = [
        _row(each, test_set, baselines[each])
        for test_set in names_of_test_sets(systems)
        for each in among
        if each.on(test_set)
    ]
    failed = (system for system in systems if system.error)
    return rows + [Row(s.name, s.lm, s.order, status="failed", error=s.error) for s in failed]


def seed_rows(systems: Sequence[SystemResult]) -> list[Row]:
    """A row for each seed of the systems that have several, against that seed's own baseline."""
    alone = {system.key: Entrant([system]) for system in systems}
    repeats = [run for each in entrants(systems) if each.runs[1:] for run in each.runs]
    return [
        replace(_row(alone[run.key], name, alone.get(run.baseline or "")), system=run.name)
        for name in names_of_test_sets(systems)
        for run in repeats
        if run.on(name)
    ]


def _row(entrant: Entrant, test_set: str, baseline: Entrant | None) -> Row:
    repeats = [_own_cells(run, measured) for run in entrant.runs if (measured := run.on(test_set))]
    cells = {name: _mean([own.get(name) for own in repeats]) for name in repeats[0]}
    if hits := cells.get("hits"):
        cells["hits"] = " ".join(f"{share:.1f}" for share in hits)
    if repeats[1:]:
        spread = (name for name in WITH_SPREAD if cells.get(name) is not None)
        cells |= {f"{name}_sd": stdev(own[name] for own in repeats) for name in spread}
        cells["seeds"] = len(repeats)
    if scores := entrant.scores(test_set):
        cells["wer_low"], cells["wer_high"] = wer_interval(scores) or (None, None)
        if baseline and (before := baseline.scores(test_set)):
            comparison = compare(before, scores)
            cells |= {"error_reduction": comparison.reduction, "p_value": comparison.p_value}
    own = entrant.perplexities(test_set)
    if own and baseline and (others := baseline.perplexities(test_set)):
        cells["perplexity_ratio"], cells["ratio_low"], cells["ratio_high"] = mean_ratio(own, others)
    return Row(entrant.name, entrant.lm, entrant.system.order, test_set, **cells)


def _mean(values: list[Any]) -> Any:
    if None in values:
        return None
    return values[0] if values.count(values[0]) == len(values) else np.mean(values, 0).tolist()


def _own_cells(system: SystemResult, measured: Measurement) -> dict[str, Any]:
    """What one seed gives, and a row has the mean of."""
    cells = _perplexity_cells(measured) | _score_cells(measured)
    if measured.score and system.weights:
        alpha, beta = system.weights.get("alpha"), system.weights["beta"]
        cells |= {"alpha": alpha, "beta": beta, "tuned": bool(system.tuning)}
    return cells | {"ngrams": sum(system.ngrams) or None}


def _perplexity_cells(measured: Measurement) -> dict[str, Any]:
    if not (own := measured.perplexity):
        return {}
    return {
        "perplexity": own.perplexity,
        "unknown_rate": 100 * own.unknown_rate,
        "kenlm_perplexity": own.with_unknown,
        "kenlm_perplexity_known": own.without_unknown,
        "hits": [100 * hits / sum(own.hits) for hits in own.hits],
        "overlap": measured.overlap,
    }


def _score_cells(measured: Measurement) -> dict[str, Any]:
    if not (score := measured.score):
        return {}
    cells: dict[str, Any] = score.words._asdict()
    cells["words"] = cells.pop("length")
    cells |= {"wer": score.wer, "cer": score.cer, "strict_wer": score.strict_wer}
    return cells | {"register_wer": score.register_wer, "oracle_wer": measured.oracle_wer}

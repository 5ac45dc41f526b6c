"""A row for each system and test set, with its comparison against the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from asr.lm import perplexity_ratio
from asr.score import compare, wer_interval
from persenrich.experiment.results import Measurement, SystemResult


@dataclass(frozen=True)
class Row:
    """The columns of results.csv. Rates are in percent, and intervals are 95% ones.

    An interval is empty where there are too few speakers or sentences for one.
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
    substitutions: int | None = None
    deletions: int | None = None
    insertions: int | None = None
    words: int | None = None
    error_reduction: float | None = None  # percent of the baseline's errors that are saved
    p_value: float | None = None
    alpha: float | None = None
    beta: float | None = None
    tuned: bool | None = None
    ngrams: int | None = None
    error: str | None = None


def tabulate(systems: Sequence[SystemResult]) -> list[Row]:
    """Rows grouped by test set. A failed job has one row, at the end."""
    by_key = {system.key: system for system in systems}
    rows = []
    for test_set in names_of_test_sets(systems):
        for system in systems:
            if measured := system.on(test_set):
                baseline = by_key.get(system.baseline or "")
                rows.append(_row(system, measured, baseline.on(test_set) if baseline else None))
    failed = (system for system in systems if system.error)
    return rows + [Row(s.name, s.lm, s.order, status="failed", error=s.error) for s in failed]


def names_of_test_sets(systems: Sequence[SystemResult]) -> list[str]:
    """Text sets, then speech sets."""
    measurements = [each for system in systems for each in system.measurements]
    measurements.sort(key=lambda each: each.score is not None)
    return list(dict.fromkeys(each.test_set for each in measurements))


def _row(system: SystemResult, measured: Measurement, baseline: Measurement | None) -> Row:
    cells = _perplexity_cells(measured, baseline) | _score_cells(measured, baseline)
    if measured.score and system.weights:
        alpha, beta = system.weights.get("alpha"), system.weights["beta"]
        cells |= {"alpha": alpha, "beta": beta, "tuned": bool(system.tuning)}
    size = sum(system.ngrams) or None
    return Row(system.name, system.lm, system.order, measured.test_set, ngrams=size, **cells)


def _perplexity_cells(measured: Measurement, baseline: Measurement | None) -> dict[str, Any]:
    if not (own := measured.perplexity):
        return {}
    cells = {
        "perplexity": own.perplexity,
        "unknown_rate": 100 * own.unknown_rate,
        "kenlm_perplexity": own.with_unknown,
        "kenlm_perplexity_known": own.without_unknown,
        "hits": " ".join(f"{100 * hits / sum(own.hits):.1f}" for hits in own.hits),
        "overlap": measured.overlap,
    }
    if baseline and baseline.perplexity:
        ratio, low, high = perplexity_ratio(own, baseline.perplexity)
        cells |= {"perplexity_ratio": ratio, "ratio_low": low, "ratio_high": high}
    return cells


def _score_cells(measured: Measurement, baseline: Measurement | None) -> dict[str, Any]:
    if not (score := measured.score):
        return {}
    low, high = wer_interval(score) or (None, None)
    cells: dict[str, Any] = score.words._asdict()
    cells["words"], cells["register_wer"] = cells.pop("length"), score.register_wer
    cells |= {"wer": score.wer, "wer_low": low, "wer_high": high}
    cells |= {"cer": score.cer, "strict_wer": score.strict_wer, "oracle_wer": measured.oracle_wer}
    if baseline and baseline.score:
        comparison = compare(baseline.score, score)
        cells |= {"error_reduction": comparison.reduction, "p_value": comparison.p_value}
    return cells

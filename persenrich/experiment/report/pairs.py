"""Paired tests between every two systems, corrected for their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from asr.score import compare
from asr.score.significance import holm
from persenrich.experiment.report.entrants import Entrant, entrants, names_of_test_sets
from persenrich.experiment.results import OTHER, SystemResult

MOST_SYSTEMS = 30  # They make 435 pairs, among which hardly any could be significant.


@dataclass(frozen=True)
class Pair:
    """The columns of pairs.csv."""

    test_set: str
    system: str
    against: str
    difference: float  # in WER points; negative if `system` is better
    difference_low: float | None  # its 95% interval, which is not corrected
    difference_high: float | None
    p_value: float
    corrected_p: float  # by Holm's method, among the pairs of this test set


def all_pairs(systems: Sequence[SystemResult]) -> list[Pair]:
    among = entrants(systems)
    return [pair for name in names_of_test_sets(systems) for pair in pairs_on(among, name)]


def pairs_on(among: Sequence[Entrant], test_set: str) -> list[Pair]:
    """Past `MOST_SYSTEMS`, only those with a model's baseline or with another recogniser."""
    scored = [each for each in among if each.scores(test_set)]
    chosen = list(combinations(scored, 2))
    if len(scored) > MOST_SYSTEMS:
        baselines = {each: each.baseline(scored) for each in scored}
        chosen = [
            (a, b)
            for a, b in chosen
            if OTHER in (a.lm, b.lm) or a is baselines[b] or b is baselines[a]
        ]
    tests = [compare(a.scores(test_set), b.scores(test_set)) for a, b in chosen]
    corrected = holm([each.p_value for each in tests]) if tests else []
    return [
        Pair(test_set, b.name, a.name, test.difference, test.low, test.high, test.p_value, p)
        for (a, b), test, p in zip(chosen, tests, corrected, strict=True)
    ]

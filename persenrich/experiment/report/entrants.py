"""The systems as they are compared. Runs that differ only in their seed are repeats of one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, log
from statistics import fmean

import numpy as np

from asr.intervals import gap_sources, repeat_margin
from asr.lm import Perplexity, perplexity_ratio
from asr.lm.perplexity import Ratio
from asr.score import Score
from persenrich.experiment.results import Measurement, SystemResult


@dataclass(frozen=True, eq=False)
class Entrant:
    runs: Sequence[SystemResult]  # one for each seed

    @cached_property
    def system(self) -> SystemResult:
        """The first run, under the name that all share."""
        return self.runs[0].unseeded

    @property
    def name(self) -> str:
        return self.system.name

    @property
    def lm(self) -> str:
        return self.system.lm

    def on(self, test_set: str) -> list[Measurement]:
        return [each for run in self.runs if (each := run.on(test_set))]

    def scores(self, test_set: str) -> list[Score]:
        return [each.score for each in self.on(test_set) if each.score]

    def perplexities(self, test_set: str) -> list[Perplexity]:
        return [each.perplexity for each in self.on(test_set) if each.perplexity]

    def wer(self, test_set: str) -> float:
        return fmean(score.wer for score in self.scores(test_set))

    def perplexity(self, test_set: str) -> float:
        return fmean(each.perplexity for each in self.perplexities(test_set))

    def baseline(self, among: Sequence["Entrant"]) -> "Entrant | None":
        wanted = self.system.baseline
        return next((each for each in among if any(run.key == wanted for run in each.runs)), None)


def entrants(systems: Sequence[SystemResult]) -> list[Entrant]:
    """Those that did not fail, each with its repeats in the order of their seeds."""
    groups = defaultdict(list)
    for system in systems:
        if not system.error:
            groups[system.unseeded.name if "seed" in system.varied else system.key].append(system)
    return [Entrant(sorted(runs, key=_seed)) for runs in groups.values()]


def _seed(system: SystemResult) -> tuple[int, str]:
    seed = system.varied.get("seed", "")
    return len(seed), seed


def names_of_test_sets(systems: Sequence[SystemResult]) -> list[str]:
    """Text sets, then speech sets."""
    measurements = [each for system in systems for each in system.measurements]
    measurements.sort(key=lambda each: each.score is not None)
    return list(dict.fromkeys(each.test_set for each in measurements))


def ranked_by_wer(among: Sequence[Entrant], test_set: str) -> list[Entrant]:
    return sorted((e for e in among if e.scores(test_set)), key=lambda each: each.wer(test_set))


def mean_ratio(own: Sequence[Perplexity], other: Sequence[Perplexity]) -> Ratio:
    """Of two mean perplexities, with a 95% interval over both sentences and seeds."""
    found = perplexity_ratio(_averaged(own), _averaged(other))
    if len(own) == len(other) == 1:
        return found
    sides = [[each.perplexity for each in side] for side in (own, other)]
    ratio = fmean(sides[0]) / fmean(sides[1])
    if found.high is None:
        return Ratio(ratio, None, None)
    seeds = map(repeat_margin, gap_sources(*map(np.log, sides)))
    factor = float(np.exp(hypot(log(found.high / found.ratio), *seeds)))
    return Ratio(ratio, ratio / factor, ratio * factor)


def _averaged(repeats: Sequence[Perplexity]) -> Perplexity:
    log_probs = np.mean([each.sentence_log_probs for each in repeats], axis=0)
    return replace(repeats[0], sentence_log_probs=log_probs.tolist())

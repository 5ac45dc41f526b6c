"""The numbers that a run swept, and where each system stands along them."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from persenrich.experiment.report.entrants import Entrant
from persenrich.experiment.results import BASELINE, SystemResult


class Sweep(NamedTuple):
    key: str
    curves: dict[str, list[tuple[float, Entrant]]]  # by label; each in the order of its values
    levels: dict[str, Entrant]  # the systems that the setting does not apply to

    def of_those(self, has_figure: Callable[[Entrant], bool]) -> "Sweep | None":
        """None if no line would have two points."""
        curves = {name: [p for p in line if has_figure(p[1])] for name, line in self.curves.items()}
        if not any(line[1:] for line in curves.values()):
            return None
        levels = {name: each for name, each in self.levels.items() if has_figure(each)}
        return Sweep(self.key, {name: line for name, line in curves.items() if line}, levels)


def sweeps(among: Sequence[Entrant]) -> list[Sweep]:
    keys = dict.fromkeys(["order", *(key for each in among for key in each.system.varied)])
    found = (_along(key, among).of_those(bool) for key in keys if key != "key")
    return list(filter(None, found))


def _along(key: str, among: Sequence[Entrant]) -> Sweep:
    shows_order = key != "order" and len({each.system.order for each in among} - {None}) > 1
    curves, levels = defaultdict(list), {}
    for each in among:
        system = each.system if shows_order else replace(each.system, order=None)
        if (value := _value(each.system, key)) is None:
            levels[system.name] = each
        else:
            rest = {name: text for name, text in system.varied.items() if name != key}
            curves[replace(system, varied=rest).name].append((value, each))
    return Sweep(key, {n: sorted(line, key=lambda p: p[0]) for n, line in curves.items()}, levels)


def _value(system: SystemResult, key: str) -> float | None:
    if key == "order":
        return system.order
    try:
        value = float(system.varied[key])
    except (KeyError, ValueError):
        value = math.inf
    if key == "corpus_words" and (value < math.inf or system.lm == BASELINE or system.rules):
        # No sample is larger than the corpus, and no sample at all is the whole of it.
        asked = system.config.get("corpus_words") or math.inf
        value = min(value, asked, system.provenance.get("corpus_words", math.inf))
    return value if math.isfinite(value) else None

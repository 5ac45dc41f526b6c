"""The report's figures: each measure against each swept number, or else system by system."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

from persenrich.experiment.report.canvas import Chart, Legend, Panels
from persenrich.experiment.report.entrants import Entrant, entrants
from persenrich.experiment.report.rows import Row
from persenrich.experiment.report.sweeps import Sweep, sweeps
from persenrich.experiment.results import BASELINE, GREEDY, OTHER, SystemResult

Bar = tuple[float, float] | None

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^v"
_DASHES = ("--", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
_GREY = "#555555"
_MAX_SURFACES = 24
_MAX_LISTED = 60  # systems in one panel
_MAX_TICKS = 7
_LOG_SPAN = 8  # An axis whose ends differ by this factor is logarithmic.
_AXIS_NAMES = {
    "corpus_words": "corpus size (words)",
    "max_ngrams": "model size limit (n-grams)",
    "max_words": "vocabulary limit (words)",
    "decoder.beam_width": "beam width",
    "decoder.alpha": "LM weight (alpha)",
    "decoder.beta": "word bonus (beta)",
}


class _Measure(NamedTuple):
    field: str  # of a row
    title: str
    label: str
    interval: Callable[[Row], Bar]
    interval_note: str


def _wer_bar(row: Row) -> Bar:
    return None if row.wer_low is None or row.wer_high is None else (row.wer_low, row.wer_high)


def _ratio_bar(row: Row) -> Bar:
    if not (row.perplexity and row.perplexity_ratio and row.ratio_low and row.ratio_high):
        return None
    base = row.perplexity / row.perplexity_ratio
    return base * row.ratio_low, base * row.ratio_high


_WER = _Measure(
    "wer", "WER", "WER (%)", _wer_bar, "Bars are 95% intervals; the paired tests are sharper."
)
_PERPLEXITY = _Measure(
    "perplexity",
    "Perplexity",
    "perplexity",
    _ratio_bar,
    "Bars are 95% intervals of the paired ratio to the baseline.",
)
_SIZE = _Measure("ngrams", "Model size", "n-grams of all orders", lambda row: None, "")


def draw_charts(systems: Sequence[SystemResult], rows: Sequence[Row]) -> list[Chart]:
    """Those figures for which there is data."""
    return [panels.chart() for panels in _Figures(entrants(systems), rows).all()]


class _Figures:
    def __init__(self, among: Sequence[Entrant], rows: Sequence[Row]) -> None:
        self._among, self._sweeps = among, sweeps(among)
        self._rows = {(row.system, row.test_set): row for row in rows if not row.error}
        # A model's size is the same on every set, and is drawn in a panel with no title.
        self._sizes = {(name, ""): row for (name, _), row in self._rows.items()}

    def all(self) -> Iterator[Panels]:
        for measure in (_WER, _PERPLEXITY, _SIZE):
            curves = list(filter(None, (self._against(measure, each) for each in self._sweeps)))
            yield from curves or filter(None, [self._by_system(measure)])
        both = [
            row.test_set for row in self._rows.values() if row.perplexity and row.wer is not None
        ]
        if sets := [name for name in dict.fromkeys(both) if both.count(name) > 2]:
            caption = "Each point is a model. Perplexity is that of the reference transcripts."
            yield Panels("perplexity_wer", "Perplexity against WER", caption, sets, self._scatter)
        runs = (each.runs[0] for each in self._among)
        if tuned := {run.name: run for run in runs if run.tuning}:
            caption = "Dev WER (%) on the first grid. Dots are later trials; the star was chosen."
            names, draw = list(tuned)[:_MAX_SURFACES], partial(_surface, tuned)
            yield Panels(
                "weight_tuning", "Weight tuning", caption, names, draw, 2 + (len(names) > 4)
            )

    def _filled(self, measure: _Measure) -> dict[str, dict[str, Row]]:
        """By test set and then by system, the rows that have this figure."""
        found: dict[str, dict[str, Row]] = {}
        for (name, test_set), row in (self._sizes if measure is _SIZE else self._rows).items():
            if getattr(row, measure.field) is not None:
                found.setdefault(test_set, {})[name] = row
        return found

    def _against(self, measure: _Measure, whole: Sweep) -> Panels | None:
        if measure is not _WER and whole.key.startswith(("decoder.", "acoustic.", "nbest")):
            return None
        filled = self._filled(measure)
        parts = {name: whole.of_those(partial(_is_in, rows)) for name, rows in filled.items()}
        if not (drawn := {name: part for name, part in parts.items() if part}):
            return None
        rows = [row for name in drawn for row in filled[name].values()]
        bar, caption = measure.interval, _note(measure, rows)
        if any(_spread_bar(measure, row) for row in rows):
            bar = partial(_spread_bar, measure)
            caption = "Points are means over seeds, and bars are one standard deviation."
        if any(part.levels for part in drawn.values()):
            caption += " Level lines are systems that do not have this setting."
        styles = _styles(whole)

        def draw(axes: Axes, name: str) -> Legend:
            return _curves(axes, drawn[name], filled[name], measure, bar, styles)

        stem = "model_size" if measure is _SIZE else measure.field
        name = f"{stem}_by_{re.sub('[^A-Za-z0-9]', '_', whole.key)}"
        title = f"{measure.title} against {_AXIS_NAMES.get(whole.key, whole.key).split(' (')[0]}"
        return Panels(name, title, caption.strip(), list(drawn), draw)

    def _by_system(self, measure: _Measure) -> Panels | None:
        filled = {
            n: rows for n, rows in self._filled(measure).items() if 1 < len(rows) <= _MAX_LISTED
        }
        if not filled or measure is _SIZE:
            return None
        caption = _note(measure, [row for rows in filled.values() for row in rows.values()])
        height = 0.24 * max(map(len, filled.values())) + 0.1

        def draw(axes: Axes, name: str) -> Legend:
            return _listed(axes, list(filled[name].values()), measure)

        title = f"{measure.title} of each system"
        return Panels(measure.field, title, caption, list(filled), draw, columns=1, height=height)

    def _scatter(self, axes: Axes, test_set: str) -> Legend:
        legend: Legend = {}
        kinds = (
            self._sweeps[0]
            if self._sweeps
            else Sweep("", {e.name: [(0, e)] for e in self._among}, {})
        )
        lines = {name: [each for _, each in line] for name, line in kinds.curves.items()}
        styles = _styles(kinds)
        for label, line in (lines | {name: [each] for name, each in kinds.levels.items()}).items():
            rows = filter(None, (self._rows.get((each.name, test_set)) for each in line))
            points = [(r.perplexity, r.wer) for r in rows if r.perplexity and r.wer is not None]
            if points:
                style = {"marker": "o", **styles[label], "linestyle": ""}
                (legend[label],) = axes.plot(*zip(*points, strict=True), **style)
        axes.set(xlabel="perplexity", ylabel="WER (%)")
        axes.margins(0.12)
        axes.locator_params(nbins=5)
        axes.grid()
        return legend


def _is_in(rows: dict[str, Row], entrant: Entrant) -> bool:
    return entrant.name in rows


def _note(measure: _Measure, rows: Sequence[Row]) -> str:
    return measure.interval_note * any(map(measure.interval, rows))


def _spread_bar(measure: _Measure, row: Row) -> Bar:
    value, spread = getattr(row, measure.field), getattr(row, f"{measure.field}_sd", None)
    return None if spread is None else (value - spread, value + spread)


def _styles(sweep: Sweep) -> dict[str, dict[str, Any]]:
    """Baselines are grey. No two lines differ in colour alone, for those who print them."""
    colours, markers, crosses, dashes = map(cycle, (_COLOURS, _MARKERS, "x+1*2", _DASHES))
    styles: dict[str, dict[str, Any]] = {}
    for label, ((_, first), *_) in sweep.curves.items():
        if first.lm == BASELINE:
            styles[label] = {"color": _GREY, "marker": next(crosses), "markersize": 5}
        else:
            styles[label] = {"color": next(colours), "marker": next(markers), "markersize": 4}
    for label, each in sweep.levels.items():
        colour = _GREY if each.lm in (BASELINE, GREEDY) else next(colours)
        styles[label] = {"color": colour, "linestyle": ":" if each.lm == GREEDY else next(dashes)}
    return styles


def _curves(
    axes: Axes,
    sweep: Sweep,
    rows: dict[str, Row],
    measure: _Measure,
    bar: Callable[[Row], Bar],
    styles: dict[str, dict[str, Any]],
) -> Legend:
    ticks = sorted({value for line in sweep.curves.values() for value, _ in line})
    is_log = ticks[0] > 0 and ticks[-1] >= _LOG_SPAN * ticks[0]
    legend: Legend = {}
    for place, (label, line) in enumerate(sweep.curves.items()):
        own = [rows[each.name] for _, each in line]
        values = [value for value, _ in line]
        if any(map(bar, own)):  # A little aside, so that one bar does not hide another.
            shift = 0.03 * ((place + 0.5) / len(sweep.curves) - 0.5)
            factor = (ticks[-1] / ticks[0]) ** shift if is_log else 1
            values = [x * factor + (not is_log) * shift * (ticks[-1] - ticks[0]) for x in values]
            bars = [(x, *ends) for x, row in zip(values, own, strict=True) if (ends := bar(row))]
            axes.vlines(*zip(*bars, strict=True), color=styles[label]["color"], linewidth=0.8)
        heights = [getattr(row, measure.field) for row in own]
        (legend[label],) = axes.plot(values, heights, linewidth=1.3, **styles[label])
    for label, each in sweep.levels.items():
        height = getattr(rows[each.name], measure.field)
        axes.plot(ticks[0], height, linestyle="")  # So that it gets a margin, as the points do.
        legend[label] = axes.axhline(height, linewidth=1.1, **styles[label])
    axes.set(xscale="log" if is_log else "linear", ylabel=measure.label)
    axes.set_xlabel(_AXIS_NAMES.get(sweep.key, sweep.key))
    _mark_values(axes, ticks, is_log)
    axes.margins(0.07)
    axes.grid(axis="y")
    if measure is not _WER:
        axes.set_ylim(bottom=0)
    if measure is _SIZE:
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    return legend


def _mark_values(axes: Axes, values: Sequence[float], is_log: bool) -> None:
    """Tick the swept values, but for those whose labels would touch."""
    places = [math.log(value) if is_log else value for value in values]
    kept = [0]
    for at, place in enumerate(places):
        if (place - places[kept[-1]]) * _MAX_TICKS >= places[-1] - places[0]:
            kept.append(at)
    shown = [values[at] for at in kept]
    large = EngFormatter(sep="")
    labels = [large(float(f"{x:.3g}")) if abs(x) >= 1000 else f"{x:g}" for x in shown]
    axes.set_xticks(shown, labels)
    axes.xaxis.set_minor_locator(NullLocator())


def _listed(axes: Axes, rows: Sequence[Row], measure: _Measure) -> Legend:
    for place, row in enumerate(rows):
        colour = {BASELINE: _GREY, GREEDY: _GREY, OTHER: _COLOURS[1]}.get(row.lm, _COLOURS[0])
        value = getattr(row, measure.field)
        if ends := measure.interval(row):
            axes.hlines(place, *ends, color=colour, linewidth=1)
        axes.plot(value, place, "o", color=colour, markersize=5)
        beside: dict[str, Any] = {"va": "center", "transform": axes.get_yaxis_transform()}
        axes.text(-0.03, place, row.system, ha="right", **beside)
        axes.text(1.03, place, f"{value:,.1f}", color=colour, **beside)
    axes.set(yticks=[], ylim=(len(rows) - 0.5, -0.5), xlabel=measure.label)
    if measure is not _WER:
        axes.set_xlim(0, axes.get_xlim()[1] * 1.03)
    axes.locator_params("x", nbins=6)
    axes.grid(axis="x")
    return {}


def _surface(tuned: dict[str, SystemResult], axes: Axes, name: str) -> Legend:
    system = tuned[name]
    grid = {(t["alpha"], t["beta"]): t["wer"] for t in system.tuning if t["on_grid"]}
    alphas, betas = (sorted(set(values)) for values in zip(*grid, strict=True))
    wers = [[grid.get((alpha, beta), math.nan) for alpha in alphas] for beta in betas]
    cells = axes.pcolormesh(_edges(alphas), _edges(betas), wers, cmap="viridis_r")
    axes.figure.colorbar(cells, ax=axes).set_ticks(MaxNLocator(4))
    later = [(t["alpha"], t["beta"]) for t in system.tuning if not t["on_grid"]]
    axes.plot(*zip(*later, strict=True), ".", color="#222222", markersize=3)
    chosen = system.weights["alpha"], system.weights["beta"]
    axes.plot(*chosen, marker="*", markersize=13, color="#d55e00", markeredgecolor="white")
    axes.set(xlabel="LM weight (alpha)", ylabel="word bonus (beta)")
    axes.set_title(textwrap.fill(name, 36), y=1, fontsize=9)
    return {}


def _edges(centres: Sequence[float]) -> list[float]:
    """Where the cells of a grid meet. A weight that was fixed has one narrow cell."""
    half = (centres[-1] - centres[0]) / max(2 * len(centres) - 2, 1) or 0.05
    return [centres[0] - half, *((a + b) / 2 for a, b in pairwise(centres)), centres[-1] + half]

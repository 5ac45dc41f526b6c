"""The report's figures, as SVG."""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, pairwise
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from persenrich.experiment.report.rows import Row
from persenrich.experiment.results import BASELINE, GREEDY, SystemResult

Point = tuple[float, float | None, float | None]  # A value, and the ends of its interval, if any.

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # The viewer shapes Persian names, which Matplotlib cannot.
    "svg.hashsalt": "persenrich",
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^v"
_GREY = "#555555"
_MAX_SURFACES = 24
_PANEL_INCHES = (3.3, 2.6)


class Chart(NamedTuple):
    name: str
    title: str
    caption: str
    svg: str


def draw_charts(systems: Sequence[SystemResult], rows: Sequence[Row]) -> list[Chart]:
    """Those figures for which there is data."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*(Glyph|does not support).*")
        return list(_Charts(systems, rows).all())


class _Charts:
    def __init__(self, systems: Sequence[SystemResult], rows: Sequence[Row]) -> None:
        self._models = [system for system in systems if system.order and not system.error]
        self._rows = [row for row in rows if not row.error]
        self._series = {system.name: system.series for system in self._models}
        others = dict.fromkeys(s.series for s in self._models if s.series != BASELINE)
        styles = zip(cycle(_COLOURS), cycle(_MARKERS))
        self._styles = {BASELINE: (_GREY, "x"), **dict(zip(others, styles, strict=False))}

    def all(self) -> Iterator[Chart]:
        text = list(dict.fromkeys(row.test_set for row in self._rows if row.perplexity))
        both = list(dict.fromkeys(r.test_set for r in self._rows if r.order and r.wer is not None))
        if both:
            caption = "Bars are 95% intervals. The paired test, p above, is sharper."
            yield Chart("wer_by_order", "WER against order", caption, _panels(both, self._wer))
        if text:
            caption = "Bars are 95% intervals of the paired ratio to the baseline."
            svg = _panels(text, self._perplexity)
            yield Chart("perplexity_by_order", "Perplexity against order", caption, svg)
        if both:
            caption = "Perplexity is that of the reference transcripts. Numbers give the order."
            svg = _panels(both, self._perplexity_and_wer)
            yield Chart("perplexity_wer", "Perplexity against WER", caption, svg)
        if any(system.ngrams for system in self._models):
            svg = _panels(["n-grams of all orders"], self._size)
            yield Chart("model_size", "Model sizes", "", svg)
        if tuned := [system.name for system in self._models if system.tuning][:_MAX_SURFACES]:
            caption = "Dev WER (%) on the first grid. Dots are later trials; the star was chosen."
            svg = _panels(tuned, self._surface, columns=min(len(self._styles), 4))
            yield Chart("weight_tuning", "Weight tuning", caption, svg)

    def _wer(self, axes: Axes, test_set: str) -> None:
        rows = [row for row in self._rows if row.test_set == test_set]
        points = [
            (row, (row.wer, row.wer_low, row.wer_high))
            for row in rows
            if row.order and row.wer is not None
        ]
        self._by_order(axes, points, "WER (%)")
        for row in rows:
            if row.lm == GREEDY and row.wer is not None:
                axes.axhline(row.wer, color=_GREY, linestyle=":", linewidth=1, label=row.system)

    def _perplexity(self, axes: Axes, test_set: str) -> None:
        points: list[tuple[Row, Point]] = []
        for row in self._rows:
            if row.test_set == test_set and row.perplexity:
                base = row.perplexity / (row.perplexity_ratio or 1)
                low, high = (end and base * end for end in (row.ratio_low, row.ratio_high))
                points.append((row, (row.perplexity, low, high)))
        self._by_order(axes, points, "perplexity")
        axes.set_ylim(bottom=0, top=axes.get_ylim()[1] * 1.05)

    def _size(self, axes: Axes, _: str) -> None:
        sized = {row.system: (row, (n, None, None)) for row in self._rows if (n := row.ngrams)}
        self._by_order(axes, list(sized.values()), "n-grams")
        axes.set_ylim(bottom=0, top=axes.get_ylim()[1] * 1.05)
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))

    def _by_order(self, axes: Axes, points: Sequence[tuple[Row, Point]], label: str) -> None:
        for place, (series, (colour, marker)) in enumerate(self._styles.items()):
            own = [(row, point) for row, point in points if self._series[row.system] == series]
            if not own:
                continue
            shift = 0.25 * ((place + 0.5) / len(self._styles) - 0.5)  # so that bars do not hide
            orders = [(row.order or 0) + shift for row, _ in own]
            values, lows, highs = zip(*(point for _, point in own), strict=True)
            if bars := [bar for bar in zip(orders, lows, highs, strict=True) if None not in bar]:
                axes.vlines(*zip(*bars, strict=True), color=colour, linewidth=1)
            axes.plot(orders, values, color=colour, marker=marker, markersize=4, label=series)
        ticks = sorted({row.order or 0 for row, _ in points})
        axes.set(xticks=ticks, xlim=(ticks[0] - 0.5, ticks[-1] + 0.5), xlabel="order", ylabel=label)

    def _perplexity_and_wer(self, axes: Axes, test_set: str) -> None:
        for row in self._rows:
            if row.test_set == test_set and row.perplexity and row.wer is not None:
                series, point = self._series[row.system], (row.perplexity, row.wer)
                colour, marker = self._styles[series]
                axes.plot(*point, color=colour, marker=marker, linestyle="", label=series)
                axes.annotate(str(row.order), point, xytext=(5, 2), textcoords="offset points")
        axes.set(xlabel="perplexity", ylabel="WER (%)")
        axes.margins(0.15)

    def _surface(self, axes: Axes, name: str) -> None:
        system = next(system for system in self._models if system.name == name)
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


def _edges(centres: Sequence[float]) -> list[float]:
    """Where the cells of a grid meet. A weight that was fixed has one narrow cell."""
    half = (centres[-1] - centres[0]) / max(2 * len(centres) - 2, 1) or 0.05
    return [centres[0] - half, *((a + b) / 2 for a, b in pairwise(centres)), centres[-1] + half]


def _panels(titles: Sequence[str], draw: Callable[[Axes, str], None], columns: int = 3) -> str:
    """A panel for each title, under one legend."""
    columns = min(columns, len(titles))
    lines = math.ceil(len(titles) / columns)
    width, height = _PANEL_INCHES
    figure = Figure(figsize=(width * columns, height * lines))
    # Fixed margins, as a layout engine would double the time to draw.
    grid = figure.add_gridspec(
        lines, columns, left=0, right=1, bottom=0, top=1, wspace=0.4, hspace=0.4
    )
    legend: dict[str, Artist] = {}
    for place, title in enumerate(titles):
        axes = figure.add_subplot(grid[place])
        axes.set_title(title, y=1)
        draw(axes, title)
        handles, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
    if legend:
        place_outside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
        figure.legend(legend.values(), legend.keys(), frameon=False, **place_outside)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
    return svg.getvalue()

"""Panels under one legend, saved as SVG and as PDF."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from persenrich.experiment.report.markup import has_persian, printable
from persenrich.experiment.report.shaping import as_drawn

PANEL_INCHES = (2.9, 2.1)

Legend = dict[str, Artist]

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # The viewer shapes Persian names.
    "svg.hashsalt": "persenrich",
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
}
_GAP_INCHES = 0.85
_LEGEND_DROP_INCHES = 0.45
_LETTER_INCHES = 0.075


class Chart(NamedTuple):
    name: str
    title: str
    caption: str
    svg: str
    pdf: bytes


class Panels(NamedTuple):
    """A figure that is yet to be drawn."""

    name: str
    title: str
    caption: str
    titles: Sequence[str]  # one for each panel
    draw: Callable[[Axes, str], Legend]
    columns: int = 2
    height: float = PANEL_INCHES[1]

    def chart(self) -> Chart:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*(Glyph|does not support).*")
            figure, svg, pdf = self._figure(), io.StringIO(), io.BytesIO()
            _respell(figure, printable)
            box = figure.get_tightbbox().padded(0.06)  # Once, as it takes as long as drawing.
            figure.savefig(svg, format="svg", bbox_inches=box, metadata={"Date": None})
            if has_persian(svg.getvalue()):
                _respell(figure, as_drawn)
            figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
        return Chart(self.name, self.title, self.caption, svg.getvalue(), pdf.getvalue())

    def _figure(self) -> Figure:
        columns = min(self.columns, len(self.titles))
        lines = math.ceil(len(self.titles) / columns)
        width = (PANEL_INCHES[0] + _GAP_INCHES) * columns - _GAP_INCHES
        height = (self.height + _GAP_INCHES) * lines - _GAP_INCHES
        figure = Figure(figsize=(width, height))
        # Fixed margins, as a layout engine would double the time to draw.
        gaps = _GAP_INCHES / PANEL_INCHES[0], _GAP_INCHES / self.height
        grid = figure.add_gridspec(
            lines, columns, left=0, right=1, bottom=0, top=1, wspace=gaps[0], hspace=gaps[1]
        )
        legend: Legend = {}
        for place, title in enumerate(self.titles):
            axes = figure.add_subplot(grid[place])
            axes.set_title(title, y=1)
            legend |= self.draw(axes, title)
        if legend:
            entry = max(map(len, legend)) * _LETTER_INCHES + 0.5
            shown = figure.legend(
                legend.values(),
                [""] * len(legend),  # It would skip a name that starts with an underscore.
                frameon=False,
                loc="upper center",
                bbox_to_anchor=(0.5, -_LEGEND_DROP_INCHES / height),
                ncols=max(min(int((width + 0.7) / entry), len(legend)), 1),
                columnspacing=1.2,
            )
            for text, name in zip(shown.get_texts(), legend, strict=True):
                text.set_text(name)
        return figure


def _respell(figure: Figure, spell: Callable[[str], str]) -> None:
    for text in set(figure.findobj(Text)):
        text.set_text("\n".join(map(spell, text.get_text().split("\n"))))

"""The files for a paper: the tables, figures and methods, and a document that holds them all."""

from collections.abc import Sequence
from typing import NamedTuple

from persenrich.experiment.names import without_folders
from persenrich.experiment.report.canvas import Chart
from persenrich.experiment.report.markup import (
    latex_fragment,
    latex_table,
    latex_text,
    markdown_table,
    markdown_text,
)
from persenrich.experiment.report.methods import methods
from persenrich.experiment.report.table import Table
from persenrich.experiment.report.verdict import caveats, verdicts
from persenrich.experiment.results import SystemResult

_PREAMBLE = r"""% Compile with: lualatex report.tex
\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{booktabs,graphicx}
"""
_PERSIAN_PREAMBLE = r"""% For the Persian words. Any font that has Persian letters will do.
\usepackage{fontspec}
\usepackage[english,bidi=basic]{babel}
\babelprovide[import]{persian}
\IfFontExistsTF{Amiri}
  {\babelfont[persian]{rm}{Amiri}}
  {\babelfont[persian]{rm}[Scale=0.9]{DejaVu Sans}}
"""
_FIGURE = r"""\begin{figure}[!htbp]
\centering
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\includegraphics{figures/%s.pdf}}
\caption{%s}\label{fig:%s}
\end{figure}"""


class Prose(NamedTuple):
    verdicts: list[str]
    caveats: list[str]
    methods: str

    @classmethod
    def of(cls, systems: Sequence[SystemResult]) -> "Prose":
        return cls(
            verdicts(systems), list(map(without_folders, caveats(systems))), methods(systems)
        )


def paper_files(
    tables: Sequence[Table], charts: Sequence[Chart], prose: Prose
) -> dict[str, str | bytes]:
    texts = {"methods.md": markdown_text(prose.methods) + "\n"}
    texts["methods.tex"] = latex_fragment(latex_text(prose.methods))
    for table in tables:
        texts[f"tables/{table.name}.md"] = markdown_table(table)
        texts[f"tables/{table.name}.tex"] = latex_table(table)
    body = [
        r"\section*{Methods}",
        r"\input{methods.tex}",
        r"\section*{Results}",
        *(latex_fragment(latex_text(text)).strip() for text in prose.verdicts + prose.caveats),
        *(rf"\input{{tables/{table.name}.tex}}" for table in tables),
        r"\clearpage",
        *(_FIGURE % (c.name, latex_text(f"{c.title}. {c.caption}"), c.name) for c in charts),
    ]
    needs_persian = any(r"\persiantext{" in text for text in (*texts.values(), *body))
    texts["report.tex"] = "\n\n".join(
        [
            _PREAMBLE + _PERSIAN_PREAMBLE * needs_persian + r"\begin{document}",
            *body,
            "\\end{document}\n",
        ]
    )
    files: dict[str, str | bytes] = {}
    for chart in charts:
        files |= {f"figures/{chart.name}.svg": chart.svg, f"figures/{chart.name}.pdf": chart.pdf}
    return files | texts

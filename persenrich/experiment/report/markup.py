"""Text and tables as HTML, Markdown and LaTeX. What a user wrote stays text in each."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from html import escape

from persenrich.experiment.report.table import Table

_ARABIC = "\u0600-\u06ff\u0750-\u077f\ufb50-\ufdff\ufe70-\ufefc"

_HEADING_WIDTH = 11
_ROWS_IN_A_FLOAT = 36  # More would run off the page.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\u200e\u200f\ufeff]")
# An underscore inside a word is no emphasis.
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
PERSIAN_PHRASE = re.compile(f"([{_ARABIC}](?:[{_ARABIC}\\d\u200c\u200d _-]*[{_ARABIC}\\d])?)")
_LATEX_SIGNS = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {sign: "{" + sign + "}" for sign in "[]*"}  # After \\, they would be its options.
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
        "→": r"$\rightarrow$",
        "←": r"$\leftarrow$",
        "−": "$-$",
    }
)
# Without the box, a cell that starts with Persian is all set from right to left.
_PERSIAN_MACRO = r"\providecommand{\persiantext}[1]{\mbox{\foreignlanguage{persian}{#1}}}"


def printable(text: str) -> str:
    """On one line, and without the marks that would reorder what stands around it."""
    return _UNPRINTABLE.sub(" ", text)


def html_table(table: Table) -> str:
    kinds = [' class="text"' * is_text for is_text in table.is_text]

    def line(tag: str, cells: Sequence[tuple[str, bool]]) -> str:
        return "".join(
            f"<{tag}{kind}><bdi{' class=best' * is_best}>{escape(cell)}</bdi></{tag}>"
            for kind, (cell, is_best) in zip(kinds, cells, strict=True)
        )

    unbroken = (re.sub("(?<=^/) | (?=%)", "\u00a0", heading) for heading in table.headings)
    head = line("th", [(heading, False) for heading in unbroken])
    groups = ("".join(f"<tr>{line('td', row)}</tr>" for row in rows) for rows in table.groups())
    body = "".join(f"<tbody>{group}</tbody>" for group in groups)
    caption = f'<p class="caption">{escape(table.caption)}</p>' if table.caption else ""
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead>{body}</table></div>{caption}'


def markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(text))


def markdown_table(table: Table) -> str:
    lines = [
        [markdown_text(heading) for heading in table.headings],
        [":--" if is_text else "--:" for is_text in table.is_text],
        *(
            [f"**{markdown_text(cell)}**" if best else markdown_text(cell) for cell, best in row]
            for rows in table.groups()
            for row in rows
        ),
    ]
    grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"{grid}\n{markdown_text(f'{table.title}. {table.caption}'.strip())}\n"


def latex_text(text: str) -> str:
    r"""Persian goes in \persiantext, which `latex_fragment` defines."""
    parts = (
        re.sub("-(?=-)", "-{}", part.translate(_LATEX_SIGNS))
        for part in PERSIAN_PHRASE.split(printable(text))
    )
    return "".join(rf"\persiantext{{{part}}}" if at % 2 else part for at, part in enumerate(parts))


def latex_fragment(body: str) -> str:
    r"""A file to \input."""
    if not has_persian(body):
        return body + "\n"
    needs = "% This has Persian in it. Compile with lualatex, and the preamble of report.tex."
    return f"{needs}\n{_PERSIAN_MACRO}\n{body}\n"


def has_persian(text: str) -> bool:
    return bool(PERSIAN_PHRASE.search(text))


def latex_table(table: Table) -> str:
    """A float for booktabs and graphicx, or several if one page cannot hold it."""
    columns = "".join("l" if is_text else "r" for is_text in table.is_text)
    caption = latex_text(f"{table.title}. {table.caption}".strip())
    lines = []
    for number, body in enumerate(_latex_bodies(table)):
        lines += [
            r"\begin{table}[!htbp]",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{latex_text(table.title)}, continued.}}"
            if number
            else rf"\caption{{{caption}}}\label{{tab:{table.name}}}",
            r"\medskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            " & ".join(map(_latex_heading, table.headings)) + r" \\",
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return latex_fragment("\n".join(lines))


def _latex_heading(heading: str) -> str:
    """A long one takes several lines, so that the table need not shrink for it."""
    lines = textwrap.wrap(heading, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
    stacked = r"\\".join(map(latex_text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}" if lines[1:] else stacked


def _latex_bodies(table: Table) -> Iterator[list[str]]:
    rows = [(at == 0, row) for group in table.groups() for at, row in enumerate(group)]
    for start in range(0, len(rows), _ROWS_IN_A_FLOAT):
        lines = []
        for at, (opens_group, row) in enumerate(rows[start : start + _ROWS_IN_A_FLOAT]):
            cells = [
                _latex_cell(*c, is_text) for c, is_text in zip(row, table.is_text, strict=True)
            ]
            if opens_group or not at:
                lines.append(r"\midrule")
            elif table.is_grouped:
                cells[0] = ""
            lines.append(" & ".join(cells) + r" \\")
        yield lines


def _latex_cell(cell: str, is_best: bool, is_text: bool) -> str:
    text = latex_text(cell)
    if not is_text:
        text = re.sub(r"(?<=\d)-(?=\d)", "--", re.sub(r"(?<!\d)-(?=\d)", "$-$", text))
    return rf"\textbf{{{text}}}" if is_best else text

"""Rows of CSV and TSV files, as people and spreadsheets save them."""

import csv
from collections.abc import Collection, Iterator
from itertools import chain

from asr.errors import InputError
from asr.io.files import MAX_LINE_CHARS, PathLike, read_lines

_SEPARATORS = "\t,;|"
_MAX_TITLE_LINES = 20
_MAX_CELL_CHARS = 32_767  # What a spreadsheet holds.


def read_table(
    path: PathLike, any_of: Collection[str], encoding: str = "utf-8", remedy: str = ""
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and cells, by lower-case column name, of each row that is not empty.

    The header is the first line with a column named in `any_of`, and it settles the separator.
    `remedy` ends the advice that is given if there is none.
    """
    csv.field_size_limit(MAX_LINE_CHARS)
    lines = read_lines(path, encoding)
    if not (found := _find_header(lines, {name.casefold() for name in any_of})):
        raise InputError(
            f"{path}: no column is named {' or '.join(sorted(any_of))}; "
            f"add a header row that names it{remedy}"
        )
    number, separator, header = found
    while header and not header[-1]:
        header.pop()
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        raise InputError(f"{path}, line {number}: two columns share a name; rename one")
    if separator == "\t":
        lines = _whole_tab_rows(lines, len(header))
    for line in lines:
        number += 1
        start = number
        if separator == "\t":
            number += line.count("\n")
            cells = _tab_cells(line)
        else:
            reader = csv.reader(
                (text + "\n" for text in chain([line], lines)), delimiter=separator, strict=True
            )
            try:
                cells = next(reader)
            except csv.Error:
                raise InputError(
                    f"{path}, line {start}: a quotation mark is unpaired; "
                    'quote the whole cell and double each " inside it'
                ) from None
            number += reader.line_num - 1
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {start}: more cells than columns; "
                f"quote cells that contain {separator!r}"
            )
        if any(cells):
            cells += [""] * (len(header) - len(cells))
            yield start, dict(zip(header, cells, strict=False))


def _find_header(lines: Iterator[str], wanted: set[str]) -> tuple[int, str, list[str]] | None:
    for number, line in zip(range(1, _MAX_TITLE_LINES + 1), lines, strict=False):
        # A lone column has no separator, and the first choice then keeps its commas as text.
        splits = [(mark, next(csv.reader([line], delimiter=mark))) for mark in _SEPARATORS]
        for separator, cells in splits:
            names = [cell.strip().casefold() for cell in cells]
            if wanted.intersection(names):
                return number, separator, names
    return None


def _whole_tab_rows(lines: Iterator[str], columns: int) -> Iterator[str]:
    """Rejoin a quoted cell that spans lines, one of which then has too few cells to be a row."""
    row = next(lines, None)
    for line in lines:
        assert row is not None
        is_open = row.count('"') % 2 and '\t"' in f"\t{row}" and len(row) < _MAX_CELL_CHARS
        if is_open and min(row.count("\t"), line.count("\t")) < columns - 1:
            row += "\n" + line
        else:
            yield row
            row = line
    if row is not None:
        yield row


def _tab_cells(line: str) -> list[str]:
    """Spreadsheets quote TSV cells; Common Voice does not, and has unpaired quotes in its text."""
    try:
        return next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error:
        return line.split("\t")

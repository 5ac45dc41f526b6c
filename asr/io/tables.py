"""Rows of CSV and TSV files, as people and spreadsheets save them."""

import csv
import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from operator import eq

from asr.errors import InputError
from asr.io.fields import KNOWN_FIELDS, field_name
from asr.io.files import MAX_LINE_CHARS, Lines, PathLike, Rows, read_lines

_log = logging.getLogger(__name__)
_SEPARATORS = "\t|;,"  # Where two fit, the one that is rarer in prose is meant.
_SELDOM_QUOTED = "\t|"
_MAX_TITLE_LINES = 20
_MAX_CELL_CHARS = 32_767  # What a spreadsheet holds.

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))


def read_table(path: PathLike, any_of: Collection[str], encoding: str = "utf-8") -> Rows:
    return table_rows(path, enumerate(read_lines(path, encoding), 1), any_of)


def table_rows(path: PathLike, lines: Lines, any_of: Collection[str], remedy: str = "") -> Rows:
    """The line number and cells, by lower-case column name, of each row that is not empty.

    The header is the first line with a column named in `any_of`, and it settles the separator.
    `remedy` ends the advice that is given if there is none.
    """
    wanted = set(map(field_name, any_of))
    # A lone column has no separator, and the first choice then keeps its commas as text.
    headers = (
        (number, separator, cells)
        for number, line in islice(lines, _MAX_TITLE_LINES)
        for separator in _SEPARATORS
        if not wanted.isdisjoint(map(field_name, cells := _split(line, separator)))
    )
    if not (found := next(headers, None)):
        raise InputError(
            f"{path}: no column is named {' or '.join(list(any_of)[:3])}; "
            f"add a header row that names it{remedy}"
        )
    number, separator, cells = found
    header = [cell.casefold() for cell in cells]
    while not header[-1]:
        header.pop()
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        raise InputError(f"{path}, line {number}: two columns share a name; rename one")
    return _rows(path, lines, separator, header)


def numbered_rows(path: PathLike, lines: Lines, column: int, has_tabs: bool) -> Rows:
    """Rows whose cells are named "1", "2" and so on, and by their header if there is one."""
    head = [each for each in islice(lines, _MAX_TITLE_LINES) if each[1].strip()]
    if not head:
        return

    def usual_width(separator: str) -> tuple[int, int]:
        """How many lines have the commonest number of cells, unless that is 1; and that number."""
        width, count = Counter(len(_split(text, separator)) for _, text in head).most_common(1)[0]
        return count * (width > 1 or (has_tabs and separator == "\t")), width

    separator = max(_SEPARATORS, key=lambda separator: usual_width(separator)[0])
    width = usual_width(separator)[1]
    if not 0 < column <= width:
        raise InputError(f"{path}: has {width} column(s); choose from column=1 to column={width}")
    rows = [_split(line, separator) for _, line in head]
    start = next(at for at, row in enumerate(rows) if len(row) == width)
    filled = next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    if filled > start and _is_header(rows[filled:]):  # A spreadsheet pads a title with separators.
        start = filled
    header = rows[start] if _is_header(rows[start:]) else []
    if skipped := start + bool(header):
        _log.warning("%s: took %d line(s) at the top for a header, not for text", path, skipped)
    numbers = [str(number) for number in range(1, width + 1)]
    for number, row in _rows(path, chain(head[skipped:], lines), separator, numbers):
        yield number, dict(zip(map(str.casefold, header), row.values(), strict=False)) | row


def _is_header(rows: list[list[str]]) -> bool:
    """Whether the first row has a usual name, or a cell that is unlike all those under it."""

    def shape(cell: str) -> tuple[bool, bool]:
        return cell.isascii(), any(map(str.isalpha, cell))

    full = [row for row in rows if len(row) == len(rows[0])]
    return any(
        field_name(top) in KNOWN_FIELDS or (len(below) > 1 and shape(top) not in map(shape, below))
        for top, *below in zip(*full, strict=True)
    )


def _rows(path: PathLike, lines: Lines, separator: str, header: list[str]) -> Rows:
    may_repeat = any(map(str.isalpha, "".join(header)))
    if separator in _SELDOM_QUOTED:
        lines = _whole_rows(lines, separator, len(header))
    for number, line in lines:
        if separator in _SELDOM_QUOTED:
            cells = _loose_cells(line, separator)
        else:
            texts = (text + "\n" for _, text in chain([(number, line)], lines))
            try:
                cells = next(
                    csv.reader(texts, delimiter=separator, strict=True, skipinitialspace=True)
                )
            except csv.Error:
                raise InputError(
                    f"{path}, line {number}: a quotation mark is unpaired; "
                    'quote the whole cell and double each " inside it'
                ) from None
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {number}: more cells than columns; "
                f"quote cells that contain {separator!r}"
            )
        if may_repeat and all(map(eq, map(str.casefold, cells), header)) and len(cells) > 1:
            continue  # Tables that were joined end to end
        if any(cells) or line == '""':  # That is how a lone column's empty cell is written.
            cells += [""] * (len(header) - len(cells))
            yield number, dict(zip(header, cells, strict=False))


def _split(line: str, separator: str) -> list[str]:
    if separator in _SELDOM_QUOTED:
        return [cell.strip() for cell in _loose_cells(line, separator)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def has_column(head: Sequence[str], column: str) -> bool:
    """Whether these lines open a table with a column of this name or number."""
    tables = ([_split(line, each) for line in head[:_MAX_TITLE_LINES]] for each in _SEPARATORS)
    if column.isdecimal():
        return any(len({*map(len, rows)}) == 1 and len(rows[0]) > 1 for rows in tables)
    return any(field_name(column) in map(field_name, row) for rows in tables for row in rows[:1])


def _whole_rows(lines: Lines, separator: str, columns: int) -> Iterator[tuple[int, str]]:
    """Rejoin a quoted cell that spans lines, one of which then has too few cells to be a row."""
    start, row = next(lines, (0, ""))
    for number, line in lines:
        is_open = (
            row.count('"') % 2 and separator + '"' in separator + row and len(row) < _MAX_CELL_CHARS
        )
        if is_open and min(row.count(separator), line.count(separator)) < columns - 1:
            row += "\n" + line
        else:
            yield start, row
            start, row = number, line
    yield start, row


def _loose_cells(line: str, separator: str) -> list[str]:
    """Spreadsheets quote cells; Common Voice and LJSpeech do not, and have unpaired quotes."""
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        return line.split(separator)

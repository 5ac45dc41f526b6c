"""The spoken lines of subtitle files. Tags in angle brackets are left for the tokeniser to drop."""

import re
from collections.abc import Iterator
from itertools import chain, islice

Lines = Iterator[tuple[int, str]]  # each with its number

_MAX_HEADER_LINES = 20
_CUE_TIME = re.compile(r"\d\s*-->\s*\d")
_CUE_NAME = re.compile(r"[\s\u200e\u200f]*(?:\d+|[!-~]*[0-9][!-~]*)[\s\u200e\u200f]*")
_REMARK = re.compile(r"(?:NOTE|STYLE|REGION)\b")
_WORD_TIME = re.compile(r"<[\d:.]{9,}>|</?c>")
_DRAWING = re.compile(r"\\p[1-9]")
_EVENT_FIELDS = 9  # before the text


def cue_lines(lines: Lines, has_header: bool) -> Lines:
    """SubRip and WebVTT. A header, or a title, is what comes before the first cue's time."""
    head = list(islice(lines, _MAX_HEADER_LINES))
    is_webvtt = any(line.startswith("WEBVTT") for _, line in head)
    first = next((at for at, (_, line) in enumerate(head) if "-->" in line), 0)
    lines = chain(head[first if has_header or is_webvtt else 0 :], lines)
    if is_webvtt:
        return _without_echoes(_without_times(_without_remarks(lines)))
    return _without_times(lines)


def event_lines(lines: Lines) -> Lines:
    """SubStation Alpha: `Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,سلام\\Nدنیا`."""
    for number, line in lines:
        if line.lstrip().casefold().startswith("dialogue:") and not _DRAWING.search(line):
            text = re.sub(r"\{[^{}]*\}", "", line.split(",", _EVENT_FIELDS)[-1])
            yield number, re.sub(r"\\[Nn]", "\n", text).replace("\\h", " ")


def _without_times(lines: Lines) -> Lines:
    held: list[tuple[int, str]] = []  # A number or name is a cue's only if a time follows it.
    for number, line in lines:
        if _CUE_TIME.search(line):
            held = []
        elif line.strip():
            yield from held
            held = [(number, line)]
            if len(line) > 100 or not _CUE_NAME.fullmatch(line):
                yield held.pop()
    yield from held


def _without_remarks(lines: Lines) -> Lines:
    is_remark, follows_blank = False, True
    for number, line in lines:
        if follows_blank and line.strip():
            is_remark = bool(_REMARK.match(line))
        follows_blank = not line.strip()
        if not is_remark:
            yield number, line


def _without_echoes(lines: Lines) -> Lines:
    """YouTube's captions show a line with its words' times, and then twice more without."""
    has_word_times, last = False, ""
    for number, line in lines:
        text = _WORD_TIME.sub("", line).strip()
        is_timed = text != line.strip()
        has_word_times |= is_timed
        if is_timed or not (has_word_times and text == last):
            yield number, text
        last = text

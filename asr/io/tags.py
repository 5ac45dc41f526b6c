"""Marks that transcribers and toolkits put among words, such as [noise], <unk> and !SIL."""

import logging
import re

OPENERS = "[<!+%{"

_log = logging.getLogger(__name__)
_TAG = re.compile(
    r"\[ ?(?:[^\[\]\s]{1,40} ?\]|(?:[^\[\]\s]{1,40} ){1,2}[^\[\]\s]{1,40} ?\])(?!\()"  # not a link
    r"|<(?<!<<)(?:/?[^\W\d][\w\u200c.-]{0,40} ?/?|\|[^|<>\s]{1,40}\|)>"
    r"|<(?<!<<)[A-Za-z_-]{2,20}(?: [A-Za-z_-]{2,20}){1,2}>|\{[A-Za-z_-]{2,40}\}"
    r"|[!%](?<!\S.)(?:[A-Z][A-Z_-]{2,40}|sil)(?!\S)"
    r"|\+\+\w{1,40}\+\+"
)


def without_tags(text: str) -> tuple[str, int]:
    """The text with a space for each tag, and how many there were."""
    return _TAG.subn(" ", text)


def note_tags(source: object, count: int) -> None:
    if count:
        _log.warning("%s: left out %d tags, such as [noise] or <unk>", source, count)

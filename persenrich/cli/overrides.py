"""`key=value` arguments as people type them. Hydra's own grammar has no Persian letters."""

import os
import re
from collections.abc import Iterable
from itertools import islice, product
from math import prod

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from asr.errors import InputError
from persenrich.cli.paths import INPUT_KEYS

Overrides = dict[str, str]  # one job's value of each key, as typed
Sweep = dict[str, list[str]]  # every value of each key

MAX_JOBS = 10_000
_KEY = re.compile(r"\+{0,2}[A-Za-z_][\w./@-]*", re.ASCII)
_SWEEP_FUNCTION = re.compile(r"(range|choice|sort)\(.*\)")
# A quote counts only where it opens an item, so that it's.txt is a plain name.
_PUNCTUATION = re.compile(r"""(?<![^,[])\s*('.*?'|".*?")|[][{},]""")
_FREE_TEXT_KEYS = ("sentence", "note")


def parse_arguments(arguments: Iterable[str]) -> Sweep:
    """A later argument replaces an earlier one, unless that would leave out an input."""
    sweep: Sweep = {}
    for argument in arguments:
        key, equals, text = argument.partition("=")
        if not equals or not _KEY.fullmatch(key):
            raise InputError(
                f"{argument}: write each setting as key=value, and several files as key=[a,b] "
                "with no spaces; see --help"
            )
        if not key.lstrip("+").startswith("hydra."):
            key = key.lstrip("+")  # Every key of ours is in the schema, so none needs adding.
        values = list(dict.fromkeys(_swept_values(key, text)))
        if key in INPUT_KEYS and sweep.get(key, values) != values:
            raise InputError(f"{key}= is given twice; write several files as {key}=[a,b]")
        sweep[key] = values
    return sweep


def combinations(sweep: Sweep) -> list[Overrides]:
    if not 0 < (jobs := prod(map(len, sweep.values()))) <= MAX_JOBS:
        raise InputError(f"the sweep has {jobs:,} jobs; give it from 1 to {MAX_JOBS:,}")
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]


def parse_value(key: str, text: str) -> object:
    """Numbers stay text: the schema converts them, and a folder named 1.10 keeps its name."""
    if key in _FREE_TEXT_KEYS:
        return text
    if text == "null":
        return None
    if os.path.lexists(text):
        return text.replace("${", r"\${")
    ends = text[:1] + text[1:][-1:]
    if ends == "[]":
        return [parse_value(key, item) for item in _split_at_commas(text[1:-1]) if item]
    if ends in ("''", '""', "{}"):
        return OverridesParser.create().parse_override(f"key={text}").value()
    return os.path.expanduser(text)  # noqa: PTH111 (Path would rewrite // and ./)


def _swept_values(key: str, text: str) -> list[str]:
    if key in _FREE_TEXT_KEYS or os.path.lexists(text):
        return [text]
    if not _SWEEP_FUNCTION.fullmatch(text):
        return _split_at_commas(text)
    try:
        values = OverridesParser.create().parse_override(f"key={text}").sweep_string_iterator()
        return list(islice(values, MAX_JOBS + 1))
    except HydraException:
        raise InputError(f"{key}={text}: cannot read this sweep; write {key}=a,b,c") from None


def _split_at_commas(text: str) -> list[str]:
    """Split at the commas that are outside brackets, and outside a quoted part."""
    parts, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]

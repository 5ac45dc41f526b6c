"""`key=value` arguments as people type them, quoted so that Hydra's lexer takes them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from asr.errors import InputError
from persenrich.cli.paths import INPUT_KEYS

_KEY = re.compile(r"\+{0,2}[A-Za-z_][\w./@-]*", re.ASCII)
_SWEEP_FUNCTION = re.compile(r"(range|choice|sort)\(.*\)")
_FREE_TEXT_KEYS = ("sentence", "note")
MAX_JOBS = 10_000


@dataclass(frozen=True)
class Override:
    key: str
    value: str  # one value, as typed

    def __str__(self) -> str:
        return f"{self.key}={self.value}"

    @property
    def for_hydra(self) -> str:
        quote = _quoted if self.key in _FREE_TEXT_KEYS else _hydra_value
        return f"{self.key}={quote(self.value)}"


def parse_arguments(arguments: Iterable[str]) -> dict[str, list[Override]]:
    """The values of each key: several if it is swept.

    A later argument replaces an earlier one, unless that would leave out an input.
    """
    choices: dict[str, list[Override]] = {}
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if not equals or not _KEY.fullmatch(key):
            raise InputError(
                f"{argument}: write each setting as key=value, and several files as key=[a,b] "
                "with no spaces; see --help"
            )
        if "hydra" not in key:
            key = key.lstrip("+")  # Every key of ours is in the schema, so none needs adding.
        values = [Override(key, choice) for choice in dict.fromkeys(_choices(key, value))]
        if key in INPUT_KEYS and choices.get(key, values) != values:
            raise InputError(f"{key}= is given twice; write several files as {key}=[a,b]")
        choices[key] = values
    return choices


def combinations(choices: dict[str, list[Override]]) -> list[tuple[Override, ...]]:
    """The overrides of each job of a sweep."""
    jobs = 1
    for values in choices.values():
        jobs *= len(values)
    if not 0 < jobs <= MAX_JOBS:
        raise InputError(f"the sweep has {jobs:,} jobs; give it from 1 to {MAX_JOBS:,}")
    return list(product(*choices.values()))


def _choices(key: str, value: str) -> list[str]:
    if key in _FREE_TEXT_KEYS or os.path.lexists(value):
        return [value]
    if not _SWEEP_FUNCTION.fullmatch(value):
        return _split_at_commas(value)
    try:
        sweep = OverridesParser.create().parse_override(f"key={value}").sweep_string_iterator()
        return [choice for _, choice in zip(range(MAX_JOBS + 1), sweep, strict=False)]
    except HydraException:
        raise InputError(f"{key}={value}: cannot read this sweep; write {key}=a,b,c") from None


def _split_at_commas(text: str) -> list[str]:
    """Split at the commas that are outside brackets, and outside a quoted part."""
    parts, start, depth, quote = [], 0, 0, ""
    for place, char in enumerate(text):
        if quote:
            quote = "" if char == quote else quote
        elif char in "'\"" and text[:place].rstrip()[-1:] in ("", ",", "["):
            quote = char
        elif char in "[{":
            depth += 1
        elif char in "]}":
            depth -= 1
        elif char == "," and depth == 0:
            parts.append(text[start:place].strip())
            start = place + 1
    return [*parts, text[start:].strip()]


def _hydra_value(value: str) -> str:
    if os.path.lexists(value) and value != "null":
        return _quoted(value.replace("${", r"\${"))
    ends = value[:1] + value[1:][-1:]
    if value == "null" or ends in ("''", '""', "{}"):
        return value
    if ends == "[]":
        items = filter(None, _split_at_commas(value[1:-1]))
        return f"[{','.join(map(_hydra_value, items))}]"
    # Numbers are quoted too: the schema converts them, and a folder named 1.10 keeps its name.
    return _quoted(os.path.expanduser(value))  # noqa: PTH111 (Path would rewrite // and ./)


def _quoted(text: str) -> str:
    return str(QuotedString(text, Quote.single).with_quotes())

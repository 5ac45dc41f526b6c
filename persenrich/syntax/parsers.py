"""Choosing a parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from asr.errors import InputError
from persenrich.syntax.tree import Tree


@dataclass(frozen=True)
class ParserSettings:
    name: str = "builtin"  # builtin, stanza, or given for the input's own trees
    path: str | None = None  # a model from `train syntax`, or Stanza's folder
    device: str = "auto"  # for Stanza: auto takes a GPU if there is one; or cpu, cuda:1...


class Parser(Protocol):
    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """One tree a sentence, one node a token, with Ezafe and chunks."""


def load_parser(settings: ParserSettings | None = None) -> Parser:
    """The parser, loaded once in each process. The default is the shipped model."""
    settings = settings or ParserSettings()
    is_there = settings.path is not None and Path(settings.path).exists()
    return _load(settings, Path(settings.path or "").stat().st_mtime_ns if is_there else 0)


@lru_cache(maxsize=2)
def _load(settings: ParserSettings, _modified: int) -> Parser:
    if settings.name == "builtin":
        from persenrich.syntax.models.builtin import load_builtin

        return load_builtin(settings.path)
    if settings.name == "stanza":
        from persenrich.syntax.models.stanza_parser import StanzaParser

        return StanzaParser(settings.path, settings.device)
    raise InputError(
        f"parser={settings.name} cannot parse text; choose parser=builtin or parser=stanza"
    )

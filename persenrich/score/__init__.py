"""Scoring Persian: a WER that forgives register, and errors by kind."""

from persenrich.score.kinds import KINDS, SortedErrors, WordError, sort_errors
from persenrich.score.register import persian_scorer, written_readings

__all__ = [
    "KINDS",
    "SortedErrors",
    "WordError",
    "persian_scorer",
    "sort_errors",
    "written_readings",
]

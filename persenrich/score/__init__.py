"""Scoring Persian: a WER that forgives register, and errors by kind."""

from persenrich.score.register import persian_scorer, written_readings

__all__ = ["persian_scorer", "written_readings"]

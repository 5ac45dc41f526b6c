"""Word and character error rates, their intervals, and paired tests."""

from asr.io.alternations import first_wording
from asr.score.align import AlignedWord, Counts
from asr.score.pairing import match_by_id
from asr.score.scorer import Score, Scorer, Transcript, UtteranceScore
from asr.score.significance import Comparison, compare, unit_of, wer_interval
from asr.score.transcripts import read_hypotheses, read_references

__all__ = [
    "AlignedWord",
    "Comparison",
    "Counts",
    "Score",
    "Scorer",
    "Transcript",
    "UtteranceScore",
    "compare",
    "first_wording",
    "match_by_id",
    "read_hypotheses",
    "read_references",
    "unit_of",
    "wer_interval",
]

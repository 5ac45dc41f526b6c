"""Reading, normalising and tokenising Persian text."""

from persenrich.text.corpus import read_corpus, read_paragraphs
from persenrich.text.letters import ZWNJ
from persenrich.text.scoring_numbers import normalize_for_scoring
from persenrich.text.spelling import spell
from persenrich.text.tokens import lm_sentences, normalize, spoken_words, tokenize

__all__ = [
    "ZWNJ",
    "lm_sentences",
    "normalize",
    "normalize_for_scoring",
    "read_corpus",
    "read_paragraphs",
    "spell",
    "spoken_words",
    "tokenize",
]

"""A grammar, a word table and a letter lexicon, for Kaldi, Vosk and k2."""

import subprocess
import sys
from pathlib import Path

from asr.decode.vocabulary import HALF_SPACE
from asr.errors import InputError, require_extra
from asr.io.files import PathLike
from asr.io.outputs import new_folder
from asr.lm import NgramModel, write_arpa
from asr.lm.table import SPECIAL_WORDS

_EPSILON, _BACKOFF = "<eps>", "#0"
_SPOKEN_NOISE = "SPN"  # The unit that Kaldi's recipes give an unknown word.
# kaldilm ends its process at any fault, and writes to its standard error, so it gets its own.
_COMPILE = f"""
import kaldilm
kaldilm.arpa2fst("model.arpa", "G.fst", disambig_symbol="{_BACKOFF}", read_symbol_table="words.txt")
"""


def check_kaldi() -> None:
    require_extra("kaldi", "kaldilm")


def export_kaldi(folder: PathLike, model: NgramModel, *, keep_half_space: bool = False) -> None:
    """Write G.fst, words.txt, lexicon.txt and the ARPA file that G.fst is made from.

    Words keep their half-spaces. The lexicon has a unit for one only with `keep_half_space`.
    """
    check_kaldi()
    unknown, *edges = SPECIAL_WORDS
    words = sorted(model.words[len(SPECIAL_WORDS) :])
    if reserved := {_EPSILON, _BACKOFF}.intersection(words):
        raise InputError(f"Kaldi reserves {min(reserved)}; build the model from text without it")
    symbols = [_EPSILON, unknown, *words, _BACKOFF, *edges]
    silent = "" if keep_half_space else HALF_SPACE
    entries = [f"{word} {' '.join(word.replace(silent, '') or word)}\n" for word in words]
    with new_folder(folder) as scratch:
        write_arpa(model, scratch / "model.arpa")
        table = (f"{symbol} {number}\n" for number, symbol in enumerate(symbols))
        (scratch / "words.txt").write_text("".join(table), "utf-8")
        lexicon = "".join([f"{unknown} {_SPOKEN_NOISE}\n", *entries])
        (scratch / "lexicon.txt").write_text(lexicon, "utf-8")
        _compile(scratch, folder)


def _compile(scratch: Path, folder: PathLike) -> None:
    command = [sys.executable, "-c", _COMPILE]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    # OpenFst only reports a failed write.
    if done.returncode or "Write failed" in done.stderr or not (scratch / "G.fst").is_file():
        cause = " ".join(done.stderr.split())[-200:]
        raise InputError(
            f"{folder}: kaldilm failed ({cause}); free space or memory, or lower max_ngrams="
        )

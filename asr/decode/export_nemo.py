"""A model over a SentencePiece tokenizer's pieces, for NeMo's beam searches."""

import logging
import tarfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from asr.decode.vocabulary import HALF_SPACE, MAX_UNSPELLABLE, check_half_space
from asr.errors import InputError, require_extra
from asr.io.files import PathLike, open_file
from asr.io.outputs import new_folder
from asr.lm import NgramModel, encode_sentences, estimate, mix, prune, write_arpa
from asr.lm.splitting import split_words
from asr.lm.table import KENLM_ORDERS, SPECIAL_WORDS

TOKEN_OFFSET = 100  # NeMo's models name piece n by the character with code n + 100.

_MAX_PIECES = 0xD800 - TOKEN_OFFSET  # The next codes are surrogates, which UTF-8 cannot hold.
_MAX_TOKENIZER_BYTES = 64 << 20
_NEVER_PRUNED = 1_000_000
_SPELLING_ORDER, _SPELLING_SHARE = 3, 0.25
_MOST_LINES, _WORDS_PER_LINE = 30_000, 10

_log = logging.getLogger(__name__)


def read_tokenizer(path: PathLike) -> Any:
    """The `SentencePieceProcessor` of a SentencePiece model, or of the one in a `.nemo` file."""
    require_extra("nemo", "sentencepiece")
    from sentencepiece import SentencePieceProcessor

    tokenizer = SentencePieceProcessor()
    try:
        with open_file(path) as stream:
            if Path(path).suffix.lower() == ".nemo":
                stored = _packed_tokenizer(stream, path)
            else:
                stored = stream.read(_MAX_TOKENIZER_BYTES)
        tokenizer.load_from_serialized_proto(stored)
    except (RuntimeError, tarfile.TarError, EOFError):
        raise InputError(
            f"{path}: not a SentencePiece model; give a tokenizer.model or a .nemo file"
        ) from None
    if len(tokenizer) > _MAX_PIECES:
        raise InputError(
            f"{path}: has {len(tokenizer):,} pieces; NeMo's encoding holds {_MAX_PIECES:,} at most"
        )
    return tokenizer


def _packed_tokenizer(stream: Any, path: PathLike) -> bytes:
    with tarfile.open(fileobj=stream) as archive:
        found = [each for each in archive if each.isfile() and each.name.endswith(".model")]
        if len(found) != 1 or not (member := archive.extractfile(found[0])):
            raise InputError(f"{path}: has {len(found)} tokenizers; give a model that has one")
        return member.read(_MAX_TOKENIZER_BYTES)


def export_nemo(
    folder: PathLike,
    model: NgramModel,
    tokenizer: Any,
    *,
    respell: Callable[[str], str] = str,
    half_space: str | None = None,
    max_ngrams: int | None = None,
) -> None:
    """Write model.arpa, over the pieces of `tokenizer`, which is from `read_tokenizer`.

    `half_space` is what the recogniser writes for one: keep, space or join. Without it, the model
    follows the tokenizer, or has both a space and nothing if that has no piece for one.
    A large model is pruned to the size of the model of words, unless `max_ngrams` is given.
    """
    pieces = _piece_model(model, tokenizer, respell, half_space)
    pieces = prune(pieces, max_ngrams or max(model.size, _NEVER_PRUNED))
    with new_folder(folder) as scratch:
        write_arpa(_without_empty_orders(pieces), scratch / "model.arpa")


def _without_empty_orders(model: NgramModel) -> NgramModel:
    """NeMo cannot read a header that lists one."""
    counts = tuple(count for count in model.counts if count)
    contexts, table = 1 + sum(counts[:-1]), model.table
    table = table._replace(
        backoff=table.backoff[:contexts], first_child=table.first_child[: contexts + 1]
    )
    return NgramModel(model.words, counts, table)


def _piece_model(
    model: NgramModel, tokenizer: Any, respell: Callable[[str], str], half_space: str | None
) -> NgramModel:
    """The words' own probabilities, passed on to their pieces, and a share for unknown words."""
    check_half_space(half_space)
    words = list(map(respell, model.words[len(SPECIAL_WORDS) :]))
    unknown = str(tokenizer.unk_id())
    models = []
    for joint in _joints(tokenizer, half_space, any(HALF_SPACE in word for word in words)):
        encoded = tokenizer.encode([word.replace(HALF_SPACE, joint) for word in words])
        # NeMo cannot read <unk> after a word, so the tokenizer's own piece stands for it.
        parts = [[unknown], *([word] for word in SPECIAL_WORDS[1:])]
        parts += [list(map(str, ids)) or [unknown] for ids in encoded]
        _check_spellable(model, [unknown in each for each in parts])
        models += [split_words(model, parts, KENLM_ORDERS[-1]), _spelling_model(model, parts)]
    mixed = mix(models, [1 - _SPELLING_SHARE, _SPELLING_SHARE] * (len(models) // 2))
    names = [chr(int(number) + TOKEN_OFFSET) for number in mixed.words[len(SPECIAL_WORDS) :]]
    return replace(mixed, words=[*SPECIAL_WORDS, *names])


def _spelling_model(model: NgramModel, parts: list[list[str]]) -> NgramModel:
    """For words that `model` lacks: the pieces of its words, rare ones above all, in any order."""
    first = len(SPECIAL_WORDS)
    roots = np.sqrt(10 ** model.table.log_prob[model.nodes(1)][first:].astype(float))
    shape = min(len(roots), _MOST_LINES), _WORDS_PER_LINE
    drawn = first + np.random.default_rng(0).choice(len(roots), shape, p=roots / roots.sum())
    lines = (" ".join(piece for word in line for piece in parts[word]) for line in drawn.tolist())
    return estimate(encode_sentences(lines), _SPELLING_ORDER, quiet=True)


def _joints(tokenizer: Any, half_space: str | None, has_halves: bool) -> list[str]:
    if half_space or not has_halves:
        return [{"space": " ", "join": ""}.get(half_space or "", HALF_SPACE)]
    is_lost = tokenizer.unk_id() in tokenizer.encode(HALF_SPACE)  # Most read it as a space.
    return [" ", ""] if is_lost else [HALF_SPACE]


def _check_spellable(model: NgramModel, is_lost: list[bool]) -> None:
    chances = 10.0 ** model.table.log_prob[model.nodes(1)] * np.array(is_lost)
    chances[: len(SPECIAL_WORDS)] = 0
    if (share := chances.sum()) > 0:
        example = model.words[chances.argmax()]
        lost = np.count_nonzero(chances)
        fact = f"the tokenizer cannot spell {lost:,} of the model's words, such as {example}"
        if share > MAX_UNSPELLABLE:
            raise InputError(f"{fact}; give a tokenizer of that language, or another half_space=")
        _log.info("%s; those words get its unknown piece", fact)

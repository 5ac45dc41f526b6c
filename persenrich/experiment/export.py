"""From the command line's keys to a folder that another program loads."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from asr.decode import export_decoder, save_decoder
from asr.decode.export_kaldi import check_kaldi, export_kaldi
from asr.decode.export_nemo import export_nemo, read_tokenizer
from asr.decode.vocabulary import check_half_space
from asr.errors import InputError, require_kenlm
from asr.io.files import PathLike
from asr.io.outputs import check_new_folder
from asr.lm import NgramModel
from persenrich.experiment import pipeline
from persenrich.experiment.decoding import Search
from persenrich.experiment.keys import Keys
from persenrich.experiment.model_files import ModelFile, in_persian_letters
from persenrich.experiment.options import is_whisper
from persenrich.experiment.spelling import joins_for
from persenrich.text.letters import ZWNJ, fold_letters

TARGETS = ("pyctcdecode", "persenrich", "nemo", "kaldi")

_log = logging.getLogger(__name__)


def export_to(out: PathLike, target: str, keys: Keys, tokenizer: PathLike | None = None) -> None:
    if target not in TARGETS:
        raise InputError(f"target={target} is unknown; choose among {', '.join(TARGETS)}")
    if keys.lm_settings() is None:
        raise InputError("lm=none has nothing to export; choose ready, enriched or external")
    if tokenizer and target != "nemo":
        raise InputError(f"target={target} takes no tokenizer=; leave it out, or add target=nemo")
    if is_whisper(keys.acoustic) and target in ("pyctcdecode", "persenrich"):
        raise InputError(f"target={target} decodes a CTC model; choose another acoustic=")
    check_new_folder(out)
    check_half_space(keys.half_space, "auto")
    if target == "pyctcdecode":
        _for_pyctcdecode(out, keys)
    elif target == "persenrich":
        _for_persenrich(out, keys)
    elif target == "nemo":
        _for_nemo(out, keys, tokenizer)
    else:
        check_kaldi()
        export_kaldi(out, _bare_model(keys, target), keep_half_space=keys.half_space == "keep")
    _log.info("wrote %s, for %s", out, target)


def _for_pyctcdecode(out: PathLike, keys: Keys) -> None:
    require_kenlm("choose another target=, or write an ARPA file with persenrich build")
    # Whichever engine is chosen, the weights are for plain pyctcdecode's scoring.
    plain = replace(keys.speech_settings().decoder, exact=True)
    model, search = _fitted(replace(keys, decoder=plain))
    export_decoder(
        out,
        search.labels,
        model.path,
        search.settings,
        respell=search.respell,
        hotwords=search.hotwords,
        half_space=search.half_space if knows_habit(keys) else None,
    )
    _log.info("alpha is %.2f, and beta %.2f", *search.settings.weights[:2])


def _for_persenrich(out: PathLike, keys: Keys) -> None:
    model, search = _fitted(keys)
    if not knows_habit(keys) and ZWNJ in "".join(search.labels):
        _log.warning("half_space=keep is assumed from the alphabet; speech_dev= would check that")
    save_decoder(
        out,
        search.labels,
        model.path,
        search.settings,
        respell=search.respell,
        hotwords=search.hotwords,
        joins=joins_for(search.half_space),
    )


def _fitted(keys: Keys) -> tuple[ModelFile, Search]:
    model, recognizer = pipeline.prepare(keys, speech={})
    assert model and recognizer
    model, search, _ = recognizer.fitted(model)
    assert isinstance(search, Search)
    return model, search


def knows_habit(keys: Keys) -> bool:
    """Whether anything shows what the acoustic model writes for a half-space."""
    return bool(keys.speech_dev or keys.adapt) or keys.half_space != "auto"


def _for_nemo(out: PathLike, keys: Keys, path: PathLike | None) -> None:
    if not path:
        raise InputError("target=nemo needs tokenizer=; give a tokenizer.model or a .nemo file")
    tokenizer = read_tokenizer(path)
    export_nemo(
        out,
        _bare_model(keys, "nemo"),
        tokenizer,
        respell=_in_letters_of(tokenizer),
        half_space=None if keys.half_space == "auto" else keys.half_space,
        max_ngrams=keys.max_ngrams,
    )


def _bare_model(keys: Keys, target: str) -> NgramModel:
    """For a target that holds no decoder, and so needs an acoustic model only to adapt."""
    if keys.hotwords:
        raise InputError(f"target={target} holds no hotwords; give sentences with them as domain=")
    if keys.speech_dev and not keys.adapt:
        raise InputError(f"target={target} holds no decoder weights; leave out speech_dev=")
    model = pipeline.build(keys).build()
    return in_persian_letters(model) if target == "nemo" else model


def _in_letters_of(tokenizer: Any) -> Callable[[str], str]:
    """A tokenizer that was trained on raw text may have Arabic ي and ك, and not ی and ک."""
    letters = set("".join(map(tokenizer.id_to_piece, range(len(tokenizer)))))
    theirs = [each for each in "يك" if each in letters and fold_letters(each) not in letters]
    table = {ord(fold_letters(each)): each for each in theirs}
    return lambda word: word.translate(table)

"""A folder that pyctcdecode loads on its own, with `BeamSearchDecoderCTC.load_from_dir`."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from asr.decode.alphabet import Alphabet
from asr.decode.build import build_decoder
from asr.decode.settings import DecoderSettings
from asr.decode.vocabulary import Respell
from asr.errors import InputError
from asr.io.files import PathLike
from asr.io.outputs import cannot_write, scratch_beside
from asr.lm import is_kenlm_binary, read_model, write_arpa


def export_decoder(
    folder: PathLike,
    labels: Sequence[str],
    lm: PathLike,
    settings: DecoderSettings | None = None,
    *,
    respell: Respell | None = None,
) -> None:
    """Write the alphabet, the weights and the model, whose words take the alphabet's spelling."""
    settings = settings or DecoderSettings()
    if not settings.flat_penalty and set(settings.given_weights) != {None}:
        raise InputError(
            "these weights are for the fast engine's own scoring; tune and export with pyctcdecode"
        )
    target = Path(folder).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{folder}: already exists; choose a new or empty folder")
    settings = replace(settings, engine="pyctcdecode")
    decoder = build_decoder(labels, lm, settings, respell=respell)
    alpha, beta, offset, _ = settings.weights
    weights = {"alpha": alpha, "beta": beta, "unk_score_offset": offset, "score_boundary": True}

    scratch = scratch_beside(target)
    model_folder = scratch / "language_model"
    try:
        model_folder.mkdir(parents=True)
        (scratch / "alphabet.json").write_text(_alphabet_json(decoder.alphabet))
        (model_folder / "attrs.json").write_text(json.dumps(weights))
        unigrams = "".join(f"{word}\n" for word in sorted(decoder.vocabulary.words))
        (model_folder / "unigrams.txt").write_text(unigrams, encoding="utf-8")
        _write_model(lm, decoder.vocabulary.words, model_folder)
        scratch.replace(target)
    except OSError as error:
        raise cannot_write(folder, error) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _alphabet_json(alphabet: Alphabet) -> str:
    columns = max(len(alphabet.labels), alphabet.blank + 1)
    return json.dumps({"labels": alphabet.tokens[:columns], "is_bpe": alphabet.is_bpe})


def _write_model(lm: PathLike, words: dict[str, str], folder: Path) -> None:
    renamed = {word: spelled for spelled, word in words.items() if word != spelled}
    if is_kenlm_binary(lm):
        if renamed:
            raise InputError(f"{lm}: the words of a binary cannot be respelled; give its ARPA file")
        shutil.copyfile(lm, folder / "model.bin")
        return
    model = read_model(lm)
    # A word that lost its spelling to a likelier one takes that one's, which no label can write.
    renamed |= {spelled: word for word, spelled in renamed.items() if spelled not in renamed}
    respelled = replace(model, words=[renamed.get(word, word) for word in model.words])
    write_arpa(respelled, folder / "model.arpa")

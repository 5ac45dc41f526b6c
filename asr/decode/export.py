"""A folder that pyctcdecode loads on its own, with `BeamSearchDecoderCTC.load_from_dir`."""

import json
import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from asr.decode.alphabet import GAP, Alphabet, name_bytes
from asr.decode.build import build_decoder
from asr.decode.decoder import Decoder
from asr.decode.settings import DecoderSettings
from asr.decode.vocabulary import HALF_SPACE, Respell, Speller, check_half_space
from asr.errors import InputError
from asr.io.files import PathLike
from asr.io.outputs import check_new_folder, new_folder, write_json
from asr.lm import NgramModel, is_kenlm_binary, mix, read_model, write_arpa
from asr.lm.splitting import split_words
from asr.lm.table import SPECIAL_WORDS

_log = logging.getLogger(__name__)


def export_decoder(
    folder: PathLike,
    labels: Sequence[str],
    lm: PathLike,
    settings: DecoderSettings | None = None,
    *,
    respell: Respell | None = None,
    hotwords: Iterable[str] = (),
    half_space: str | None = None,
) -> None:
    """Write the alphabet, the weights and the model, whose words take the alphabet's spelling.

    spellings.json leads from that spelling back to the model's.
    `half_space` is what the recogniser writes for one: keep, space or join. Without it the model
    has every spelling, and is larger. The weights are those of plain pyctcdecode's scoring.
    """
    check_half_space(half_space)
    settings = settings or DecoderSettings()
    has_fast_weights = settings.engine == "fast" and set(settings.given_weights) != {None}
    if not settings.exact and (settings.letter_bonus or has_fast_weights):
        raise InputError("these weights are not for plain pyctcdecode; tune with exact=True")
    check_new_folder(folder)
    source = lm if is_kenlm_binary(lm) else read_model(lm)
    engine = "fast" if isinstance(source, NgramModel) else "pyctcdecode"
    settings = replace(settings, engine=engine, exact=True)
    decoder = build_decoder(labels, source, settings, respell=respell, hotwords=hotwords)
    model, words = _spelled_model(decoder, source, half_space)
    hot = _spelled_hotwords(decoder, half_space)
    alpha, beta, offset, _ = settings.weights
    weights = {"alpha": alpha, "beta": beta, "unk_score_offset": offset, "score_boundary": True}

    with new_folder(folder) as scratch:
        (model_folder := scratch / "language_model").mkdir()
        (scratch / "alphabet.json").write_text(_alphabet_json(decoder.alphabet))
        write_json(scratch / "spellings.json", _spellings(decoder, source, half_space))
        (model_folder / "attrs.json").write_text(json.dumps(weights))
        _write_lines(model_folder / "unigrams.txt", words)
        if model:
            write_arpa(model, model_folder / "model.arpa")
        else:
            shutil.copyfile(lm, model_folder / "model.bin")
        if hot:
            _write_lines(scratch / "hotwords.txt", hot)
    if hot:
        _log.warning(
            "pyctcdecode takes hotwords only when it decodes; pass it hotwords=(the lines of %s) "
            "and hotword_weight=%g",
            Path(folder, "hotwords.txt"),
            settings.hotword_weight,
        )
    if any(name_bytes(token) != token for token in decoder.alphabet.tokens):
        _log.warning("pyctcdecode writes byte pieces by name, as <0xDA>; decode them in its text")


def _write_lines(path: Path, words: Iterable[str]) -> None:
    path.write_text("".join(f"{name_bytes(word)}\n" for word in sorted(words)), encoding="utf-8")


def _alphabet_json(alphabet: Alphabet) -> str:
    columns = max(len(alphabet.labels), alphabet.blank + 1)
    labels = list(map(name_bytes, alphabet.tokens[:columns]))
    return json.dumps({"labels": labels, "is_bpe": alphabet.is_bpe})


def _joints(speller: Speller, half_space: str | None) -> list[str]:
    """What may stand for a half-space."""
    joints = {"keep": speller.half_space, "space": GAP, "join": ""}
    return [joints[half_space]] if half_space else speller.joints


def _spelled_hotwords(decoder: Decoder, half_space: str | None) -> set[str]:
    speller = Speller(decoder.alphabet, decoder.sources.respell)
    joints = [joint.replace(GAP, " ") for joint in _joints(speller, half_space)]
    words = decoder.vocabulary.hotwords.values()
    return {joint.join(speller.parts(word)) for word in words for joint in joints}


def _spellings(
    decoder: Decoder, lm: PathLike | NgramModel, half_space: str | None
) -> dict[str, str]:
    """From what pyctcdecode writes, be it one word or several, to the word as the model has it."""
    speller, vocabulary = Speller(decoder.alphabet, decoder.sources.respell), decoder.vocabulary
    known = vocabulary.hotwords | vocabulary.variants | vocabulary.words
    joints = _joints(speller, half_space)
    return {
        heard: word
        for spelled, word in known.items()
        if (heard := name_bytes(spelled).replace(GAP, " ")) != word
        and any(spelled == joint.join(speller.parts(word) or [spelled]) for joint in joints)
        and (
            GAP not in spelled or spelled in vocabulary.hotwords or _is_one(lm, word, heard, known)
        )
    }


def _is_one(lm: PathLike | NgramModel, word: str, heard: str, known: dict[str, str]) -> bool:
    """Whether the parts of a word are likelier to be that word than words of their own."""
    parts = [known.get(part, "") for part in heard.split()]
    if not (all(parts) and isinstance(lm, NgramModel)):
        return True
    return lm.log_prob(word) >= sum(lm.log_prob(part, parts[:at]) for at, part in enumerate(parts))


def _spelled_model(
    decoder: Decoder, lm: PathLike | NgramModel, half_space: str | None
) -> tuple[NgramModel | None, set[str]]:
    """The model to write, or None for a binary, which is copied; and the words that it can hear."""
    speller, vocabulary = Speller(decoder.alphabet, decoder.sources.respell), decoder.vocabulary
    spellable = {*vocabulary.words.values(), *vocabulary.variants.values()}
    parts = {word: speller.parts(word) or [speller.usual(word)] for word in spellable}
    has_halves = any(len(each) > 1 for each in parts.values())
    joints = _joints(speller, half_space) if has_halves else [""]
    if not isinstance(lm, NgramModel):
        joint = joints[0] if half_space else HALF_SPACE
        if any(word != spelled for spelled, word in vocabulary.words.items()) or any(
            word != joint.join(each) for word, each in parts.items()
        ):
            raise InputError(f"{lm}: the words of a binary cannot be respelled; give its ARPA file")
        return None, set(vocabulary.words)
    models = []
    heard: set[str] = set()
    for joint in joints:
        spelled = {word: name_bytes(joint.join(each)).split(GAP) for word, each in parts.items()}
        heard.update(*spelled.values())
        if joint == GAP:
            models.append(split_words(lm, [spelled.get(word, [word]) for word in lm.words]))
        else:
            models.append(_renamed(lm, {word: each[0] for word, each in spelled.items()}))
    return mix(models) if len(models) > 1 else models[0], heard


def _renamed(model: NgramModel, spellings: dict[str, str]) -> NgramModel:
    """Of words that are spelled alike the likeliest stands. The rest get a letter of no label."""
    unigrams = model.table.log_prob[model.nodes(1)].tolist()
    owners: dict[str, str] = {}
    for _, word in sorted(zip(unigrams, model.words, strict=True)):
        if word in spellings or word in SPECIAL_WORDS:
            owners[spellings.get(word, word)] = word
    names = {word: spelled for spelled, word in owners.items()}
    words = [names.get(word) or word + GAP * (word in owners) for word in model.words]
    return replace(model, words=words)

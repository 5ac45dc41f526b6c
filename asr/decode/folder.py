"""A folder that holds all of a decoder, and gives its exact text wherever it is loaded."""

import re
import shutil
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from asr.decode.build import build_from
from asr.decode.decoder import Decoder, Sources
from asr.decode.joining import Join
from asr.decode.settings import DecoderSettings
from asr.decode.vocabulary import Respell
from asr.errors import InputError
from asr.io.files import PathLike, open_file, read_json
from asr.io.outputs import check_new_folder, new_folder, write_json
from asr.lm import is_kenlm_binary, read_model, write_model
from asr.lm.storage import word_list_path
from asr.runtime.digests import digest_of

_FORMAT_VERSION = 1
_MANIFEST, _PREPARED = "decoder.json", "spelling.npz"
_OWN_MODEL, _KENLM_MODEL = "model.npz", "model.bin"
_SPELLED = ("labels", "hotwords")  # What is prepared was made from these.


def save_decoder(
    folder: PathLike,
    labels: Sequence[str],
    lm: PathLike,
    settings: DecoderSettings | None = None,
    *,
    respell: Respell | None = None,
    hotwords: Iterable[str] = (),
    joins: Iterable[Join] = (),
) -> None:
    """Write a new folder for `load_decoder`. The arguments are those of `build_decoder`.

    What `respell` makes of each word is stored, so loading needs none of the caller's code.
    """
    from asr.decode.scoring import ScoringDecoder  # Late, as the engines are.

    settings = settings or DecoderSettings()
    if settings.engine == "greedy":
        raise InputError("greedy decoding has nothing to export; choose engine=fast or pyctcdecode")
    check_new_folder(folder)
    phrases = (hotwords,) if isinstance(hotwords, str) else tuple(hotwords)
    model = None if is_kenlm_binary(lm) else read_model(lm)
    # Both engines spell alike, and the fast one shares the model that is read already.
    maker = replace(settings, engine="fast") if model else settings
    decoder = build_from(Sources(list(labels), model or lm, respell, phrases), maker)
    assert isinstance(decoder, ScoringDecoder)
    with new_folder(folder) as scratch:
        if model:
            write_model(model, scratch / _OWN_MODEL)
        else:
            shutil.copyfile(lm, scratch / _KENLM_MODEL)
            if word_list_path(lm).is_file():
                shutil.copyfile(word_list_path(lm), word_list_path(scratch / _KENLM_MODEL))
        decoder.save_prepared(scratch / _PREPARED)
        manifest: dict[str, Any] = {
            "format": _FORMAT_VERSION,
            "labels": list(labels),
            "settings": asdict(settings),
            "hotwords": list(phrases),
            "joins": list(joins),
            "checksums": {file.name: _checksum(file) for file in sorted(scratch.iterdir())},
        }
        manifest["checksums"] |= {key: digest_of(manifest[key]) for key in _SPELLED}
        write_json(scratch / _MANIFEST, manifest)


def load_decoder(folder: PathLike, **changes: Any) -> Decoder:
    """The decoder that `export target=persenrich` wrote. Keywords change its `DecoderSettings`."""
    root = Path(folder).absolute()
    if not (root / _MANIFEST).is_file():
        raise InputError(
            f"{folder}: has no {_MANIFEST}; give a folder from export target=persenrich"
        )
    if fixed := changes.keys() - {each.name for each in fields(DecoderSettings)}:
        raise InputError(
            f"{folder}: {min(fixed)}= cannot be set as it loads; give only fields of "
            "DecoderSettings, and export again to change the model or the hotwords"
        )
    sources, settings = _read_manifest(root)
    if changes.get("exact", settings.exact) != settings.exact:
        raise InputError(f"{folder}: its weights are for exact={settings.exact}; export it again")
    return build_from(sources, replace(settings, **changes))


def _read_manifest(root: Path) -> tuple[Sources, DecoderSettings]:
    stored = read_json(path := root / _MANIFEST)
    try:
        if stored["format"] != _FORMAT_VERSION:
            raise InputError(f"{path}: is of format {stored['format']!r}; upgrade persenrich")
        checksums = dict(stored["checksums"])
        model = _KENLM_MODEL if _KENLM_MODEL in checksums else _OWN_MODEL
        # The search does not check its indices, so all must be what was made together.
        for name in [model, _PREPARED, *checksums.keys() & {word_list_path(model).name}]:
            if _checksum(root / name) != checksums[name]:
                raise InputError(f"{root / name}: has changed since the export; copy it again")
        for key in checksums.keys() & _SPELLED:
            if digest_of(stored[key]) != checksums[key]:
                raise InputError(f"{path}: the list of {key} has changed; export the folder again")
        joins = tuple(Join(*each) for each in stored["joins"])
        for join in joins:
            re.compile(join.left), re.compile(join.right)
        labels, hotwords = stored["labels"], tuple(stored["hotwords"])
        sources = Sources(labels, root / model, None, hotwords, root / _PREPARED, joins)
        return sources, DecoderSettings(**stored["settings"])
    except (LookupError, TypeError, ValueError, re.error):
        raise InputError(f"{path}: damaged; copy or export the folder again") from None


def _checksum(path: Path) -> int:
    checksum = 0
    with open_file(path) as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum

"""Finding a Hugging Face model's files, without torch, and offline once they are here."""

import hashlib
import logging
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from asr.acoustic.settings import TrainingSettings
from asr.errors import InputError, require_extra
from asr.io.files import open_file, read_json
from asr.runtime.digests import digest_of, file_digest

_log = logging.getLogger(__name__)

HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?")
_SNAPSHOT = re.compile(r".*/models--[^/]+/snapshots/[0-9a-f]{40}")
# The second pattern is for vocab.json or tokenizer.json.
PROCESSOR_FILES = ("*processor_config.json", "[vt]o*[br].json")
_SMALL = ("*.json", "*.model")
# In the order in which they are preferred. Each may be shards, listed in NAME.index.json.
_SAFETENSORS = "model.safetensors"
_FORMATS = (_SAFETENSORS, "pytorch_model.bin")
_SAFE_TORCH = (2, 10)  # Before it, a checkpoint could get past the weights_only loader.
_MAX_HASHED_BYTES = 10_000_000
_SAMPLE_BYTES, _SAMPLE_STRIDE = 512, 2**15  # Even a small CTC head is longer than the stride.


def find_model(
    name: str,
    revision: str | None,
    wanted: Sequence[str],
    remedy: str,
    formats: Sequence[str] = _FORMATS,
) -> Path:
    """The folder `name`, or the hub's `owner/model[@revision]`, downloaded if it is not here yet.

    A copy that lacks a file matching one of `wanted` was fetched in part, and is completed.
    """
    if not (folder := Path(name).expanduser()).is_dir():
        if not (on_hub := HUB_NAME.fullmatch(name)):
            raise InputError(
                f"{name}: no such folder, nor a hub name (owner/model); check the name"
            )
        folder = _fetch(on_hub[1], revision or on_hub[2], wanted, remedy, formats)
    if not (weights := _weight_files(folder, formats)) or not (folder / "config.json").exists():
        raise InputError(
            f"{name}: lacks config.json or whole weights ({' or '.join(formats)}); "
            "give a model that was saved with save_pretrained"
        )
    if any(file.suffix != ".safetensors" for file in weights):
        _require_safe_torch(name)
    return folder


def fetch_encoder(name: str = TrainingSettings.encoder) -> Path:
    """The folder of a compact model's encoder, given as one or as a hub `name@revision`."""
    remedy = "a compact model needs it once, so check the connection and free disk space"
    return find_model(name, None, [], remedy, [_SAFETENSORS])


def read_settings(folder: Path, name: str) -> dict[str, Any]:
    """One of a model's JSON files, which is empty if it is absent."""
    content = read_json(folder / name) if (folder / name).exists() else {}
    if not isinstance(content, dict):
        raise InputError(f"{folder / name}: not a JSON object; save the model again")
    return content


def fast_vocabulary(folder: Path) -> dict[str, int]:
    """Each token's id in tokenizer.json."""
    tokenizer = read_settings(folder, "tokenizer.json")
    pieces = tokenizer.get("model", {}).get("vocab", {})
    if isinstance(pieces, list):
        pieces = {piece: index for index, (piece, _) in enumerate(pieces)}
    added = {token["content"]: token["id"] for token in tokenizer.get("added_tokens", [])}
    return {**pieces, **added}


def has_safetensors(folder: Path) -> bool:
    return bool(_weight_files(folder, [_SAFETENSORS]))


def has_weights(folder: Path) -> bool:
    return bool(_weight_files(folder, _FORMATS))


def model_revision(folder: Path, parts: Iterable[Path] = ()) -> str:
    """Changes when the model does: a snapshot's commit, or else a digest of the folder's files.

    Those are `parts`, or without any, the files of a Hugging Face model.
    """
    if _SNAPSHOT.fullmatch(folder.as_posix()):
        return folder.name
    if not (files := set(parts)):
        files = {*_weight_files(folder, _FORMATS)}
        files |= {file for pattern in (*_SMALL, "adapter.*") for file in folder.glob(pattern)}
    return digest_of([(file.name, _sample(file)) for file in sorted(files) if file.is_file()])


def _sample(file: Path) -> object:
    """Hashing gigabytes of weights would take longer than reading the cached results."""
    stat, digest = file.stat(), hashlib.sha256()
    if stat.st_size <= _MAX_HASHED_BYTES:
        return file_digest(file)
    with open_file(file) as stream:
        for start in range(0, stat.st_size, _SAMPLE_STRIDE):
            stream.seek(start)
            digest.update(stream.read(_SAMPLE_BYTES))
    return stat.st_size, stat.st_mtime_ns, digest.hexdigest()


def _fetch(
    name: str, revision: str | None, wanted: Sequence[str], remedy: str, formats: Sequence[str]
) -> Path:
    require_extra("speech", "huggingface_hub")
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(config, str):
            folder = Path(config).parent
            if _weight_files(folder, formats) and all(any(folder.glob(file)) for file in wanted):
                return folder
        # One file first: a snapshot of a model that cannot be reached fails only after retries.
        hf_hub_download(name, "config.json", revision=revision)
        _log.info("downloading %s, once", name)
        for weights in formats:
            if weights != _SAFETENSORS:
                _require_safe_torch(name)
            patterns = [*_SMALL, *wanted, weights, weights.replace(".", "*-of-*.")]
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
            if _weight_files(folder, [weights]):
                break
    except InputError:
        raise
    except Exception as error:  # The hub's client passes on whatever its HTTP library raises.
        raise InputError(f"could not download {name} ({type(error).__name__}); {remedy}") from None
    return folder


def _weight_files(folder: Path, formats: Sequence[str]) -> list[Path]:
    """Those of the first format that is all there, as after an interrupted download it is not."""
    for name in formats:
        files, index = [folder / name], folder / f"{name}.index.json"
        if not files[0].exists() and index.exists():
            try:
                files = sorted({folder / file for file in read_json(index)["weight_map"].values()})
            except (AttributeError, KeyError, TypeError):
                raise InputError(f"{index}: lists no shards; save or download it again") from None
        if files and all(file.is_file() for file in files):
            return files
    return []


def _require_safe_torch(name: str) -> None:
    found = version("torch")
    if tuple(map(int, re.findall(r"\d+", found)[:2])) < _SAFE_TORCH:
        raise InputError(
            f"{name}: has only .bin weights, which torch {found} cannot load safely; "
            'run pip install "torch>=2.10", or choose a model with safetensors weights'
        )

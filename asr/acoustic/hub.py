"""Finding a Hugging Face model's files, without torch, and offline once they are here."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from asr.acoustic.settings import TrainingSettings
from asr.errors import InputError, require_extra
from asr.io.files import read_json
from asr.runtime.digests import digest_of, file_digest

_log = logging.getLogger(__name__)

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SMALL = ("*.json", "*.model")
_WEIGHTS = "model*.safetensors"  # Never pytorch_model.bin, which is a pickle.
_CONVERTER = "SFconvertbot"  # The hub's own account, which adds safetensors to older models.
_MAX_HASHED_BYTES = 10_000_000


def find_model(name: str, revision: str | None, wanted: Sequence[str], remedy: str) -> Path:
    """The folder `name`, or the hub's model of that name, downloaded if it is not here yet.

    A copy that lacks a file matching one of `wanted` was fetched in part, and is completed.
    """
    if (folder := Path(name).expanduser()).is_dir():
        if not _complete(folder, []):
            raise InputError(
                f"{name}: lacks config.json or safetensors weights (pickled .bin weights are "
                "never loaded); save the model again with save_pretrained"
            )
        return folder
    if not _HUB_NAME.fullmatch(name):
        raise InputError(f"{name}: no such folder, nor a hub name (owner/model); check the name")
    require_extra("speech", "huggingface_hub")
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(config, str):
            here = Path(config).parent
            # A converted copy lies beside the snapshot that the name points to.
            for folder in [here] if revision else [here, *sorted(here.parent.iterdir())]:
                if _complete(folder, wanted):
                    return folder
        # One file first: a snapshot of a model that cannot be reached fails only after retries.
        hf_hub_download(name, "config.json", revision=revision)
        _log.info("downloading %s, once", name)
        patterns = [*_SMALL, *wanted, _WEIGHTS]
        for source in [revision] if revision else chain([None], _conversions(name)):
            folder = Path(snapshot_download(name, revision=source, allow_patterns=patterns))
            if _complete(folder, []):
                return folder
        cause = "it has no safetensors weights; save a copy with save_pretrained and name that"
    except Exception as error:  # The hub's client passes on whatever its HTTP library raises.
        cause = type(error).__name__
    raise InputError(f"could not download {name} ({cause}); {remedy}")


def _conversions(name: str) -> Iterator[str]:
    """The revisions in which the hub has converted the model to safetensors."""
    from huggingface_hub import get_repo_discussions

    for discussion in get_repo_discussions(name, author=_CONVERTER, discussion_status="open"):
        if discussion.git_reference:
            yield discussion.git_reference


def fetch_encoder(name: str = TrainingSettings.encoder) -> Path:
    """The folder of a compact model's encoder, given as one or as a hub `name@revision`."""
    name, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    remedy = "a compact model needs it once, so check the connection and free disk space"
    return find_model(name, revision or None, [], remedy)


def model_revision(folder: Path) -> str:
    """Changes when the model does: a snapshot's commit, or else a digest of the folder's files."""
    if folder.parent.name == "snapshots":
        return folder.name
    files = sorted((file.name, file.stat()) for file in folder.iterdir() if file.is_file())
    return digest_of(
        [
            # Hashing gigabytes of weights would take longer than reading the cached results.
            (name, stat.st_size, stat.st_mtime_ns)
            if stat.st_size > _MAX_HASHED_BYTES
            else (name, file_digest(folder / name))
            for name, stat in files
        ]
    )


def _complete(folder: Path, wanted: Sequence[str]) -> bool:
    """Whether the weights are all there, which after an interrupted download they are not."""
    needed = ["config.json", _WEIGHTS, *wanted]
    for index in folder.glob("model.safetensors.index.json"):
        needed += read_json(index).get("weight_map", {}).values()
    return all(any(folder.glob(pattern)) for pattern in needed)

"""Finding the files of an ONNX export, in a folder or on the hub."""

import logging
from collections.abc import Iterable
from pathlib import Path

from asr.acoustic.hub import HUB_NAME
from asr.acoustic.onnx_graph import CONVERT, ONLY_CTC, Graph, read_graph
from asr.errors import InputError

_log = logging.getLogger(__name__)

LABEL_LISTS = ("tokens.txt", "vocab.txt")  # sherpa-onnx's name, and onnx-asr's.
ONNX_ASR_CONFIG, NEMO_CONFIG = "config.json", "model_config.yaml"
SMALL_FILES = (*LABEL_LISTS, ONNX_ASR_CONFIG, NEMO_CONFIG)

_FLOAT, _INT8 = ("model.onnx",), ("model.int8.onnx", "model_int8.onnx")
_MODEL_NAMES = {"auto": _FLOAT + _INT8, "float32": _FLOAT, "int8": _INT8}


def refuse_nemo_checkpoint(path: Path) -> None:
    """Only NeMo can run a .nemo file, whether it is given by itself or by its folder."""
    if path.is_dir() and not any(path.glob("*.onnx")):
        path = min(path.glob("*.nemo"), default=path)
    if path.suffix == ".nemo" and not path.is_dir():
        command = CONVERT.replace("MODEL.nemo", f'"{path}"')
        raise InputError(
            f"{path}: a NeMo checkpoint; where NeMo is installed, run {command} "
            "from the persenrich checkout, then use acoustic=onnx acoustic.name=FOLDER"
        )


def find_export(name: str, revision: str | None, precision: str) -> Graph:
    """`name` is a model's file, its folder, or the hub's `owner/model[@revision]`."""
    path = Path(name).expanduser()
    if path.is_dir():
        graph = read_graph(_model_in(path, precision))
    elif path.is_file() or path.suffix == ".onnx":
        graph = read_graph(path)
    elif on_hub := HUB_NAME.fullmatch(name):
        graph = _fetch(on_hub[1], revision or on_hub[2], precision)
    else:
        raise InputError(f"{name}: no such folder, nor a hub name (owner/model); check the name")
    if precision != "auto" and graph.quantized != (precision == "int8"):
        raise InputError(f"{graph.path}: is not in {precision}; use acoustic.precision=auto")
    for file in graph.external:
        if not (graph.path.parent / file).is_file():
            raise InputError(f"{graph.path}: keeps weights in {file}; put that file beside it")
    return graph


def _model_in(folder: Path, precision: str) -> Path:
    if usual := _first(folder, _MODEL_NAMES[precision]):
        return usual
    files = sorted(folder.glob("[!.]*.onnx"))
    if any("joint" in file.name or "joiner" in file.name for file in files):
        raise InputError(f"{folder}: holds a transducer; {ONLY_CTC}")
    if len(files) > 1:
        names = ", ".join(file.name for file in files)
        raise InputError(f"{folder}: holds {names}; give the file itself as acoustic.name=")
    if not files:
        raise InputError(f"{folder}: has no model.onnx; give the folder of an ONNX export")
    return files[0]


def _first(folder: Path, names: Iterable[str]) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _fetch(name: str, revision: str | None, precision: str) -> Graph:
    """The model comes after the small files, so a copy that has it needs no connection."""
    from huggingface_hub import try_to_load_from_cache

    def is_here(file: str) -> bool:
        return isinstance(try_to_load_from_cache(name, file, revision=revision), str)

    choices = _MODEL_NAMES[precision]
    if not (any(map(is_here, LABEL_LISTS)) and any(map(is_here, choices))):
        small = {file: _download(name, revision, file) for file in SMALL_FILES}
        if not any(small[file] for file in LABEL_LISTS):
            raise InputError(
                f"{name}: has no {' or '.join(LABEL_LISTS)}; choose an ONNX export, "
                f"or download a .nemo file and run {CONVERT}"
            )
        _log.info("downloading %s, once", name)
    path = next(filter(None, (_download(name, revision, file) for file in choices)), None)
    if path is None:
        raise InputError(
            f"{name}: has no {' or '.join(choices)}; choose a CTC export, not a transducer, "
            "or download it and give its file as acoustic.name="
        )
    graph = read_graph(path)
    for file in graph.external:
        _download(name, path.parent.name, file)  # A snapshot's folder is named by its commit.
    return graph


def _download(name: str, revision: str | None, file: str) -> Path | None:
    """None if the model has no such file. The cache remembers that too."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        if (known := try_to_load_from_cache(name, file, revision=revision)) is not None:
            return Path(known) if isinstance(known, str) else None
        return Path(hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The hub's client passes on whatever its HTTP library raises.
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            return None
        raise InputError(
            f"could not download {name} ({type(error).__name__}); "
            "check the name and the connection, or give a local folder as acoustic.name="
        ) from None

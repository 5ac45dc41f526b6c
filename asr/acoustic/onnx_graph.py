"""What an ONNX file says about itself, and whether it is a NeMo CTC model."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from asr.errors import InputError
from asr.io.files import open_file

CONVERT = "python scripts/convert_nemo.py MODEL.nemo FOLDER"
ONLY_CTC = f"only CTC models run here, so export a hybrid's CTC head with {CONVERT}"

_FEATURES = ("audio_signal", "processed_signal")
_LENGTHS = ("length", "processed_signal_length")
_QUANTIZED = ("DynamicQuantize", "QuantizeLinear", "QLinear", "MatMulInteger", "MatMulNBits")


@dataclass(frozen=True)
class Graph:
    path: Path
    features: tuple[str, str]  # An input's name and NumPy type.
    length: tuple[str, str] | None  # Convolutional models may not take it.
    output: str
    bands: int | None  # None where the file leaves a size open.
    columns: int | None
    quantized: bool
    metadata: dict[str, str]
    external: list[str]  # The files beside it that hold weights, as they must above 2 GB.


def read_graph(path: Path) -> Graph:
    import onnx
    from google.protobuf.message import DecodeError

    with open_file(path) as stream:
        try:
            model = onnx.load_model_from_string(stream.read())
        except DecodeError:
            model = onnx.ModelProto()
    graph = model.graph
    if not graph.output:
        raise InputError(
            f"{path}: not a whole ONNX model; download it again (in a git clone, run git lfs pull)"
        )
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [each for each in graph.input if each.name not in weights]
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    features, *lengths = _checked_inputs(path, inputs, graph.output[0].name)

    def typed(value: Any) -> tuple[str, str]:
        kind = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        return value.name, kind.name

    constants = (attribute.t for node in graph.node for attribute in node.attribute)
    entries = (entry for each in (*graph.initializer, *constants) for entry in each.external_data)
    external = sorted({entry.value for entry in entries if entry.key == "location"})
    for name in map(PurePosixPath, external):
        if name.is_absolute() or ".." in name.parts:
            raise InputError(f"{path}: its weights lie outside its folder; export it again")
    return Graph(
        path,
        typed(features),
        typed(lengths[0]) if lengths else None,
        graph.output[0].name,
        _size(features, 1),
        _size(graph.output[0], 2),
        any(node.op_type.startswith(_QUANTIZED) for node in graph.node),
        metadata,
        external,
    )


def _checked_inputs(path: Path, inputs: list[Any], output: str) -> list[Any]:
    """The features, and then their length if the model takes it."""
    names = [each.name for each in inputs]
    if any(name.startswith("cache_") for name in names):
        raise InputError(
            f"{path}: a streaming export, which takes caches; "
            f"use the model's non-streaming export, or make one with {CONVERT}"
        )
    if output == "outputs":  # NeMo's name for what an encoder, or a joint network, gives.
        raise InputError(f"{path}: part of a transducer, with no CTC head; {ONLY_CTC}")
    features = [each for each in inputs if each.name in _FEATURES]
    lengths = [each for each in inputs if each.name in _LENGTHS]
    if len(features) != 1 or len(features) + len(lengths) != len(inputs):
        raise InputError(
            f"{path}: takes {', '.join(names)}, where a NeMo CTC model takes audio_signal and "
            "length; save its logits yourself and use acoustic=emissions"
        )
    if frames := _size(features[0], 2):
        raise InputError(f"{path}: takes exactly {frames} frames; export it again with {CONVERT}")
    return features + lengths


def _size(value: Any, axis: int) -> int | None:
    sizes = [each.dim_value for each in value.type.tensor_type.shape.dim]
    return sizes[axis] if len(sizes) == 3 and sizes[axis] > 0 else None

"""A NeMo CTC model as NeMo, sherpa-onnx or onnx-asr exports it. It needs no torch."""

import logging
import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from asr.acoustic.columns import find_blank, may_omit_blank
from asr.acoustic.hub import model_revision
from asr.acoustic.log_mel import NORMALIZATIONS
from asr.acoustic.model import Network, NeuralModel
from asr.acoustic.onnx_files import LABEL_LISTS, SMALL_FILES, find_export, refuse_nemo_checkpoint
from asr.acoustic.onnx_recipe import read_recipe
from asr.acoustic.settings import AcousticSettings
from asr.errors import InputError, require_extra
from asr.io.files import claim_input, read_lines
from asr.runtime.digests import digest_of
from asr.runtime.sources import sources_of

if TYPE_CHECKING:
    from asr.acoustic.onnx_network import Session

_log = logging.getLogger(__name__)

_NUMBERED = re.compile(r"(.*?)[ \t]([0-9]{1,9})")
_TRIAL_FRAMES = 256  # Every subsampling factor divides it.


@dataclass(frozen=True)
class OnnxSettings(AcousticSettings):
    normalize: str = "auto"  # auto (what the export says), per_feature, all_features or none.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.normalize not in (choices := ("auto", *NORMALIZATIONS)):
            raise InputError(f"acoustic.normalize={self.normalize}: choose {', '.join(choices)}")


class OnnxModel(NeuralModel):
    def __init__(self, name: str, settings: AcousticSettings) -> None:
        if settings.device not in ("auto", "cpu"):
            raise InputError(f"acoustic.device={settings.device}: ONNX models run on the CPU only")
        if settings.adapter:
            raise InputError("acoustic.adapter is for MMS; leave it out with an ONNX model")
        refuse_nemo_checkpoint(Path(name).expanduser())
        require_extra("onnx", "onnx", "onnxruntime", "huggingface_hub")
        self.graph = graph = find_export(name, settings.revision, settings.precision)
        folder = graph.path.parent
        files = [graph.path, *(folder / file for file in (*graph.external, *SMALL_FILES))]
        for file in files:
            claim_input(file)  # onnxruntime opens the weights itself.
        self.features, stated, subsampling = read_recipe(graph)
        if isinstance(settings, OnnxSettings) and settings.normalize != "auto":
            self.features = replace(self.features, normalize=settings.normalize)
        elif not stated:
            self._allow_usual_normalization()
        super().__init__(
            _read_labels(folder, graph.columns or self._trial_shape[1]),
            self.features.rate,
            self.features.step * (subsampling or self._measured_subsampling()),
            (model_revision(folder, files), graph.path.name),
            settings,
        )

    @cached_property
    def key(self) -> str:
        kernel = []
        if self.graph.quantized:  # Its rounding depends on which kernel runs.
            from llvmlite.binding import get_host_cpu_features  # type: ignore[import-untyped]

            runtime = version(packages_distributions()["onnxruntime"][0])
            kernel = [runtime, get_host_cpu_features().flatten()]
        return digest_of([sources_of(__name__).digest, self.weights, repr(self.features), kernel])

    def load_network(self) -> Network:
        from asr.acoustic.onnx_network import OnnxNetwork

        return OnnxNetwork(self._session, self.features, self.labels, self.hop)

    @cached_property
    def _session(self) -> "Session":
        from asr.acoustic.onnx_network import Session

        return Session(self.graph)

    @cached_property
    def _trial_shape(self) -> tuple[int, ...]:
        """The output's frames and columns, for an export that does not state them."""
        return self._session(np.zeros((self.features.bands, _TRIAL_FRAMES), np.float32)).shape

    def _measured_subsampling(self) -> int:
        return 1 << max(0, round(math.log2(_TRIAL_FRAMES / self._trial_shape[0])))

    def _allow_usual_normalization(self) -> None:
        """NeMo normalises each feature, except for streaming models, whose padding shows them."""
        if self._trial_shape[0] * self._measured_subsampling() > _TRIAL_FRAMES:
            raise InputError(
                f"{self.graph.path}: was trained for streaming, and does not say how its features "
                "are normalised; give its preprocessor's value, usually acoustic.normalize=none"
            )
        _log.warning(
            "%s does not say how its features are normalised, so NeMo's default is used; "
            "acoustic.normalize=per_feature confirms it",
            self.graph.path,
        )


def _read_labels(folder: Path, columns: int) -> list[str]:
    """A label a line, each perhaps followed by its column. Merged tokenizers repeat labels."""
    path = next((folder / name for name in LABEL_LISTS if (folder / name).exists()), None)
    if path is None:
        raise InputError(f"{folder}: has no {' or '.join(LABEL_LISTS)}; put it beside the model")
    labels = [line for line in read_lines(path) if line]
    numbered = [(int(row[2]), row[1] or " ") for row in map(_NUMBERED.fullmatch, labels) if row]
    if numbered:
        if sorted(column for column, _ in numbered) != list(range(len(labels))):
            raise InputError(f"{path}: skips or repeats a column; number its lines from 0")
        labels = [label for _, label in sorted(numbered)]
    if may_omit_blank(labels):
        labels.append("")
    blank = find_blank(labels)
    if blank is None or len(labels) != columns:
        raise InputError(
            f"{path}: has {len(labels)} labels with the blank, but the model has {columns} "
            "columns; use the list that was exported with it"
        )
    labels[blank] = ""
    return labels

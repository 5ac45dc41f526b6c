"""Running a NeMo CTC model on onnxruntime."""

import os
from collections.abc import Iterable, Iterator

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from asr.acoustic.log_mel import LogMel
from asr.acoustic.onnx_graph import Graph
from asr.acoustic.pauses import is_silent
from asr.acoustic.windows import SPARE_FRAMES, Emissions, blank_frames
from asr.data.audio import Samples
from asr.data.utterance import Seconds
from asr.errors import InputError
from asr.parallel import ThreadExecutor, available_cores

_MAX_THREADS = 16  # Each holds the activations of one window.
_SHORTEST: Seconds = 0.08  # Less is too short for a word.
_ONLY_FATAL = 4  # It would print each error that it also raises.


class Session:
    """A loaded graph. Each call uses one core, so no result depends on their number."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _ONLY_FATAL
        try:
            self._session = onnxruntime.InferenceSession(
                str(graph.path), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Its errors share no base class.
            raise self._fault(error, "load", "download it again, or upgrade onnxruntime") from None

    def __call__(self, features: NDArray[np.float32]) -> Emissions:
        name, kind = self.graph.features
        inputs = {name: features[None].astype(kind)}
        if self.graph.length:
            name, kind = self.graph.length
            inputs[name] = np.array([features.shape[1]], kind)
        try:
            [output] = self._session.run([self.graph.output], inputs)
        except Exception as error:
            remedy = "export it again, or if memory ran out, set OMP_NUM_THREADS=1"
            raise self._fault(error, "run", remedy) from None
        if output.ndim != 3 or not output.size or not np.isfinite(output.max(axis=2)).all():
            raise InputError(f"{self.graph.path}: gives no log-probabilities; export it again")
        scores: Emissions = output[0].astype(np.float32)  # Some exports give logits.
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores

    def _fault(self, error: Exception, verb: str, remedy: str) -> InputError:
        cause = " ".join(str(error).split())[-200:]
        return InputError(f"{self.graph.path}: onnxruntime cannot {verb} it ({cause}); {remedy}")


class OnnxNetwork:
    batch_size = 1  # Padding would reach the real frames through the convolutions.

    def __init__(self, session: Session, features: LogMel, labels: list[str], hop: int) -> None:
        self.session, self.features, self.labels, self.hop = session, features, labels, hop

    def run(self, batches: Iterable[list[Samples]]) -> Iterator[list[Emissions]]:
        return ThreadExecutor(_threads()).map(lambda batch: [*map(self._emit, batch)], batches)

    def _emit(self, samples: Samples) -> Emissions:
        if len(samples) < _SHORTEST * self.features.rate or is_silent(samples):
            return blank_frames(len(samples) // self.hop, self.labels)
        emissions = self.session(self.features(samples))
        # Long clips are joined up by frame counts, so a wrong frame rate must not pass.
        if abs(len(emissions) - len(samples) / self.hop) > SPARE_FRAMES:
            raise InputError(
                f"{self.session.graph.path}: its output does not fit subsampling_factor="
                f"{self.hop // self.features.step}; correct that in its metadata or config.json"
            )
        return emissions


def _threads() -> int:
    """`OMP_NUM_THREADS` lowers it, as it does for torch."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    limit = int(asked) if asked.isdecimal() else 0
    return min(available_cores(), limit or _MAX_THREADS, _MAX_THREADS)

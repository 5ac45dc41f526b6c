"""A compact model: a frozen public encoder and a small CTC head in one file."""

from pathlib import Path

from asr.acoustic.description import read_description
from asr.acoustic.hub import fetch_encoder, model_revision
from asr.acoustic.model import Network, NeuralModel
from asr.acoustic.pauses import HOP
from asr.acoustic.settings import AcousticSettings
from asr.data.audio import SAMPLE_RATE
from asr.errors import require_extra
from asr.runtime.digests import file_digest


class CompactModel(NeuralModel):
    def __init__(self, path: Path, settings: AcousticSettings) -> None:
        self.path = path
        self.description = read_description(path)
        require_extra("speech", "torch", "torchaudio")
        self.encoder = fetch_encoder(self.description.encoder)
        weights = model_revision(self.encoder), file_digest(path)
        super().__init__(self.description.labels, SAMPLE_RATE, HOP, weights, settings)

    def load_network(self) -> Network:
        from asr.acoustic.compact_network import CompactNetwork

        return CompactNetwork(self.path, self.description, self.encoder, self.arithmetic)

"""From a CTC model's emissions to text: greedy, or by beam search with an n-gram model."""

from asr.decode.build import build_decoder
from asr.decode.decoder import Decoder
from asr.decode.export import export_decoder
from asr.decode.folder import load_decoder, save_decoder
from asr.decode.hypothesis import Hypothesis, Word
from asr.decode.joining import Join
from asr.decode.live import Live
from asr.decode.settings import DecoderSettings, Weights
from asr.decode.tuning import Trial, Tuning, tune_weights

__all__ = [
    "Decoder",
    "DecoderSettings",
    "Hypothesis",
    "Join",
    "Live",
    "Trial",
    "Tuning",
    "Weights",
    "Word",
    "build_decoder",
    "export_decoder",
    "load_decoder",
    "save_decoder",
    "tune_weights",
]

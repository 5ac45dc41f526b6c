"""The names that tables and JSONL give their fields, each kind's best first."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from asr.errors import InputError

TEXT = ("text", "sentence", "transcript", "transcription", "متن")
REFERENCE = (
    *("reference", "references", "ref", "ref_text", "reference_text"),
    *("ground_truth", "truth", "gold", "target_text", "target", "مرجع"),
    *("gt", "gt_text", "groundtruth", "true_text", "actual", "label_str"),
)
HYPOTHESIS = (
    *("pred_text", "hypothesis", "prediction", "hypotheses", "predictions", "hyp", "hyp_text"),
    *("hypothesis_text", "pred", "pred_str", "predicted", "predicted_text", "asr_text"),
    *("predicted_sentence", "predicted_transcription", "asr_output", "decoded", "recognized"),
)
AUDIO = (
    *("audio_filepath", "audio", "path", "wav", "wav_filename", "file_name", "filename", "file"),
    *("audio_path", "audio_file", "file_path", "filepath", "wav_path"),
)
SPEAKER = ("speaker", "speaker_id", "client_id", "spk", "spk_id")
ID = ("id", "utt_id", "utterance_id", "utt", "uttid", "segment_id", "audio_id", "شناسه")
KNOWN_FIELDS = frozenset(
    (*TEXT, *REFERENCE, *HYPOTHESIS, *AUDIO, *SPEAKER, *ID, "label", "duration")
)


@lru_cache(maxsize=1000)
def field_name(written: str) -> str:
    """`Audio Path`, `audio-path` and `audio_path` are one name."""
    return re.sub(r"[\s_-]+", "_", written.strip().casefold())


def by_name(row: Mapping[str, Any]) -> dict[str, Any]:
    return {field_name(name): value for name, value in row.items()}


def first_text(place: str, fields: Mapping[str, Any], names: Iterable[str]) -> str | None:
    """The value of the first of `names` that `fields` has."""
    for name in names:
        value = fields.get(name)
        if name in AUDIO and isinstance(value, dict):  # Hugging Face's Audio feature
            value = value.get("path")
        if isinstance(value, dict | list | bool):
            raise InputError(f"{place}: '{name}' is not text; make it a string")
        if value is not None:
            return str(value).strip()
    return None

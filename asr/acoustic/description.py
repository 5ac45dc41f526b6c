"""What a compact model's file says about itself, which can be read without torch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from asr.errors import InputError, require_extra

METADATA_KEY = "ctc_head"
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class HeadDescription:
    labels: list[str]
    encoder: str
    layers: list[int]
    feature_size: int
    width: int
    blocks: int
    training: dict[str, Any]  # The recipe and the amount of data, for the record.

    def to_json(self) -> str:
        return json.dumps({"version": _FORMAT_VERSION, **asdict(self)}, ensure_ascii=False)


def read_description(path: Path) -> HeadDescription:
    require_extra("speech", "safetensors")
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            fields = json.loads(file.metadata()[METADATA_KEY])
        if (version := fields.pop("version")) != _FORMAT_VERSION:
            raise InputError(f"{path}: has format {version}, not {_FORMAT_VERSION}; train it again")
        return HeadDescription(**fields)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except (SafetensorError, OSError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{path}: not a compact model; give a file from `train acoustic`, "
            "or the whole folder of a Hugging Face model"
        ) from None

"""Loading a model through transformers: quietly, and with no code or pickle of its maker's."""

from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
import transformers

from asr.acoustic.hub import has_safetensors
from asr.acoustic.runtime import first_line
from asr.errors import InputError


def load_pretrained(
    folder: Path, kind: str, dtype: torch.dtype | str, adapter: str | None = None
) -> tuple[Any, Any]:
    """The feature extractor, and the model as the transformers class called `kind`."""
    library: Any = transformers
    log = library.utils.logging
    verbosity, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    safe = {"local_files_only": True, "trust_remote_code": False}
    try:
        extractor = library.AutoFeatureExtractor.from_pretrained(folder, **safe)
        model, report = getattr(library, kind).from_pretrained(
            folder,
            dtype=dtype,
            use_safetensors=has_safetensors(folder),
            weights_only=True,
            output_loading_info=True,
            **safe,
        )
        if adapter:
            model.load_adapter(adapter, local_files_only=True, use_safetensors=True)
    except UnpicklingError:
        raise InputError(
            f"{folder}: its .bin weights are damaged, or hold more than tensors and so could run "
            "code; download them again, or save the model with save_pretrained"
        ) from None
    except Exception as error:  # Each file format and each architecture raises its own kind.
        raise InputError(
            f"{folder}: cannot be loaded ({first_line(error)}); download or save it again"
        ) from None
    finally:
        log.set_verbosity(verbosity)
        if bars:
            log.enable_progress_bar()
    if missing := sorted(name for name in report["missing_keys"] if "masked_spec" not in name):
        raise InputError(f"{folder}: lacks weights, such as {missing[0]}; use a fine-tuned model")
    return extractor, model.eval()

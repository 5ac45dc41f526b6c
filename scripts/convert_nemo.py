"""Export a NeMo CTC model, or a hybrid's CTC head, for acoustic=onnx.

Run it where NeMo is installed. It does not need persenrich.
"""

import argparse
import tempfile
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="a .nemo file")
    parser.add_argument("folder", type=Path, help="a new folder for the export")
    arguments = parser.parse_args()
    checkpoint, folder = arguments.checkpoint, arguments.folder
    if not checkpoint.is_file():
        parser.error(f"{checkpoint}: no such file; check the path")
    if folder.exists():
        parser.error(f"{folder}: exists already; name a new folder")
    try:
        from nemo.collections.asr.models import ASRModel
        from omegaconf import OmegaConf
    except ImportError:
        parser.error('this needs NeMo; in a new environment, run pip install "nemo_toolkit[asr]"')

    model = ASRModel.restore_from(str(checkpoint), map_location="cpu").eval()
    if head := getattr(model, "ctc_decoder", None):
        model.set_export_config({"decoder_type": "ctc"})
    elif not hasattr(head := getattr(model, "decoder", None), "vocabulary"):
        parser.error(f"{checkpoint}: has no CTC head; choose a CTC or a hybrid model")
    labels = [*head.vocabulary, "<blk>"]

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (export := Path(scratch) / "export").mkdir()
        model.export(str(export / "model.onnx"))
        lines = (f"{label} {column}\n" for column, label in enumerate(labels))
        (export / "tokens.txt").write_text("".join(lines), "utf-8")
        features = OmegaConf.to_container(model.cfg.preprocessor, resolve=True)
        OmegaConf.save({"preprocessor": features}, export / "model_config.yaml")
        export.rename(folder)
    print(f"use it with acoustic=onnx acoustic.name={folder}")


if __name__ == "__main__":
    main()

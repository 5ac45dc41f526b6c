"""Does enrichment lower your acoustic model's WER? A start to copy, on the Python API.

python scripts/extrinsic_evaluation.py CORPUS TEST_MANIFEST DEV_MANIFEST ACOUSTIC_MODEL
"""

import sys

from asr import load_acoustic
from asr.data import read_manifest
from asr.decode import DecoderSettings
from persenrich.experiment.evaluation import Evaluation
from persenrich.experiment.models import LanguageModel, LmSettings
from persenrich.experiment.report import verdicts, write_report
from persenrich.experiment.speech import Recognizer, SpeechSettings


def main(corpus: str, test: str, dev: str, acoustic: str) -> None:
    recognizer = Recognizer(
        load_acoustic(acoustic),
        {"test": read_manifest(test, need_text=True)},
        dev=read_manifest(dev, need_text=True),  # Each LM's weights are tuned on this.
        settings=SpeechSettings(DecoderSettings(engine="fast")),
    )
    model = LanguageModel.of(corpus, LmSettings(order=3))
    systems = Evaluation(recognizer=recognizer).compare("enriched", model)
    for row in write_report(systems, "out/extrinsic"):
        print(f"{row.system:<16} WER {row.wer:5.1f}  CER {row.cer:5.1f}")
    print(*verdicts(systems))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])

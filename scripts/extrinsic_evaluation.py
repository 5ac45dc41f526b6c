"""Does enrichment lower your acoustic model's WER? A start to copy, on the Python API.

python scripts/extrinsic_evaluation.py CORPUS TEST_MANIFEST DEV_MANIFEST ACOUSTIC_MODEL
"""

import sys

import persenrich
from persenrich.experiment.report import verdicts
from persenrich.experiment.results import load_results

OUT = "out/extrinsic"


def main(corpus: str, test: str, dev: str, acoustic: str) -> None:
    # Each LM's decoder weights are tuned on `dev`.
    rows = persenrich.compare(
        corpus, speech=test, speech_dev=dev, acoustic=acoustic, decoder="fast", out=OUT
    )
    for row in rows:
        print(f"{row.system:<16} WER {row.wer:5.1f}  CER {row.cer:5.1f}")
    print(*verdicts(load_results(OUT)))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])

"""Time an enriched build from raw text and an empty cache, beside lmplz on the plain corpus.

python scripts/benchmarks/enrichment.py DATA/text/news.txt.gz
"""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

LMPLZ = Path(__file__).parents[2] / ".tools" / "bin" / "lmplz"
PERSENRICH = Path(sys.executable).with_name("persenrich")


def measure(*command: object) -> tuple[float, float]:
    """Wall seconds, and the peak gigabytes of the process and its workers together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)))
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.2):
                sys.exit(f"{command[0]} failed")
            return time.perf_counter() - start, peak / 2**30
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cache", type=Path, help="an empty folder, to keep the cache")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        plain, model = Path(folder, "plain.txt"), Path(folder, "model.arpa")
        measure(PERSENRICH, "normalize", f"input={arguments.corpus}", f"out={plain}")
        theirs = measure(LMPLZ, "-o4", "-S1G", "-T", folder, "--text", plain, "--arpa", model)
        inputs = (f"corpus={arguments.corpus}", f"cache={arguments.cache or folder}")
        ours = measure(PERSENRICH, "build", *inputs, "lm=enriched", "order=4", f"out={model}")
    for name, (seconds, gigabytes) in (("lmplz", theirs), ("enriched build", ours)):
        print(f"{name}: {seconds:.1f} s ({seconds / theirs[0]:.1f} times), {gigabytes:.1f} GB")


if __name__ == "__main__":
    main()

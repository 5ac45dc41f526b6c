"""Time the n-gram toolkit beside KenLM, as whole processes, with peak memory.

    python scripts/benchmarks/lm.py speed NORMALISED_TEXT [--lines 1000] [--only build]
    python scripts/benchmarks/lm.py scale [--millions 4 40] [--memory 2G] [--peer]
    python scripts/benchmarks/lm.py weighted NORMALISED_TEXT [--variants 14]

Needs scripts/build_kenlm to have run. Times are the median of several runs, after a small one
that compiles the kernels.
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / ".tools" / "bin"
LETTERS = "ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی"
BUILD = [sys.executable, "-m", "persenrich", "build", "lm=baseline", "normalized=true", "order=4"]
LMPLZ = [TOOLS / "lmplz", "-o", "4", "--discount_fallback", "--text", "text", "--arpa", "out.arpa"]


def ours(code: str) -> list:
    return [sys.executable, "-c", f"from asr.lm import *; {code}"]


def kenlm(code: str) -> list:
    return [sys.executable, "-c", f"import kenlm; m = kenlm.Model('full.arpa'); {code}"]


# Each job: our command, then KenLM's where it has the feature.
JOBS = {
    "build command": ([*BUILD, "corpus=text", "out=out.arpa", "cache=cache"], [*LMPLZ, "-S", "1G"]),
    "build, API": (
        ours("write_arpa(estimate(read_shards('text'), 4), 'out.arpa')"),
        [*LMPLZ, "-S", "1G"],
    ),
    "build with count pruning, API": (
        ours("write_arpa(estimate(read_shards('text'), 4, min_counts=(0, 0, 2)), 'out.arpa')"),
        [*LMPLZ, "-S", "1G", "--prune", "0", "0", "1"],
    ),
    "read ARPA": (ours("read_arpa('full.arpa')"), kenlm("")),
    "read npz; KenLM its binary": (
        ours("read_model('full.npz')"),
        [sys.executable, "-c", "import kenlm; kenlm.Model('full.bin')"],
    ),
    "read ARPA and score the text": (
        ours("measure_perplexity(read_arpa('full.arpa'), open('text', encoding='utf-8'))"),
        kenlm("[m.score(line) for line in open('text', encoding='utf-8')]"),
    ),
    "mix two halves, ARPA to ARPA": (
        ours("write_arpa(mix([read_arpa('odd.arpa'), read_arpa('even.arpa')]), 'out.arpa')"),
        None,
    ),
    "prune to a quarter, ARPA to ARPA": (
        ours("m = read_arpa('full.arpa'); write_arpa(prune(m, m.size // 4), 'out.arpa')"),
        None,
    ),
}
PREPARE = ours(
    "lines = open('text', encoding='utf-8').readlines(); "
    "[write_model(estimate(shard_sentences(part), 4), name) for part, name in ["
    "(lines, 'full.arpa'), (lines, 'full.npz'), (lines, 'full.bin'), "
    "(lines[::2], 'even.arpa'), (lines[1::2], 'odd.arpa')]]"
)


def measure(command: list, folder: Path) -> tuple[float, float]:
    """Wall seconds and peak resident megabytes, starting with no output and no stage cache."""
    subprocess.run(["rm", "-rf", "out.arpa", "cache"], cwd=folder, check=True)
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(log.read().decode())
    return seconds, usage.ru_maxrss / 1024


def speed(text: Path, lines: int | None, only: str, repeats: int, folder: Path) -> None:
    jobs = {name: pair for name, pair in JOBS.items() if name.startswith(only)}
    for warm_up in (True, False):
        with text.open("rb") as source, (folder / "text").open("wb") as copy:
            copy.writelines(islice(source, 300 if warm_up else lines))
        if not only.startswith("build"):
            measure(PREPARE, folder)
        for name, (command, peer) in jobs.items():
            if warm_up:
                measure(command, folder)
                continue
            commands = [command, peer] if peer else [command]
            runs = [[measure(each, folder) for each in commands] for _ in range(repeats)]
            cells = [
                f"{statistics.median(s for s, _ in side):.2f} s, {max(m for _, m in side):.0f} MB"
                for side in zip(*runs, strict=True)
            ]
            print(f"| {name} | {' | '.join([*cells, 'none'][:2])} |", flush=True)


def generate(path: Path, words: int) -> None:
    """Words drawn independently, so with more distinct n-grams than real text has.

    Rank r has frequency 1 / ((r + 2)(r + 8000)): Zipf's law, then a steeper tail, under which the
    vocabulary keeps growing with the square root of the text, as Heaps found.
    """
    import numpy as np

    def spell(rank: int) -> str:
        return LETTERS[rank % 32] + (spell(rank // 32) if rank >= 32 else "ه")

    source = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as stream:
        for done in range(0, words, 500_000):
            ratio = (2 / 8000) ** (1 - source.random(min(500_000, words - done)))
            ranks, tokens = np.unique((8000 * ratio - 2) // (1 - ratio), return_inverse=True)
            cells = np.array([spell(int(r)) + end for r in ranks for end in " \n"], object)
            stream.write("".join(cells[2 * tokens + (source.random(len(tokens)) < 0.05)]))


def scale(millions: list[float], memory: str, peer: bool, folder: Path) -> None:
    command = [*BUILD, "corpus=text", "out=out.arpa", "cache=cache", f"memory={memory}"]
    for size in [0.01, *millions]:
        with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts from its parent's.
            pool.submit(generate, folder / "text", int(size * 1e6)).result()
        seconds, megabytes = measure(command, folder)
        with (folder / "out.arpa").open("rb") as stream:
            counts = [int(line.split(b"=")[1]) for line in islice(stream, 1, 5)]
        row = f"| {size}M | {counts[0]:,} | {sum(counts):,} | {seconds:.1f} s, {megabytes:.0f} MB |"
        if peer:
            row += " {:.1f} s, {:.0f} MB |".format(*measure([*LMPLZ, "-S", memory], folder))
        if size in millions:
            print(row, flush=True)


def weighted(text: Path, variants: int, folder: Path) -> None:
    """Each sentence with variants that swap two neighbours, pruned to 2.5 times the plain size."""
    from asr import lm

    source = random.Random(0)

    def vary(line: str) -> list[tuple[str, float]]:
        words, made = line.split(), [(line, 0.5)]
        for at in source.choices(range(len(words)), k=variants - 1):
            swapped = words[:at] + words[at : at + 2][::-1] + words[at + 2 :]
            made.append((" ".join(swapped), 0.5 / (variants - 1)))
        return made

    limit = int(2.5 * lm.count_distinct(lm.read_shards(text), 4))
    paths, tokens, encoding = [], 0, 0.0
    with text.open(encoding="utf-8") as stream:
        while batch := [vary(line) for line in islice(stream, 3000)]:
            start = time.perf_counter()
            shard = lm.encode_alternatives(batch)
            paths.append(folder / f"{len(paths)}.npz")
            shard.save(paths[-1])
            encoding += time.perf_counter() - start
            tokens += shard.word_count
    lm.estimate(shard, 4, max_ngrams=len(shard.words) + 10)
    start = time.perf_counter()
    model = lm.estimate(map(lm.TextShard.load, paths), 4, max_ngrams=limit)
    print(
        f"{tokens:,} tokens: {encoding:.1f} s to encode and save, "
        f"{time.perf_counter() - start:.1f} s to estimate {model.size:,} n-grams, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    modes = parser.add_subparsers(dest="mode", required=True)
    timing = modes.add_parser("speed")
    timing.add_argument("text", type=Path)
    timing.add_argument("--lines", type=int, help="use only the first lines")
    timing.add_argument("--only", default="", help="the jobs whose names start so")
    timing.add_argument("--repeats", type=int, default=3)
    scaling = modes.add_parser("scale")
    scaling.add_argument("--millions", type=float, nargs="+", default=[4, 40])
    scaling.add_argument("--memory", default="2G")
    scaling.add_argument("--peer", action="store_true", help="run lmplz too")
    weighting = modes.add_parser("weighted")
    weighting.add_argument("text", type=Path)
    weighting.add_argument("--variants", type=int, default=14)
    options = vars(parser.parse_args())
    mode = {"speed": speed, "scale": scale, "weighted": weighted}[options.pop("mode")]
    with tempfile.TemporaryDirectory() as folder:
        mode(**options, folder=Path(folder))


if __name__ == "__main__":
    main()

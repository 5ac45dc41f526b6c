"""Time every command, its API call and its peer, as whole processes, with peak memory.

    python scripts/benchmarks/commands.py DATA [--sizes small usual] [--only score]
    python scripts/benchmarks/commands.py DATA --sweep

Each starts with an empty stage cache and compiled kernels. Decoding reads the compact model's
saved output, which is computed once, in the usual cache. lmplz needs scripts/build_kenlm.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

LMPLZ = Path(__file__).resolve().parents[2] / ".tools" / "bin" / "lmplz"
LONG_SECONDS = 15
ENGLISH_MODEL = "facebook/wav2vec2-base-960h"
SAVED = "acoustic=emissions acoustic.path=emissions"
ARPA = "lm=external lm.path=model.arpa"


class Size(NamedTuple):
    corpus: str
    lines: int | None
    decoded_clips: int  # of spontaneous speech, from saved output; also the transcripts scored
    heard_clips: int  # given to an acoustic model
    trees: int


SIZES = {
    "small": Size("formal.txt", 100, 10, 2, 100),
    "usual": Size("formal.txt", None, 210, 10, 1000),
    "ten-times": Size("news.txt.gz", None, 2100, 100, 10_000),
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


class Case(NamedTuple):
    command: str
    api: str
    peer_name: str = ""
    peer: str = ""


CLIPS = "import asr; from asr.data import read_manifest; "
DECODE = (
    CLIPS + "from persenrich.experiment.spelling import joined; "
    "m = asr.load_acoustic('emissions'); "
    "d = asr.build_decoder(m.labels, 'model.arpa', engine={!r}, respell=joined); "
    "from asr.parallel import LocalExecutor; "
    "d.decode_batch(m.emissions_for(read_manifest('speech.jsonl')), LocalExecutor())"
)
PYCTCDECODE = (
    "import glob, json, multiprocessing, numpy, pyctcdecode; "
    "labels = json.load(open('emissions/labels.json'))['labels']; "
    "d = pyctcdecode.build_ctcdecoder(labels, 'joined.arpa'); "
    "d.decode_batch(multiprocessing.Pool(), list(map(numpy.load, glob.glob('emissions/*.npy'))))"
)
ROWS = "import json; rows = list(map(json.loads, open('speech.jsonl'))); "
RUN = f"run corpus=text.txt text=test.txt speech=speech.jsonl {SAVED} out=run"

CASES = {
    "normalize": Case(
        "normalize input=text.txt out=result",
        "from persenrich.text import *; list(map(lm_sentences, read_corpus('text.txt')))",
        "hazm",
        "import hazm; n, t = hazm.Normalizer(), hazm.WordTokenizer(join_verb_parts=False); "
        "[t.tokenize(n.normalize(line)) for line in open('text.txt')]",
    ),
    "parse": Case(
        "parse input=text.txt out=result",
        "from persenrich.syntax import parse_files; from asr.parallel import LocalExecutor; "
        "parse_files('text.txt', 'result', executor=LocalExecutor())",
    ),
    "enrich": Case(
        "enrich corpus=text.txt out=result",
        "from persenrich.experiment.enriched_corpus import *; from persenrich.enrich import "
        "SpeechRecipe; write_enriched(Text('text.txt'), SpeechRecipe(), 'result')",
    ),
    "build baseline": Case(
        "build corpus=clean.txt normalized=true lm=baseline out=result",
        "from asr.lm import *; write_model(estimate(read_shards('clean.txt'), 3), 'result')",
        "lmplz",
        f"import os; os.execv({str(LMPLZ)!r}, "
        "'lmplz -o 3 -S 1G --discount_fallback --text clean.txt --arpa result'.split())",
    ),
    "build enriched": Case(
        "build corpus=text.txt out=result",
        "import persenrich; persenrich.build('text.txt', 'result')",
    ),
    "perplexity": Case(
        f"perplexity {ARPA} text=test.txt normalized=true",
        "from asr.lm import *; t = encode_sentences(open('test.txt')); "
        "measure_perplexity(read_model('model.arpa', only_words=set(t.words)), t)",
        "kenlm",
        "import kenlm; m = kenlm.Model('model.arpa'); [m.score(s) for s in open('test.txt')]",
    ),
    **{
        f"transcribe {engine}": Case(
            f"transcribe audio=speech.jsonl {SAVED} {ARPA} decoder={engine} out=result",
            DECODE.format(engine),
            "pyctcdecode",
            PYCTCDECODE,
        )
        for engine in ("pyctcdecode", "fast")
    },
    "transcribe hf": Case(
        f"transcribe audio=english.jsonl acoustic=hf acoustic.name={ENGLISH_MODEL} lm=none",
        CLIPS
        + f"asr.load_acoustic({ENGLISH_MODEL!r}).emissions_for(read_manifest('english.jsonl'))",
        "transformers",
        "import json, transformers; "
        f"p = transformers.pipeline('automatic-speech-recognition', {ENGLISH_MODEL!r}); "
        "p([json.loads(line)['audio_filepath'] for line in open('english.jsonl')])",
    ),
    "score": Case(
        "score reference=speech.jsonl hypothesis=speech.jsonl",
        "from asr.score import *; r = read_references('speech.jsonl'); "
        "Scorer(r).score(match_by_id(r, read_hypotheses('speech.jsonl'))).cer",
        "jiwer",
        ROWS + "import jiwer; both = [[row[k] for row in rows] for k in ('text', 'pred_text')]; "
        "jiwer.process_words(*both); jiwer.process_characters(*both)",
    ),
    "export": Case(
        f"export {SAVED} {ARPA} out=result",
        "import asr.decode; from persenrich.experiment.spelling import joined; "
        "labels = asr.load_acoustic('emissions').labels; "
        "asr.decode.export_decoder('result', labels, 'model.arpa', respell=joined)",
    ),
    "run": Case(
        RUN,
        "import persenrich; persenrich.compare('text.txt', text='test.txt', speech='speech.jsonl', "
        "acoustic='emissions', out='result')",
    ),
    "report": Case(
        "report results=run out=result",
        "from persenrich.experiment import report, results; "
        "report.write_report(results.load_results('run'), 'result')",
    ),
    "train syntax": Case(
        "train syntax treebanks=trees.conllu network.epochs=1 out=result.npz",
        "from persenrich.syntax import *; train_syntax(TrainSettings(('trees.conllu',), "
        "network=NetworkSettings(epochs=1)), 'result.npz')",
    ),
    "train acoustic": Case(
        "train acoustic speech=read.jsonl training.epochs=1 training.copies=1 "
        "out=result.safetensors",
        CLIPS + "from asr.acoustic import *; from persenrich.text import normalize; "
        "train_acoustic(read_manifest('read.jsonl'), 'result.safetensors', normalize, 'cache', "
        "TrainingSettings(epochs=1, copies=1))",
    ),
    "cache": Case("cache", "from persenrich.experiment.cache import Cache; Cache().usage()"),
}


def ours(command: str) -> list[str]:
    return [sys.executable, "-m", "persenrich", *command.split()]


def measure(command: list[str], folder: Path) -> str:
    """The median of three runs, or one run if it is long."""
    runs = [run_once(command, folder)]
    if runs[0].seconds < LONG_SECONDS:
        runs += [run_once(command, folder) for _ in range(2)]
    return str(sorted(runs)[len(runs) // 2])


def run_once(command: list[str], folder: Path, fresh: bool = True) -> Cost:
    for path in [folder / "cache", *folder.glob("result*")] if fresh else []:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    environment = {**os.environ, "PERSENRICH_CACHE": "cache", "PYTHONUTF8": "1"}
    with (folder / "log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def write_rows(path: Path, rows: list[dict]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def prepare(data: Path, size: Size, folder: Path) -> None:
    from asr.acoustic import load_acoustic, save_emissions
    from asr.data import Utterance, read_manifest
    from asr.decode import build_decoder
    from asr.io.files import read_lines
    from asr.score import first_wording
    from persenrich.experiment.cache import Cache
    from persenrich.experiment.speech import COMPACT_MODEL
    from persenrich.experiment.spelling import joined

    lines = islice(read_lines(data / "text" / size.corpus), size.lines)
    (folder / "text.txt").write_text("\n".join(lines), "utf-8")
    trees = (data / "treebanks" / "fa_perdt-ud-dev.conllu").read_text("utf-8").strip().split("\n\n")
    (folder / "trees.conllu").write_text("\n\n".join(islice(cycle(trees), size.trees)), "utf-8")
    shutil.copy(data / "text" / "subtitles_dev.txt", folder / "subtitles.txt")
    run_once(ours("normalize input=text.txt out=clean.txt"), folder)
    run_once(ours("normalize input=subtitles.txt out=test.txt"), folder)
    (folder / "joined.txt").write_text(joined((folder / "clean.txt").read_text("utf-8")), "utf-8")
    for text, model in (("clean", "model"), ("joined", "joined")):
        run_once(
            ours(f"build lm=baseline normalized=true corpus={text}.txt out={model}.arpa"), folder
        )

    for name, manifest in (("english", "english_test"), ("read", "read_train")):
        clips = read_manifest(data / "speech" / f"{manifest}.jsonl")[: size.heard_clips]
        rows = [{"audio_filepath": str(clip.audio.resolve()), "text": clip.text} for clip in clips]
        write_rows(folder / f"{name}.jsonl", rows)

    acoustic = load_acoustic(COMPACT_MODEL)
    clips = read_manifest(data / "speech" / "spontaneous_test.jsonl")[: size.decoded_clips]
    pairs = zip(clips, acoustic.emissions_for(clips, Cache().root / "emissions"), strict=True)
    greedy, rows, saved = build_decoder(acoustic.labels, engine="greedy"), [], []
    for number, (clip, emissions) in enumerate(islice(cycle(pairs), size.decoded_clips)):
        name, said, heard = f"{number}.wav", first_wording(clip.text), greedy.decode(emissions).text
        rows.append({"audio_filepath": name, "text": said, "pred_text": heard})
        saved.append((Utterance(name, Path(name)), emissions))
    write_rows(folder / "speech.jsonl", rows)
    save_emissions(folder / "emissions", acoustic, saved)


def time_cases(names: list[str], size: str, folder: Path) -> None:
    for name in names:
        case = CASES[name]
        if name == "report" and not (folder / "run").exists():
            run_once(ours(f"{RUN} lm=baseline decoder=fast"), folder)
        cells = [measure(ours(case.command), folder)]
        cells.append(measure([sys.executable, "-c", case.api], folder))
        peer = (
            case.peer and f"{case.peer_name}: {measure([sys.executable, '-c', case.peer], folder)}"
        )
        print("", name, size, *cells, peer, "", sep=" | ", flush=True)


def time_sweep(data: Path, folder: Path) -> None:
    """Twelve systems with tuning, when only the acoustic model's output is cached; then again."""
    from persenrich.experiment.cache import Cache

    (folder / "cache").mkdir()
    (folder / "cache" / "emissions").symlink_to(Cache().root / "emissions")
    sweep = [
        *ours("run experiment=orders acoustic=compact out=sweep"),
        f"corpus={data}/text/formal.txt",
        f"text={data}/text/subtitles_test.txt",
        f"speech={data}/speech/spontaneous_test.jsonl",
        f"speech_dev={data}/speech/spontaneous_dev.jsonl",
    ]
    for name in ("sweep", "repeat"):
        print(f"{name}: {run_once(sweep, folder, fresh=False)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="CASE")
    parser.add_argument("--sweep", action="store_true", help="time the twelve-system sweep instead")
    parser.add_argument("--work", type=Path, help="keep the prepared inputs here, for another time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.sweep:
            time_sweep(options.data, Path(scratch))
            return
        print(" | case | size | command | API | peer |\n" + " | ---" * 5 + " |")
        for size in options.sizes:
            folder = (options.work or Path(scratch)) / size
            if not (folder / "emissions" / "labels.json").exists():
                folder.mkdir(parents=True, exist_ok=True)
                # In a process of its own, since a child's peak memory starts from its parent's.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(prepare, options.data, SIZES[size], folder).result()
            time_cases(options.only, size, folder)


if __name__ == "__main__":
    main()

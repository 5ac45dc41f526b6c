"""What each target of `export` keeps, on dev sets.

    python scripts/benchmarks/exports.py DATA decoders loading pieces [--acoustic EMISSIONS]

decoders: WER of the two exported decoders of the ready model, with their default weights.
loading: processor time of a fresh process that loads the `persenrich` target, the median of five.
pieces: token perplexity of the `nemo` target, with 1,024 pieces that are learnt from formal.txt.
"""

import argparse
import json
import logging
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import asr
import persenrich
from asr import lm
from asr.data import read_manifest
from asr.decode.export_nemo import TOKEN_OFFSET
from asr.score import read_references
from persenrich.experiment.cache import Cache
from persenrich.experiment.corpus import Text
from persenrich.experiment.options import acoustic_model
from persenrich.score import persian_scorer
from persenrich.text import ZWNJ

LOAD = """
import sys, time, asr
decoder = asr.load_decoder(sys.argv[1])
print(time.process_time())
import numpy
columns = len(decoder.alphabet.labels)
decoder.decode(9 * numpy.eye(columns)[[2, 0, 3, 0, 1, 0, 4, 0]])
print(time.process_time())
"""


def decoders(data: Path, acoustic: str, work: Path) -> None:
    from pyctcdecode import BeamSearchDecoderCTC

    model, dev = acoustic_model(acoustic), data / "speech" / "spontaneous_dev.jsonl"
    clips = list(model.emissions_for(read_manifest(dev), Cache.at(None).root / "emissions"))
    scorer = persian_scorer(read_references(dev))
    expected = [each.text for each in persenrich.transcribe(dev, acoustic=model)]

    def show(name: str, texts: list[str]) -> None:
        score, same = scorer.score(texts), sum(map(str.__eq__, texts, expected))
        halves = "".join(texts).count(ZWNJ)
        print(f"| {name} | {score.wer:.1f} | {score.strict_wer:.1f} | {halves} | {same} |")

    print(f"| system | WER | strict WER | half-spaces | same text, of {len(clips)} |")
    show("transcribe", expected)
    persenrich.export(work / "own", "persenrich", acoustic=model)
    decoder = asr.load_decoder(work / "own")
    show("persenrich", [decoder.decode(clip).text for clip in clips])
    persenrich.export(work / "plain", acoustic=model, half_space="join")
    plain = BeamSearchDecoderCTC.load_from_dir(str(work / "plain"), "utf-8")
    texts = [plain.decode(clip) for clip in clips]
    show("pyctcdecode", texts)
    spellings = json.loads((work / "plain" / "spellings.json").read_bytes())
    show("with its map", [" ".join(spellings.get(w, w) for w in text.split()) for text in texts])


def loading(data: Path, acoustic: str, work: Path) -> None:
    for engine in ("pyctcdecode", "fast"):
        persenrich.export(work / engine, "persenrich", acoustic=acoustic, decoder=engine)
        command = [sys.executable, "-c", LOAD, work / engine]
        runs = [list(map(float, subprocess.check_output(command).split())) for _ in range(5)]
        loaded, decoded = map(statistics.median, zip(*runs, strict=True))
        print(f"{engine}: loaded at {loaded:.2f} s, first text at {decoded:.2f} s")


def pieces(data: Path, acoustic: str, work: Path) -> None:
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    corpus = Text(formal := data / "text" / "formal.txt").sentences()
    SentencePieceTrainer.train(
        sentence_iterator=iter(corpus),
        model_prefix=work / "pieces",
        model_type="bpe",
        vocab_size=1024,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
    )
    tokenizer = SentencePieceProcessor(path := str(work / "pieces.model"))

    def encoded(sentences: list[str]) -> lm.TextShard:
        """As NeMo's own scripts encode text. Some of its characters are spaces to Python."""
        numbered = lm.encode_sentences(" ".join(map(str, x)) for x in tokenizer.encode(sentences))
        return replace(numbered, words=[chr(int(n) + TOKEN_OFFSET) for n in numbered.words])

    names = "text/subtitles_dev.txt", "speech/spontaneous_dev.jsonl"
    texts = [encoded(Text(data / name).sentences()) for name in names]

    def show(name: str, model: lm.NgramModel) -> None:
        found = (f"{lm.measure_perplexity(model, text).with_unknown:.0f}" for text in texts)
        print(f"| {name} | {' | '.join(found)} | {model.size:,} |", flush=True)

    print(f"| model | {' | '.join(names)} | n-grams |")
    show("plain 6-gram of formal.txt", lm.estimate(encoded(corpus), 6, quiet=True))
    for name, keys in {"enriched": {"corpus": formal}, "ready": {}}.items():
        persenrich.export(work / name, "nemo", tokenizer=path, **keys)
        show(name, lm.read_model(work / name / "model.arpa"))


def main() -> None:
    parts = {part.__name__: part for part in (decoders, loading, pieces)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--acoustic", default="compact", help="or a folder of saved emissions")
    options = parser.parse_args()
    logging.getLogger("pyctcdecode").setLevel(logging.ERROR)
    for name in options.parts:
        with tempfile.TemporaryDirectory() as work:
            parts[name](options.data, options.acoustic, Path(work))


if __name__ == "__main__":
    main()

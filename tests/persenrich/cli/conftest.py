import csv
import json
import logging
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import persenrich
from persenrich.cli.main import run_command_line
from persenrich.text import ZWNJ, normalize
from persenrich.text.letters import ALPHABET

DEMO = Path(persenrich.__file__).parent / "data" / "demo"


class Result(NamedTuple):
    status: int
    out: str
    err: str


class CommandLine:
    """Runs commands in this process, in a folder with the demo's text and a cache of its own."""

    program = (sys.executable, "-m", "persenrich")

    def __init__(self, capsys):
        self._capsys = capsys

    def attempt(self, *arguments):
        self._capsys.readouterr()
        status = run_command_line([part for each in arguments for part in _words(each)])
        return Result(status, *self._capsys.readouterr())

    def __call__(self, *arguments):
        result = self.attempt(*arguments)
        assert result.status == 0, result.err
        return result

    def refusal(self, *arguments):
        """The one line that a command fails with."""
        status, out, err = self.attempt("-q", *arguments)
        assert (status, out, err.count("\n")) == (1, "", 1), err
        return err

    @staticmethod
    def rows(folder):
        with Path(folder, "results.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


def _words(argument):
    """A string is split at spaces; a list holds arguments that have spaces in them."""
    return argument.split() if isinstance(argument, str) else argument


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PERSENRICH_CACHE", str(tmp_path / "cache"))
    for name in ("formal.txt", "spoken.txt"):
        (tmp_path / name).write_bytes((DEMO / name).read_bytes())
    yield CommandLine(capsys)
    for package in ("asr", "persenrich"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [], True
        logger.setLevel(logging.NOTSET)


@pytest.fixture
def speech(cli):
    """Makes test.jsonl and dev.jsonl, with the noisy emissions of a made-up acoustic model."""

    def make(half_space="", noise=0.12):
        labels = ["", " ", *ALPHABET, *([ZWNJ] if half_space == ZWNJ else [])]
        random = np.random.default_rng(0)
        folder = Path("emissions")
        folder.mkdir(exist_ok=True)
        (folder / "labels.json").write_text(json.dumps(labels))
        rows = []
        for number, text in enumerate(Path("spoken.txt").read_text("utf-8").splitlines()):
            said = normalize(text).replace(ZWNJ, half_space)
            path = [column for letter in said for column in (labels.index(letter), 0)]
            logits = np.eye(len(labels), dtype=np.float32)[path] * 12
            for frame in range(0, len(path), 2):
                if random.random() < noise:  # Another letter sounds a little likelier.
                    logits[frame, random.integers(2, len(labels))] = 12.5
            np.save(folder / f"clip{number}.npy", logits)
            row = {"audio_filepath": f"clip{number}.wav", "text": text, "speaker": f"s{number % 8}"}
            rows.append(json.dumps(row, ensure_ascii=False) + "\n")
        Path("test.jsonl").write_text("".join(rows[:18]), "utf-8")
        Path("dev.jsonl").write_text("".join(rows[18:]), "utf-8")
        return "acoustic=emissions acoustic.path=emissions decoder.beam_width=20"

    return make


@pytest.fixture
def small_shards(monkeypatch):
    """The demo corpus then has about ten shards."""
    monkeypatch.setattr("persenrich.experiment.corpus.SHARD_CHARS", 350)


@pytest.fixture
def tokenizer(cli):
    """Makes tokenizer.model, with word pieces that are learnt from a text."""

    def make(text):
        import sentencepiece

        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(text.splitlines()),
            model_prefix="tokenizer",
            model_type="bpe",
            vocab_size=200,
            character_coverage=1.0,
            minloglevel=2,
        )
        return sentencepiece.SentencePieceProcessor("tokenizer.model")

    return make

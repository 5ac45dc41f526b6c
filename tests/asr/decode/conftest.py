import numpy as np
import pytest

from asr.decode import build_decoder
from asr.lm import encode_sentences, estimate, write_arpa

SENTENCES = [
    "the cat sat on the mat",
    "the cat ate the rat",
    "a rat sat on a hat",
    "the bat ate a moth",
    "that cat is on the mat",
    "the rat is in the hat",
    "a cat and a rat met",
    "the moth sat on that hat",
    "there is a bat in there",
]


SEARCHES = {
    "pyctcdecode": {"engine": "pyctcdecode"},
    "plain": {"engine": "pyctcdecode", "exact": True},
    "exact": {"engine": "fast", "exact": True},
    "fast": {"engine": "fast"},
}


@pytest.fixture(params=SEARCHES)
def search(request):
    return SEARCHES[request.param]


@pytest.fixture(params=[*SEARCHES, "greedy"])
def build(request, arpa):
    if request.param == "greedy":
        return lambda labels: build_decoder(labels, engine="greedy")
    return lambda labels: build_decoder(labels, arpa, **SEARCHES[request.param])


@pytest.fixture(scope="session")
def labels():
    return ["", " ", *"abcdehimnorstz"]


@pytest.fixture(scope="session")
def pieces():
    return ["▁", "▁the", "▁th", "▁a", "▁c", "▁r", "▁s", "▁m", "at", "th", *"abcdehimnorstz", ""]


@pytest.fixture(scope="session")
def write_lm(tmp_path_factory):
    def write(sentences, order=3):
        path = tmp_path_factory.mktemp("lm") / "model.arpa"
        write_arpa(estimate([encode_sentences(sentences)], order), path)
        return path

    return write


@pytest.fixture(scope="session")
def sentences():
    return SENTENCES


@pytest.fixture(scope="session")
def arpa(write_lm):
    return write_lm(SENTENCES)


@pytest.fixture(scope="session")
def speak():
    """Log-probabilities with a frame for each token, and a blank frame after it."""

    def emissions(tokens, labels, clarity=12.0, noise=0.0, seed=0, blank=""):
        columns = [labels.index(each) for token in tokens for each in (token, blank)]
        logits = noise * np.random.default_rng(seed).standard_normal((len(columns), len(labels)))
        logits[np.arange(len(columns)), columns] += clarity
        return (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)

    return emissions

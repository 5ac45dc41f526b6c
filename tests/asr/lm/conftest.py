import subprocess

import pytest

from asr.errors import InputError
from asr.lm import encode_sentences, estimate
from asr.lm.storage import find_program
from tests.asr.lm.reference import make_sentences


@pytest.fixture(scope="session")
def sentences():
    return make_sentences(3000, seed=0)


@pytest.fixture(scope="session")
def held_out():
    return make_sentences(300, seed=1)


@pytest.fixture(scope="session", autouse=True)
def trigram(sentences):
    """Made first, or Hypothesis would take compiling for slowness in drawing a model."""
    return estimate(encode_sentences(sentences), 3)


@pytest.fixture(scope="session")
def kenlm_programs():
    try:
        return {name: find_program(name) for name in ("lmplz", "build_binary")}
    except InputError:
        pytest.skip("KenLM's programs are missing; scripts/build_kenlm builds them")


@pytest.fixture
def lmplz(kenlm_programs, tmp_path):
    """The path of the ARPA file that the real lmplz makes."""

    def run(lines, order, *options):
        path = tmp_path / "lmplz.arpa"
        command = [kenlm_programs["lmplz"], "-o", str(order), "-S", "60M", "--arpa", path, *options]
        text = "".join(f"{line}\n" for line in lines).encode()
        subprocess.run(command, input=text, check=True, capture_output=True)
        return path

    return run

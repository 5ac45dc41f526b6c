import math

import numpy as np
import pytest

from asr.decode import build_decoder
from asr.decode.alphabet import Alphabet
from asr.decode.confidence import Found, Judge


def test_a_word_with_a_rival_is_less_sure(build, labels, speak):
    clear = speak("the cat sat", labels)
    doubtful = np.log(0.7 * np.exp(clear) + 0.3 * np.exp(speak("the hen sat", labels)))
    decoder = build(labels)
    sure, unsure = ([w.confidence for w in decoder.decode(x).words] for x in (clear, doubtful))
    assert 0 < unsure[1] < 0.5 < sure[1] < 1
    assert unsure[::2] == sure[::2]


def test_an_unknown_word_is_less_sure_unless_it_is_a_hotword(search, arpa, labels, speak):
    def confidences(**options):
        best = build_decoder(labels, arpa, **search, **options).decode(speak("moth mast", labels))
        return [word.confidence for word in best.words]

    known, unknown = confidences()
    assert unknown < known - 0.2
    assert confidences(hotwords=["mast"]) == [known, known]


def test_rivalry_is_the_share_of_the_pieces_that_are_not_in_the_word(pieces):
    heard = np.random.default_rng(0).dirichlet(np.ones(len(pieces)), 9).astype(np.float32)
    words = [Found("that", 102, 106, True), Found("t", 106, 109, False)]
    evidence = Judge(Alphabet(pieces), has_model=True).evidence(words, heard, first=100)
    letters = [piece.lstrip("▁") for piece in pieces]
    for word, facts in zip(words, evidence, strict=True):
        mass = heard[word.start - 100 : word.end - 100].sum(axis=0)
        rivals = mass[[each not in word.spelled for each in letters]].sum()
        share = rivals / mass[[bool(each) for each in letters]].sum()
        expected = [math.log(share + 0.01), math.log(len(word.spelled)), int(word.is_known)]
        assert facts == pytest.approx(expected, abs=1e-5)

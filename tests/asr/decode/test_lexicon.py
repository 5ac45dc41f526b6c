import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.decode.letter_model import fit_spelling
from asr.decode.lexicon import OUTSIDE, ROOT, build_lexicon, encode_letters, follow
from asr.lm.table import UNKNOWN

LETTERS = list("abc")
WORD = st.text(LETTERS, min_size=1, max_size=6)


def spelling_log_prob(model, word):
    context, total = 0, 0.0
    for code in encode_letters(word, LETTERS):
        total += model.log_prob[context * model.size + code]
        context = (context * model.size + code) % model.contexts
    return total


@given(st.lists(WORD, min_size=1, unique=True), st.lists(WORD, max_size=3, unique=True), WORD)
def test_each_node_describes_its_prefix(words, hotwords, probe):
    log_probs = -np.linspace(1, 3, len(words) + 3, dtype=np.float32)
    ids = {word: number for number, word in enumerate(words, 3)}
    nodes, spelling = build_lexicon(LETTERS, ids, log_probs, hotwords, len(ids))
    for word in [*words, *hotwords, probe]:
        node = ROOT
        for length, code in enumerate(encode_letters(word, LETTERS), 1):
            node, prefix = follow(nodes, node, code), word[:length]
            begun = [each for each in words if each.startswith(prefix)]
            hot = [length / len(each) for each in hotwords if each.startswith(prefix)]
            assert (node == OUTSIDE) == (not begun and not hot)
            if node != OUTSIDE:
                mass = sum(10 ** log_probs[ids[each]] for each in begun)
                assert nodes[node]["word"] == ids.get(prefix, UNKNOWN)
                assert 10 ** float(nodes[node]["look_ahead"]) == pytest.approx(mass, 1e-4)
                assert nodes[node]["hotword"] == pytest.approx(max(hot, default=0))
                assert nodes[node]["spelled"] == pytest.approx(
                    spelling_log_prob(spelling, prefix), 1e-4
                )


def test_the_spelling_model_sums_to_one_and_prefers_familiar_strings():
    model = fit_spelling(encode_letters("abab ab abc cab ", LETTERS), 4)
    assert (10.0**model.log_prob).reshape(-1, 4).sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert spelling_log_prob(model, "cabab ") > spelling_log_prob(model, "cbbaa ") + 2

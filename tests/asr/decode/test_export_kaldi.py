import math
import resource
import subprocess
import sys

import kaldifst
import pytest

from asr import InputError
from asr.decode.export_kaldi import export_kaldi
from asr.lm import encode_sentences, estimate, load_kenlm, read_model

Z = "\u200c"


def cost(grammar, words, backoff):
    """Of a sentence, taking a backoff arc only where the word has none."""
    state, total = grammar.start, 0.0
    for word in [*words, None]:
        while word is not None or math.isinf(grammar.final(state).value):
            arcs = {arc.ilabel: arc for arc in kaldifst.ArcIterator(grammar, state)}
            arc = arcs.get(word) or arcs[backoff]
            state, total = arc.nextstate, total + arc.weight.value
            if arc.ilabel == word:
                break
    return total + grammar.final(state).value


def test_the_grammar_scores_sentences_as_kenlm_does(write_lm, sentences, tmp_path):
    arpa = write_lm([*sentences, f"the tom{Z}cat sat"])
    export_kaldi(tmp_path / "out", read_model(arpa))
    grammar = kaldifst.StdVectorFst.read(str(tmp_path / "out" / "G.fst"))
    table = kaldifst.SymbolTable.read_text(str(tmp_path / "out" / "words.txt"))
    assert table.find("<eps>") == 0
    for text in [*sentences, f"a tom{Z}cat ate the hat", "mat mat on <unk> the", ""]:
        found = cost(grammar, [table.find(word) for word in text.split()], table.find("#0"))
        assert found == pytest.approx(-load_kenlm(arpa).score(text) * math.log(10), abs=1e-3)


@pytest.mark.parametrize("keep", [False, True])
def test_the_lexicon_spells_every_word(write_lm, tmp_path, keep):
    export_kaldi(tmp_path / "out", read_model(write_lm([f"a b{Z}c"], 2)), keep_half_space=keep)
    lines = (tmp_path / "out" / "lexicon.txt").read_text("utf-8").splitlines()
    assert lines == ["<unk> SPN", "a a", f"b{Z}c b {Z} c" if keep else f"b{Z}c b c"]


def test_a_reserved_word_and_a_missing_library_are_refused(tmp_path, monkeypatch):
    model = estimate(encode_sentences(["room #0"]), 2)
    with pytest.raises(InputError, match="reserves #0"):
        export_kaldi(tmp_path / "out", model)
    monkeypatch.setitem(sys.modules, "kaldilm", None)
    with pytest.raises(InputError, match=r"\[kaldi\]"):
        export_kaldi(tmp_path / "out", model)
    assert not any(tmp_path.iterdir())


def test_a_grammar_that_is_cut_short_leaves_nothing(arpa, tmp_path, monkeypatch):
    def on_a_full_disk(*arguments, run=subprocess.run, **options):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

        return run(*arguments, **options, preexec_fn=limit)

    monkeypatch.setattr(subprocess, "run", on_a_full_disk)
    with pytest.raises(InputError, match="kaldilm failed"):
        export_kaldi(tmp_path / "out", read_model(arpa))
    assert not any(tmp_path.iterdir())

"""What users can count on from every engine."""

import logging
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from asr.decode import Weights, build_decoder
from asr.decode import decoder as decoder_module
from asr.errors import InputError
from asr.lm import read_arpa, write_model
from asr.lm.storage import find_program
from asr.parallel import LocalExecutor

HALF_SPACE = "\u200c"


def test_words_come_with_their_frames(build, labels, speak):
    best = build(labels).decode(speak(" the  cat ", labels))
    assert best.text == "the cat"
    assert [word[:3] for word in best.words] == [("the", 2, 7), ("cat", 12, 17)]
    assert best.acoustic_score == pytest.approx(0, abs=0.01)


def test_pieces_join_into_words_with_ordered_times(build, pieces, speak):
    tokens = ["▁th", "e", "▁c", "at", "▁", "o", "n", "▁", "▁a", "▁m", "at"]
    decoder = build(pieces)
    assert decoder.decode(speak(tokens, pieces)).text == "the cat on a mat"
    for seed in range(10):
        for each in decoder.nbest(speak(tokens, pieces, clarity=5, noise=1.5, seed=seed), 5):
            frames = [frame for word in each.words for frame in word[1:3]]
            assert frames == sorted(frames)
            assert 0 <= frames[0] < frames[-1] <= 2 * len(tokens)


@pytest.mark.parametrize(
    ("labels", "tokens", "blank"),
    [
        (
            ["<pad>", "<s>", "</s>", "<unk>", "|", *"acht"],
            ["<s>", *"a|cat", "<unk>", "</s>"],
            "<pad>",
        ),
        ([*"acht ", "<blank>"], "a cat", "<blank>"),
        (["_", *"acht "], "a cat", "_"),
        (["[PAD]", "[UNK]", "a", "c", "##at", "##h"], ["a", "c", "##at"], "[PAD]"),
        (["", " a", " c", "at", "h"], [" a", " c", "at"], ""),
        (["", "▁", *"achtt"], "a▁cat", ""),
    ],
)
def test_special_labels_never_reach_the_text(search, write_lm, speak, labels, tokens, blank):
    emissions = speak(tokens, labels, blank=blank)
    assert build_decoder(labels, engine="greedy").decode(emissions).text == "a cat"
    lm = write_lm(["a cat", "a hat"])
    assert build_decoder(labels, lm, **search).decode(emissions).text == "a cat"


def test_labels_may_outnumber_the_columns_or_leave_out_a_final_blank(build, labels, speak):
    assert build([*labels, "<s>", "</s>"]).decode(speak("a cat", labels)).text == "a cat"
    listed = ["<unk>", *labels[1:]]
    assert build(listed).decode(speak("a cat", [*listed, ""])).text == "a cat"


def test_logits_and_probabilities_are_read_alike(build, labels, speak):
    emissions = speak("the rat sat", labels, clarity=6, noise=1)
    decoder = build(labels)
    expected = decoder.decode(emissions)
    for other in (emissions + 40, np.exp(emissions), np.asfortranarray(emissions, np.float64)):
        best = decoder.decode(other)
        assert (best.text, best.score) == (expected.text, pytest.approx(expected.score, abs=1e-3))


def test_silence_and_no_frames_give_no_words(build, labels, speak):
    decoder = build(labels)
    assert decoder.decode(speak([""] * 9, labels)).text == ""
    assert decoder.decode(np.zeros((0, len(labels)))).words == ()


def test_bad_emissions_are_refused(build, labels, speak):
    decoder, emissions = build(labels), speak("a cat", labels)
    for wrong in (emissions.T, emissions[None], emissions[:, :-1]):
        with pytest.raises(InputError, match="do not fit 16 labels"):
            decoder.decode(wrong)
    emissions[3, 2] = np.nan
    with pytest.raises(InputError, match="NaN"):
        decoder.decode(emissions)


def test_the_language_model_mends_a_doubtful_letter(search, arpa, labels, speak):
    heard = np.log(0.6 * np.exp(speak("the cot", labels)) + 0.4 * np.exp(speak("the cat", labels)))
    assert build_decoder(labels, **search).decode(heard).text == "the cot"
    assert build_decoder(labels, arpa, **search).decode(heard).text == "the cat"
    assert (
        build_decoder(labels, arpa, hotwords=["cot"], hotword_weight=30, **search)
        .decode(heard)
        .text
        == "the cot"
    )


@pytest.mark.parametrize("clarity", [5.2, 6, 9])
def test_two_unknown_words_stay_two(search, arpa, labels, speak, clarity):
    emissions = speak("the zebra dined on a hat", labels, clarity)
    assert (
        build_decoder(labels, arpa, **search).decode(emissions).text == "the zebra dined on a hat"
    )


def test_a_trailing_separator_costs_nothing(search, arpa, labels, speak):
    decoder = build_decoder(labels, arpa, **search)
    bare, trailed = (decoder.decode(speak(text, labels)) for text in ("the cat", "the cat "))
    assert trailed.lm_score == pytest.approx(bare.lm_score)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("bpe", [False, True])
def test_a_long_recording_loses_nothing_at_its_cuts(
    arpa, labels, pieces, sentences, speak, bpe, exact
):
    text, alphabet = " ".join(sentences * 9), pieces if bpe else labels
    emissions = speak(text.replace(" ", "▁") if bpe else text, alphabet)
    in_parts = build_decoder(alphabet, arpa, exact=exact).decode(emissions)
    whole = build_decoder(alphabet, arpa, engine="fast", exact=exact).decode(emissions)
    assert len(emissions) > 3000
    assert in_parts.text == text
    assert [word.end for word in in_parts.words] == [word.end for word in whole.words]
    assert in_parts.score == pytest.approx(whole.score)


def test_an_nbest_list_is_distinct_and_ordered(search, arpa, labels, speak):
    emissions = speak("the cat sat", labels, clarity=4, noise=1)
    found = build_decoder(labels, arpa, **search).nbest(emissions, 5)
    assert len({each.text for each in found}) == 5
    assert found == sorted(found, key=lambda each: -each.score)


def test_words_are_respelled_for_the_alphabet_and_come_back_as_written(search, write_lm, speak):
    labels = ["", " ", *"میرودبه"]
    word = f"می{HALF_SPACE}رود"
    lm = write_lm([f"به {word}", f"رود {word}", "میرود"])
    decoder = build_decoder(labels, lm, respell=lambda w: w.replace(HALF_SPACE, ""), **search)
    assert decoder.decode(speak("به میرود", labels)).text == f"به {word}"
    with pytest.raises(InputError, match=r"cannot spell 25\.0% of the words.*U\+0647"):
        build_decoder(labels[:-1], lm, **search)


def test_letter_case_follows_the_language_model(search, arpa, labels, speak):
    capitals = [label.upper() for label in labels]
    decoder = build_decoder(capitals, arpa, **search)
    assert decoder.decode(speak("THE ZEBRA SAT", capitals)).text == "the zebra sat"


def test_a_few_foreign_words_are_left_out_with_a_note(write_lm, sentences, labels, caplog):
    with caplog.at_level(logging.INFO):
        decoder = build_decoder(
            labels, write_lm([*sentences, " ".join("abcdehimnorstz"), "the café"]), engine="fast"
        )
    assert "such as café" in caplog.text
    assert "café" not in decoder.vocabulary.words.values()


def test_a_binary_and_its_arpa_agree_in_an_ascii_locale(write_lm, speak, tmp_path):
    try:
        find_program("build_binary")
    except InputError:
        pytest.skip("KenLM's programs are not built")
    pytest.importorskip("pyctcdecode")
    labels = ["", " ", *"میرودبه"]
    arpa = write_lm(["به رود", "رود میرود", "بد بود"])
    write_model(read_arpa(arpa), tmp_path / "model.bin")
    np.save(tmp_path / "clip.npy", speak("به رود بد", labels, clarity=5, noise=1))
    script = (
        "import sys, asr, numpy\n"
        "for lm in sys.argv[2:]:\n"
        f"    print(ascii(asr.build_decoder({labels!a}, lm).nbest(numpy.load(sys.argv[1]))))"
    )
    command = [sys.executable, "-c", script, tmp_path / "clip.npy", arpa, tmp_path / "model.bin"]
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run(command, env=os.environ | locale, capture_output=True, text=True)
    first, second = done.stdout.splitlines()
    assert first == second
    assert first.startswith(f"[Hypothesis(text={'به رود بد'!a}")


class SpawningExecutor(LocalExecutor):
    def _pool(self, workers):
        return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("engine", ["pyctcdecode", "fast"])
@pytest.mark.slow
def test_workers_change_nothing(engine, arpa, labels, sentences, speak, monkeypatch):
    monkeypatch.setattr(decoder_module, "_FRAMES_PER_SHARD", 50)
    batch = [speak(text, labels, clarity=6, noise=1.5) for text in sentences]
    decoder = build_decoder(labels, arpa, engine=engine).with_weights(Weights(0.9, 0.2, -4))
    expected = [decoder.decode(emissions) for emissions in batch]
    for executor in (LocalExecutor(1), LocalExecutor(4), SpawningExecutor(2)):
        assert decoder.decode_batch(batch, executor) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "quick"}, "engine=quick is unknown"),
        ({"beam_width": 10**9}, "from 1 to 10000"),
        ({"beam_width": 2.5}, "whole number"),
        ({"alpha": float("nan")}, "alpha=nan"),
        ({"letter_bonus": 1, "exact": True}, "has no letter_bonus"),
        ({"engine": "greedy"}, "takes no language model"),
        ({"hotwords": ["café"]}, "cannot spell the hotword café"),
    ],
)
def test_bad_settings_are_refused(arpa, labels, options, message):
    with pytest.raises(InputError, match=message):
        build_decoder(labels, arpa, **options)

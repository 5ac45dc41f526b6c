import json
import random
import re
import shutil
import subprocess
from unittest import mock

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from asr.score import AlignedWord, Counts, Score, Scorer, Transcript, align, first_wording

HALF_SPACE = "\u200c"
WORDS = st.lists(st.sampled_from(["a", "b", "c", "ab", "ba", "dd"]), max_size=9).map(" ".join)


def scorer(*texts, **options):
    return Scorer([Transcript(f"u{index}", text) for index, text in enumerate(texts)], **options)


def neutral(reference, hypothesis):
    """With a hyphen as the joiner, which is easier to see than the half-space."""
    return scorer(reference, joiner="-").score([hypothesis])


@given(st.lists(st.tuples(WORDS.filter(bool), WORDS), min_size=1, max_size=4))
def test_plain_references_give_jiwers_counts(pairs):
    references, hypotheses = map(list, zip(*pairs, strict=True))
    score = scorer(*references, joiner=HALF_SPACE).score(hypotheses)
    words = jiwer.process_words(references, hypotheses)
    letters = jiwer.process_characters(references, hypotheses)
    assert score.words[:3] == (words.substitutions, words.deletions, words.insertions)
    assert score.letters[:3] == (letters.substitutions, letters.deletions, letters.insertions)
    assert (score.wer, score.cer) == pytest.approx((100 * words.wer, 100 * letters.cer))
    assert score.strict == score.words


@pytest.mark.skipif(not shutil.which("sctk"), reason="sclite is not installed")
@pytest.mark.slow
def test_alternations_give_sclites_counts(tmp_path):
    chance = random.Random(0)

    def words(most):
        return " ".join(chance.choices("abcdef", k=chance.randint(1, most)))

    def choice():
        options = [words(2) for _ in range(chance.randint(1, 3))]
        options += ["@"] * (chance.random() < 0.1)
        return options[0] if len(options) == 1 else "{ " + " / ".join(options) + " }"

    references = [" ".join(choice() for _ in range(chance.randint(1, 8))) for _ in range(2000)]
    hypotheses = [words(12) for _ in references]
    for name, texts in (("ref", references), ("hyp", hypotheses)):
        lines = (f"{text} (s-{index:04})\n" for index, text in enumerate(texts))
        (tmp_path / name).write_text("".join(lines))
    command = "sctk sclite -r ref trn -h hyp trn -i spu_id -o pralign stdout"
    report = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True).stdout
    found = re.findall(r"Scores: \(#C #S #D #I\) \d+ (\d+) (\d+) (\d+)", report)
    ours = scorer(*references).score(hypotheses).utterances
    for reference, mine, counts in zip(references, ours, found, strict=True):
        assert mine.words.errors == sum(map(int, counts))
        if "@" not in reference:  # With it, sclite settles a few ties between kinds otherwise.
            assert mine.words[:3] == tuple(map(int, counts))


def test_the_first_alternative_sets_the_length():
    score = scorer("{ going to / gonna } go { now / @ }").score(["gonna go"])
    assert score.words == Counts(0, 0, 0, 4)
    assert score.letters == Counts(0, 0, 0, len("going to go now"))
    assert first_wording("{ going to / gonna } go {@/now}") == "going to go"


def test_letters_are_counted_against_the_closest_alternative():
    assert scorer("{ abcdef / uvwxyz } q").score(["uvwxyy q"]).letters == Counts(1, 0, 0, 8)


def test_the_normaliser_works_inside_alternations_and_not_on_the_strict_figure():
    def normalize(text):
        return re.sub(r"[^a-z ]", " ", text.lower())

    score = scorer("{ Yes, / Yeah } OK.", normalize=normalize).score(["yeah ok"])
    assert (score.wer, score.cer, score.strict_wer) == (0, 0, 100)


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("x mi-ravad y", "x mi ravad y"),
        ("x mi-ravad y", "x miravad y"),
        ("x mi ravad y", "x mi-ravad y"),
        ("x miravad y", "x mi-ravad y"),
        ("a-b-c", "ab c"),
        ("a-b c", "a b-c"),
        ("{ q / mi-re } ha", "mi re ha"),
        ("{ q / ketab } ha", "ketab-ha"),
    ],
)
def test_a_joiner_may_be_a_space_or_nothing(reference, hypothesis):
    score = neutral(reference, hypothesis)
    assert (score.wer, score.cer) == (0, 0)
    assert score.strict_wer > 0


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors"),
    [
        ("be xane", "bexane", 2),
        ("pirahanash", "pirahan ash", 2),
        ("mi-ravad", "mir avad", 2),
        ("mi-ravad be", "miravadbe", 2),
        ("mi-ravad", "mi-shavad", 1),
        ("mi-ravad", "mi shavad", 1),
        ("mi-ravad", "", 1),
    ],
)
def test_glued_split_and_wrong_words_still_count(reference, hypothesis, errors):
    assert neutral(reference, hypothesis).words.errors == errors


def test_empty_references_and_hypotheses_are_counted():
    score = scorer("", "a b", "").score(["x y z", "", ""])
    assert (score.words, score.letters) == (Counts(0, 2, 3, 2), Counts(0, 3, 5, 3))
    assert scorer("{ a / b }", "").score(["", ""]).words == Counts(0, 1, 0, 1)


def test_speakers_confusions_and_the_oracle():
    references = [Transcript("1", "a b", "ann"), Transcript("2", "a c", "bo"), Transcript("3", "d")]
    judge = Scorer(references)
    score = judge.score(["x b", "x c e", "d"])
    assert {name: each.wer for name, each in score.by_speaker().items()} == {
        "": 0,
        "ann": 50,
        "bo": 100,
    }
    assert score.confusions() == [(AlignedWord("S", "a", "x"), 2), (AlignedWord("I", "", "e"), 1)]
    assert judge.wer(["x b", "x c e", "d"]) == score.wer == 60
    assert judge.oracle_wer([["x b", "a b"], ["x c e", "x c"], []]) == 40
    assert Score.from_json(json.loads(json.dumps(score.to_json()))) == score


@pytest.mark.parametrize("text", ["a { b / c", "a } b", "{ a / { b / c } }"])
def test_broken_alternations_are_refused_by_id(text):
    with pytest.raises(InputError, match=r"reference u1: .*brace"):
        scorer("fine", text)


def test_a_missing_hypothesis_is_refused():
    with pytest.raises(InputError, match="1 hypotheses for 2 references"):
        scorer("a", "b").score(["a"])


def test_long_utterances_are_scored_or_refused(monkeypatch):
    monkeypatch.setattr(align, "MAX_CELLS", 100)
    assert neutral("{ aaaa / bbbb } mi-ravad cccc", "bbbb mi ravad cccd").letters.errors == 1
    with pytest.raises(InputError, match=r"reference u0: .*shorter parts"):
        neutral("{ a / b } " * 20, "a " * 20)


@given(*[st.lists(st.sampled_from(["a", "b", "ab", "a+b", "b+a+a"]), max_size=4)] * 2)
def test_trying_each_spelling_finds_as_few_letter_errors_as_the_search(said, heard):
    def errors():
        scorer = Scorer([Transcript("a", " ".join(said))], joiner="+")
        return scorer.score([" ".join(heard)]).letters.errors

    with mock.patch("asr.score.align._JOINERS_TO_TRY", 0):
        searched = errors()
    assert errors() == searched


def test_tags_are_counted_once_a_side_and_not_scored(caplog):
    judge = scorer("a [noise] b <unk>", "{ c / d } !SIL", "[laughter]")
    heard = ["<s> a b </s>", "d", ""]
    assert judge.wer(heard) == 0
    score = judge.score(heard)
    assert (score.words, score.strict, score.cer) == (Counts(0, 0, 0, 3), Counts(0, 0, 0, 3), 0)
    notes = [re.match(r"(\w+): \D*(\d+) tags", note).groups() for note in caplog.messages]
    assert notes == [("references", "4"), ("hypotheses", "2")]

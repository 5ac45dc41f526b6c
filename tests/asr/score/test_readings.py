from functools import cache
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from asr.score import Score, Scorer, Transcript

# x may be a or b, which still differ; y is two words, and z three.
OTHERS = {"x": [("a",), ("b",)], "y": [("a", "b")], "z": [("c", "a", "c")]}
texts = st.lists(st.sampled_from("aabbccdxyz"), max_size=7)


def readings(word):
    return [(word,), *OTHERS.get(word, [])]


def score(said, heard, *more):
    references = [Transcript(str(at), text) for at, text in enumerate([said, *more])]
    return Scorer(references, joiner="-", readings=readings).score([heard, *[""] * len(more)])


def fewest_errors(said, heard):
    def ways(words):
        return {sum(way, ()) for way in product(*map(readings, words))}

    @cache
    def cost(i, j):
        if not (i and j):
            return i + j
        options = [cost(i - 1, j) + 1, cost(i, j - 1) + 1, cost(i - 1, j - 1) + 1]
        for a, b in product(range(i), range(j)):
            if 1 in (i - a, j - b) and max(i - a, j - b) < 4 and ways(said[a:i]) & ways(heard[b:j]):
                options.append(cost(a, b))
        return min(options)

    return cost(len(said), len(heard))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(texts, texts)
def test_both_searches_find_the_fewest_errors(said, heard):
    expected = fewest_errors(said, heard)
    pair = " ".join(said), " ".join(heard)
    assert score(*pair).utterances[0].register_errors == expected
    # A compound that is heard apart sends the utterance to the search over graphs.
    assert (
        score("p-q r r " + pair[0], "p q r r " + pair[1]).utterances[0].register_errors == expected
    )


def test_matching_is_not_transitive():
    assert [score(*pair).register_wer for pair in ("ax", "xb", "ab")] == [0, 0, 100]


def test_an_alternation_shows_which_reading_was_meant():
    for said in ("{ a / x }", "{ x / a }"):
        assert [score(said, heard).register_wer for heard in "axb"] == [0, 0, 100]
    assert score("{ d / x }", "b").register_wer == 0


def test_alternations_keep_the_first_wordings_length():
    assert score("{ d d / a } { @ / d } b c", "y d").register_wer == 25


def test_a_long_utterance_is_scored_in_parts():
    said, heard = "e f g h i a b j d k l " * 400, "e f g h i y j m k l " * 400
    found = score(said, heard)
    assert found.words.errors == 1200
    assert found.utterances[0].register_errors == 400
    assert score("a " * 290, "x " * 289).utterances[0].register_errors == 1


def test_it_is_stored_and_is_none_without_readings():
    assert Score.from_json(score("a d", "x c").to_json()).register_wer == 50
    assert Scorer([Transcript("1", "a")]).score(["x"]).register_wer is None


def test_the_compiled_search_agrees_with_the_interpreted_one(monkeypatch):
    found = []
    for cells in (0, 10**6):
        monkeypatch.setattr("asr.score.lattice._cells_for_python", cells)
        found.append(score("{ d / a } b p-q { c / @ } a c", "y p q z d").to_json())
    assert found[0] == found[1]
    assert found[0]["utterances"][0]["register_errors"] == 1

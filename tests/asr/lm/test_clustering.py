import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings

from asr.lm import clustering, encode_alternatives, encode_sentences
from asr.lm.budget import Budget
from asr.lm.clustering import cluster, find_neighbours
from asr.lm.counting import count_ngrams
from tests.asr.lm.reference import small_corpora


def n_log_n(count):
    return count * math.log(count) if count else 0


def pair_counts(variants):
    pairs = Counter()
    for text, weight in variants:
        for first, second in pairwise(["<s>", *text.split(), "</s>"]):
            pairs[first, second] += weight * (first != second)
    return +pairs


def likelihood(pairs, class_of):
    joint, alone = Counter(), Counter()
    for (first, second), count in pairs.items():
        joint[class_of[first], class_of[second]] += count
        alone[class_of[first]] += count / 2
        alone[class_of[second]] += count / 2
    return sum(map(n_log_n, joint.values())) - 2 * sum(map(n_log_n, alone.values()))


def classes_of(lines, count):
    bigrams = count_ngrams(encode_sentences(lines), 2, Budget())
    classes = cluster(find_neighbours(bigrams, Budget()), count).tolist()
    return dict(zip(bigrams.model.words, classes, strict=True))


@given(small_corpora)
@settings(deadline=None)
def test_neighbours_are_the_weighted_pairs_from_both_sides(corpus):
    bigrams = count_ngrams(encode_alternatives(corpus), 2, Budget())
    words, (starts, others, counts) = bigrams.model.words, find_neighbours(bigrams, Budget())
    expected = pair_counts(variant for variants in corpus for variant in variants)
    for side in range(2):
        found = {
            (word, words[others[at]])[:: 1 - 2 * side]: counts[at]
            for number, word in enumerate(words)
            for at in range(*starts[2 * number + side :][:2])
        }
        assert found == pytest.approx(dict(expected), 1e-4)


@pytest.mark.parametrize("count", [0.05, 1, 7, 1e3, 1e6])
def test_the_quick_growth_is_close_to_that_of_n_log_n(count):
    for more in np.geomspace(1e-2, 1e6, 60):
        exact = (n_log_n(count + more) - n_log_n(count)) / more
        quick = clustering._growth(np.float32(1 + math.log(count)), np.float32(math.log(more)))
        assert quick == pytest.approx(exact, abs=0.04)


def test_the_parts_of_speech_of_a_made_up_language_are_found():
    source = random.Random(0)
    shapes = ["DNV", "DANV", "DNVDN", "DNVDAN"]
    lines = [
        " ".join(f"{kind}{source.randrange(12)}" for kind in source.choice(shapes))
        for _ in range(600)
    ]
    found = {(word[0], home) for word, home in classes_of(lines, 4).items() if word[0] != "<"}
    assert len(found) == len({home for _, home in found}) == 4


def test_few_words_would_gain_from_another_class(sentences, monkeypatch):
    monkeypatch.setattr(clustering, "_PASSES", 20)
    lines = sentences[:60]
    pairs, class_of = pair_counts((line, 1) for line in lines), classes_of(lines, 5)
    reached = likelihood(pairs, class_of)
    for word in list(class_of)[3:60]:
        best = max(likelihood(pairs, {**class_of, word: home}) for home in range(5))
        own = sum(count for pair, count in pairs.items() if word in pair)
        assert best - reached < 0.1 * own, word


def test_past_the_limit_only_the_commonest_pairs_are_kept(monkeypatch):
    monkeypatch.setattr(clustering, "_MAX_PAIRS", 4)
    bigrams = count_ngrams(encode_sentences(["a b"] * 5 + ["c d e"]), 2, Budget())
    assert find_neighbours(bigrams, Budget()).counts.tolist() == [5] * 6

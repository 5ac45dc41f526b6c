"""Plain definitions to hold the kernels to, and made-up text to try them on."""

import math
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from asr.lm import encode_alternatives, estimate
from asr.lm.table import spell_nodes

small_sentences = st.lists(st.sampled_from("abcde"), min_size=1, max_size=6).map(" ".join)
small_weights = st.sampled_from([1.0, 0.5, 0.25, 0.1, 2.5, 1e-4])
small_corpora = st.lists(
    st.lists(st.tuples(small_sentences, small_weights), min_size=1, max_size=3),
    min_size=1,
    max_size=8,
)


@st.composite
def small_models(draw):
    """Of any order, over a vocabulary that differs from model to model."""
    rename = str.maketrans("de", draw(st.sampled_from(["de", "xe", "yz"])))
    corpus = [[(text.translate(rename), w) for text, w in each] for each in draw(small_corpora)]
    return estimate(encode_alternatives(corpus), draw(st.integers(2, 5)))


def make_sentences(count, seed):
    """Zipfian words, in phrases that recur, so that every order has real discounts."""

    def zipf(source, size):
        return int(size ** source.random())

    fixed, source = random.Random(0), random.Random(seed)
    phrases = [
        " ".join(f"واژه{zipf(fixed, 3000)}" for _ in range(fixed.randint(1, 7)))
        for _ in range(6000)
    ]
    return [
        " ".join(phrases[zipf(source, 6000)] for _ in range(source.randint(1, 3)))
        for _ in range(count)
    ]


def entries(model):
    """{n-gram: (log-probability, backoff)}"""
    table, listed = model.table, {}
    for order in range(1, model.order + 1):
        nodes = model.nodes(order)
        for node, row in enumerate(spell_nodes(nodes.start, nodes.stop, table, order), nodes.start):
            backoff = table.backoff[node] if order < model.order else 0
            listed[tuple(model.words[w] for w in row)] = float(table.log_prob[node]), float(backoff)
    return listed


def arpa_entries(path):
    """`entries` of a tidy ARPA file, read without the code under test."""
    rows = (line.split("\t") for line in Path(path).read_text("utf-8").split("\n") if "\t" in line)
    listed = {tuple(row[1].split(" ")): (float(row[0]), float([*row, 0][2])) for row in rows}
    listed["<s>",] = -99.0, listed["<s>",][1]
    return listed


def assert_same_entries(ours, theirs, tolerance=1e-5):
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose([ours[key] for key in theirs], list(theirs.values()), 0, tolerance)


def assert_identical(first, second):
    assert (list(first.words), first.counts) == (list(second.words), second.counts)
    for one, other in zip(first.table, second.table, strict=True):
        np.testing.assert_array_equal(one, other)


def backoff_log_prob(listed, ngram):
    if ngram in listed:
        return listed[ngram][0]
    return listed.get(ngram[:-1], (0, 0))[1] + backoff_log_prob(listed, ngram[1:])


def assert_sums_to_one(model):
    listed = entries(model)
    for context in [(), *(ngram for ngram in listed if len(ngram) < model.order)]:
        total = sum(10 ** backoff_log_prob(listed, (*context, word)) for word in model.words)
        assert math.isclose(total, 1, abs_tol=1e-4), context


def weighted_kneser_ney(corpus, order):
    """`entries` by the definition in Zhang and Chiang (2014), with whole distributions."""
    chances = defaultdict(list)
    for variants in corpus:
        sums = defaultdict(float)
        for text, weight in variants:
            words = ("<s>", *text.split(), "</s>")
            for end in range(2, len(words) + 1):
                sums[words[max(0, end - order) : end]] += weight
        for ngram, total in sums.items():
            whole, rest = divmod(round(total, 9), 1)
            chances[ngram] += [1.0] * int(whole) + [rest]

    mean, loss = {}, {}
    for length in range(order, 0, -1):
        spread = {}
        for ngram in [each for each in chances if len(each) == length]:
            spread[ngram] = np.array([1.0, 0, 0, 0, 0])
            for chance in chances[ngram]:
                spread[ngram] = np.convolve(spread[ngram], [1 - chance, chance])
            mean[ngram] = sum(chances[ngram])
            chances[ngram[1:]].append(spread[ngram][1:].sum())
        n = sum((each[:5] for each in spread.values()), np.zeros(5))
        with np.errstate(all="ignore"):
            discounts = [
                k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)
            ]
        if not (min(n[1:4]) > 0 and min(discounts) > 1e-6):
            discounts = [0.5, 1, 1.5]
        for ngram, each in spread.items():
            loss[ngram] = np.dot([each[1], each[2], each[3:].sum()], discounts)

    total, lost = defaultdict(float), defaultdict(float)
    mean["<unk>",] = loss["<unk>",] = 0
    for ngram in mean:
        total[ngram[:-1]] += mean[ngram]
        lost[ngram[:-1]] += loss[ngram]
    gamma = {context: lost[context] / total[context] for context in total}
    prob = {(): 1 / sum(len(ngram) == 1 for ngram in mean)}
    for ngram in sorted(mean, key=len):
        own = (mean[ngram] - loss[ngram]) / total[ngram[:-1]]
        prob[ngram] = own + gamma[ngram[:-1]] * prob[ngram[1:]]
    prob["<s>",] = 1e-99
    return {g: (math.log10(p), math.log10(gamma.get(g, 1))) for g, p in prob.items() if g}

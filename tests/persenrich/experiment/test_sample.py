import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persenrich.experiment.cache import Cache
from persenrich.experiment.corpus import Text
from persenrich.experiment.sample import sampled
from persenrich.experiment.shards import Corpus, store_sentences
from persenrich.experiment.workspace import Workspace
from persenrich.syntax import read_trees

LINES = [" ".join([f"w{n}"] * (1 + n % 7)) for n in range(300)]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    return Workspace(Cache(tmp_path_factory.mktemp("cache")))


def lines(corpus):
    return [line for shard in corpus.shards for line in shard.read().split("\n")]


def sample(space, words, seed=0):
    return sampled(space, store_sentences(space, LINES, "lines"), words, seed)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 1100), st.integers(0, 90), st.integers(-3, 3))
def test_a_sample_has_its_size_keeps_the_order_and_lies_within_larger_ones(space, size, more, seed):
    small, large = sample(space, size, seed), sample(space, size + more, seed)
    words = len(" ".join(lines(small)).split())
    assert size <= words < size + 7
    assert words == sum(shard.words for shard in small.shards)
    assert set(lines(small)) <= set(lines(large))
    assert lines(small) == sorted(lines(small), key=LINES.index)


def test_a_sample_comes_from_all_over_the_corpus_and_depends_on_the_seed_alone(space, monkeypatch):
    first = lines(sample(space, 400))
    assert 35 < sum(LINES.index(line) < 150 for line in first) < 65
    assert first != lines(sample(space, 400, seed=1))
    monkeypatch.setattr("persenrich.experiment.shards.SHARD_CHARS", 100)
    assert first == lines(sample(space, 400))


def test_too_large_a_sample_is_the_whole_corpus_with_a_note(space, caplog):
    assert lines(sample(space, 10**6)) == LINES
    assert "has only 1197 words" in caplog.text


def test_a_treebank_gives_the_trees_of_the_sampled_text(space, tmp_path):
    tree = "1\t{}\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tآمد\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    nouns = "باران برف بهار مادر پدر نامه قطار مهمان".split()
    (tmp_path / "a.conllu").write_text("".join(map(tree.format, nouns)), "utf-8")
    corpus = Corpus.store(space, Text(tmp_path / "a.conllu"), with_trees=True)
    part = sampled(space, corpus, 6, 0)
    trees = [" ".join(each.forms) for shard in part.trees for each in read_trees(shard.path)]
    assert len(trees) == 3
    assert trees == lines(part)

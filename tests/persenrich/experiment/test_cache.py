import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from persenrich.enrich import PaperRecipe
from persenrich.experiment.cache import Cache, fingerprint
from persenrich.experiment.names import file_name, short_names
from persenrich.experiment.versions import content_digest

KEY = fingerprint("key")


def slow_answer(root, _):
    def compute():
        with (root / "log").open("a") as log:
            log.write("computed\n")
        time.sleep(0.2)
        return [42]

    return Cache(root).value("scores", KEY, compute)


@pytest.mark.parametrize("pool", [ProcessPoolExecutor, ThreadPoolExecutor])
def test_concurrent_jobs_compute_an_entry_once(tmp_path, pool):
    with pool(4) as jobs:
        assert list(jobs.map(partial(slow_answer, tmp_path), range(4))) == [[42]] * 4
    assert (tmp_path / "log").read_text() == "computed\n"


@pytest.mark.parametrize("name", ["value.json", "checksums.json"])
@pytest.mark.parametrize("content", [None, "", "2", "{}", "[]"])
def test_a_damaged_entry_is_built_again(tmp_path, name, content):
    cache = Cache(tmp_path)
    cache.value("scores", KEY, lambda: 1)
    file = tmp_path / "scores" / KEY / name
    if content is None:
        file.unlink()
    else:
        file.write_text(content)
    assert cache.value("scores", KEY, lambda: 3) == 3
    assert cache.value("scores", KEY, lambda: 4) == 3


def test_a_failed_build_leaves_no_entry(tmp_path):
    def build(folder):
        (folder / "half").write_text("done")
        raise KeyboardInterrupt

    cache = Cache(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        cache.folder("models", KEY, build)
    assert all(usage.entries == usage.size == 0 for usage in cache.usage())
    with pytest.raises(InputError, match="gone from the cache"):
        cache.existing("models", KEY)


def test_clearing_follows_no_link(tmp_path):
    (mine := tmp_path / "mine").mkdir()
    (mine / "thesis.txt").write_text("mine")
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / KEY).symlink_to(mine)
    Cache(tmp_path).clear()
    assert (mine / "thesis.txt").exists()


def test_keys_tell_settings_apart():
    assert fingerprint(PaperRecipe()) == fingerprint(PaperRecipe())
    assert fingerprint(PaperRecipe()) != fingerprint(PaperRecipe(min_words=7))
    assert fingerprint("ab", "c") != fingerprint("a", "bc")


def test_the_version_of_code_follows_its_data_but_not_its_bytecode(tmp_path):
    (tmp_path / "rules.tsv").write_text("a")
    first = content_digest(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__" / "x.pyc").write_text("a")
    assert content_digest(tmp_path) == first
    (tmp_path / "rules.tsv").write_text("b")
    assert content_digest(tmp_path) != first


@given(st.text(min_size=1), st.text(min_size=1))
def test_file_names_are_safe_and_distinct(first, second):
    name = file_name(first)
    assert "/" not in name
    assert not name.startswith(".")
    assert len(name.encode()) < 150
    assert name != file_name(second) or first.replace(" ", "_") == second.replace(" ", "_")


def test_test_sets_with_one_name_are_known_by_their_paths():
    names = short_names(["a/test.txt", "b/test.jsonl", "c/news.txt.gz", "kaldi/"])
    assert list(names) == ["a/test.txt", "b/test.jsonl", "news", "kaldi"]

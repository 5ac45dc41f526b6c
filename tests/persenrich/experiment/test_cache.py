import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.errors import InputError
from persenrich.enrich import PaperRecipe
from persenrich.experiment.cache import Cache
from persenrich.experiment.names import file_name, short_names
from persenrich.experiment.stages import fingerprint, stores_files, stores_value
from persenrich.experiment.workspace import Workspace

KEY = fingerprint("key")


@stores_value("scores")
def slow_answer(space, question):
    with (space.cache.root / "log").open("a") as log:
        log.write("computed\n")
    time.sleep(0.2)
    return [42]


@stores_value("scores")
def number_in(space, file):
    with (space.cache.root / "log").open("a") as log:
        log.write("read ")
    return int(file.read_text())


@pytest.mark.parametrize("pool", [ProcessPoolExecutor, ThreadPoolExecutor])
def test_concurrent_jobs_compute_an_entry_once(tmp_path, pool):
    with pool(4) as jobs:
        assert (
            list(jobs.map(partial(slow_answer, Workspace(Cache(tmp_path))), "qqqq")) == [[42]] * 4
        )
    assert (tmp_path / "log").read_text() == "computed\n"


@pytest.mark.parametrize("name", ["value.json", "checksums.json"])
@pytest.mark.parametrize("content", [None, "", "2", "{}", "[]"])
def test_a_damaged_entry_is_built_again(tmp_path, name, content):
    space, source = Workspace(Cache(tmp_path)), tmp_path / "number"
    source.write_text("3")
    number_in(space, source)
    (file,) = tmp_path.glob(f"scores/*/{name}")
    if content is None:
        file.unlink()
    else:
        file.write_text(content)
    assert number_in(space, source) == number_in(space, source) == 3
    assert (tmp_path / "log").read_text() == "read read "


def test_a_file_counts_by_its_content_and_not_its_name(tmp_path):
    space = Workspace(Cache(tmp_path))
    for name, number in (("a", 1), ("b", 1), ("a", 2)):
        (tmp_path / name).write_text(str(number))
        assert number_in(space, tmp_path / name) == number
    assert (tmp_path / "log").read_text() == "read read "


def test_a_failed_build_leaves_no_entry_and_a_cleared_one_is_named(tmp_path):
    @stores_files("models")
    def build(folder, space, fails):
        (folder / "half").write_text("done")
        if fails:
            raise KeyboardInterrupt

    space = Workspace(Cache(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        build(space, True)
    assert all(usage.entries == usage.size == 0 for usage in space.cache.usage())
    entry = build(space, False)
    space.cache.clear()
    with pytest.raises(InputError, match="gone from the cache"):
        entry / "half"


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

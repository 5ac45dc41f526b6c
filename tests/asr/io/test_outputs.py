from pathlib import Path

import pytest

from asr import InputError
from asr.io.outputs import new_folder


def fill(folder, meanwhile=lambda: None):
    with new_folder(folder) as scratch:
        (scratch / "a").write_text("ours")
        (scratch / "b").mkdir()
        meanwhile()


def test_an_empty_folder_is_filled_and_not_replaced(tmp_path, monkeypatch):
    tmp_path.chmod(0o750)
    monkeypatch.chdir(tmp_path)
    fill(".")
    assert sorted(map(str, Path().iterdir())) == ["a", "b"]
    assert tmp_path.stat().st_mode & 0o777 == 0o750


def test_what_a_killed_run_left_does_not_block_the_next(tmp_path):
    (tmp_path / ".new.0a1b.partial").mkdir()
    fill(tmp_path)
    assert (tmp_path / "a").is_file()


def test_a_file_that_came_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="already exists"):
        fill(tmp_path, lambda: (tmp_path / "a").write_text("theirs"))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["theirs"]


def test_a_failed_move_leaves_the_folder_empty(tmp_path, monkeypatch):
    def replace(path, target):
        if target.parent == tmp_path and len(list(tmp_path.iterdir())) > 1:
            raise OSError("no room")
        return path.rename(target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(InputError, match="no room"):
        fill(tmp_path)
    assert not any(tmp_path.iterdir())

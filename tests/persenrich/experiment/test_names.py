import pytest

from persenrich.experiment.names import short_names, without_folders, without_shared_folders


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/me/my texts/a.txt", "…/a.txt"),
        ("/a/b.arpa, line 2: give /c/d and /e/f", "…/b.arpa, line 2: give …/d and …/f"),
        ("corpus=[/a/b,/c/d]", "corpus=[…/b,…/d]"),
        ("owner/model, and/or { a / b / c } at https://host/x/y", None),
    ],
)
def test_only_absolute_paths_lose_their_folders(text, shown):
    assert without_folders(text) == (shown or text)


def test_shortened_paths_stay_apart():
    assert without_shared_folders(["/m/ab/t", "/m/ac/t", "x"]) == ["ab/t", "ac/t", "x"]
    assert without_shared_folders(["/m/t", "t"]) == ["/m/t", "t"]
    assert list(short_names(["/m/a/t.txt", "/m/b/t.txt", "/m/u.txt"])) == [
        "a/t.txt",
        "b/t.txt",
        "u",
    ]

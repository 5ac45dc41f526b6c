from pathlib import Path

from asr.lm import read_words
from persenrich.experiment import speech as recognition


def test_tables_reach_workers_and_the_cache_follows_their_content(cli):
    Path("mine").mkdir()
    vocabularies = []
    for word, tables in [("زرینک", "mine"), ("سیمینک", "mine"), ("سیمینک", "null")]:
        Path("mine/spoken_words.txt").write_text(f"این: {word}ی", "utf-8")
        Path("mine/word_lists.txt").write_text(f"vocabulary: {word}", "utf-8")
        cli(
            f"build corpus=[formal.txt,spoken.txt] lm.tables={tables} parallel.workers=2 out=m.arpa"
        )
        vocabularies.append({"زرینک", "زرینکی", "سیمینک", "سیمینکی"} & set(read_words("m.arpa")))
    assert vocabularies == [{"زرینک", "زرینکی"}, {"سیمینک", "سیمینکی"}, set()]


def test_a_build_lists_the_latin_words_that_it_cannot_spell(cli):
    Path("shop.txt").write_text(
        "مودم Zyxel را با کابل USB وصل کنید.\nمن Zyxel و Tenda دارم.", "utf-8"
    )
    log = cli("build corpus=[formal.txt,shop.txt] out=m.arpa").err
    (listed,) = Path("cache").rglob("unspellable.txt")
    assert str(listed) in log
    assert listed.read_text("utf-8") == "zyxel:  # 2\ntenda:  # 1\n"


def test_latin_hotwords_are_searched_for_as_they_are_said(cli, speech, monkeypatch):
    searched = []
    build = recognition.Search.decoder
    monkeypatch.setattr(
        recognition.Search, "decoder", lambda own: searched.append(own.hotwords) or build(own)
    )
    Path("mine").mkdir()
    Path("mine/pronunciations.txt").write_text("Zyxel: زایکسل", "utf-8")
    Path("hot.txt").write_text("مودم ZYXEL\nok", "utf-8")
    settings = "corpus=formal.txt speech=test.jsonl hotwords=hot.txt lm.tables=mine out=out"
    cli(f"run {settings} {speech()} parallel.workers=1")
    assert ("مودم زایکسل", "اوکی") in searched

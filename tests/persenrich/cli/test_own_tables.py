from pathlib import Path

from asr.lm import read_words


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

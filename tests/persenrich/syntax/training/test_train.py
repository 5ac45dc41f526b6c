from dataclasses import replace

import pytest

from asr.errors import InputError
from persenrich.syntax import (
    NetworkSettings,
    ParserSettings,
    TrainSettings,
    complete_tree,
    format_conllu,
    load_parser,
    train_syntax,
)

SMALL = NetworkSettings(width=24, epochs=25, learning_rate=0.02, batch_words=40)


@pytest.fixture
def settings(toy_treebank):
    return TrainSettings(treebanks=(str(toy_treebank),), network=SMALL, teacher=SMALL)


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return str(path)


def test_a_trained_model_parses_held_out_sentences(settings, tmp_path):
    scores = train_syntax(settings, tmp_path / "a.npz")["held out"]
    assert min(scores[name] for name in ("UPOS", "LAS", "Ezafe F1", "chunk F1")) == 100
    parser = load_parser(ParserSettings(path=str(tmp_path / "a.npz")))
    assert parser.parse([["علی", "نان", "خوب", "را", "خرید"]])[0].heads == [5, 5, 2, 2, 0]
    train_syntax(settings, tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


def test_conll_x_with_perdts_original_labels(settings, tmp_path):
    rows = "1\tبه\tبه\tPREP\t_\t_\t3\tVPP\n2\t{0}\t{0}\tN\t_\t_\t1\tPOSDEP\n"
    rows += "3\tرفت\tرفت#رو\tV\t_\t_\t0\tROOT\n\n"
    path = write(tmp_path / "old.conll", "".join(map(rows.format, ["خانه", "شهر", "باغ"] * 3)))
    train_syntax(replace(settings, treebanks=(path,)), tmp_path / "m.npz")
    (tree,) = load_parser(ParserSettings(path=str(tmp_path / "m.npz"))).parse(
        [["به", "شهر", "رفت"]]
    )
    assert tree.relations == ["case", "obl:arg", "root"]


def test_ezafe_alone_decides_between_the_papers_two_readings(settings, tree, tmp_path):
    readings = [
        complete_tree(tree(text))
        for text in (
            "کتاب/NOUN/3/nsubj روی/ADP/3/case میز/NOUN/0/root سیاه/ADJ/3/amod است/AUX/3/cop",
            "کتاب/NOUN/4/nsubj روی/ADP/3/case میز/NOUN/1/nmod سیاه/ADJ/0/root است/AUX/4/cop",
        )
    ]
    path = write(tmp_path / "two.conllu", "".join(map(format_conllu, readings * 4)))
    network = replace(SMALL, gold_tags=True, epochs=60)
    train_syntax(replace(settings, treebanks=(path,), network=network), tmp_path / "m.npz")
    found = load_parser(ParserSettings(path=str(tmp_path / "m.npz"))).parse_tagged(readings)
    assert [(t.heads, t.chunks) for t in found] == [(t.heads, t.chunks) for t in readings]


@pytest.fixture
def tiny_encoder(toy_trees, tmp_path):
    transformers = pytest.importorskip("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted({f for t in toy_trees for f in t.forms})]
    config = transformers.BertConfig(
        vocab_size=len(words) + 1,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
    )
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(tmp_path / "bert")
    (tmp_path / "vocab.txt").write_text("\n".join(words), "utf-8")
    transformers.BertTokenizer(str(tmp_path / "vocab.txt")).save_pretrained(tmp_path / "bert")
    return str(tmp_path / "bert")


@pytest.mark.parametrize("with_encoder", [False, True])
def test_a_teacher_passes_on_words_that_only_the_text_has(
    settings, tmp_path, request, with_encoder
):
    settings = replace(
        settings,
        other_treebanks=(write(tmp_path / "tags.tsv", "نان\tNOUN\nخوب\tADJ\n"),),
        marked=write(tmp_path / "marked.txt", "نانِ خوب\n"),
        text=(write(tmp_path / "text.txt", "علی دفتر را برد.\nرضا دفتر را برد.\n"),),
        encoder=request.getfixturevalue("tiny_encoder") if with_encoder else None,
        treebank_repeats=1,
    )
    assert train_syntax(settings, tmp_path / "m.npz")["held out"]["LAS"] == 100
    model = load_parser(ParserSettings(path=str(tmp_path / "m.npz"))).model
    assert "word=دفتر" in model.features
    assert "context" not in model.weights


@pytest.mark.parametrize("with_text", [False, True])
def test_a_sentence_is_parsed_as_the_treebank_that_it_looks_like(
    settings, tree, toy_trees, tmp_path, with_text
):
    """The informal treebank hangs its closing mark on the subject."""
    pattern = "{}/PROPN/4/nsubj {}/NOUN/4/obj رو/ADP/2/case برد/VERB/0/root ./PUNCT/1/punct"
    trees = [tree(pattern.format(*formal.forms[:2])) for formal in toy_trees]
    informal = write(tmp_path / "blogs.conllu", "".join(map(format_conllu, trees)))
    settings = replace(settings, informal_treebanks=(informal,))
    if with_text:
        text = write(tmp_path / "chat.txt", "علی دفتر رو برد.\nرضا دفتر رو برد.\n")
        settings = replace(settings, informal_text=(text,), treebank_repeats=1)
    train_syntax(settings, tmp_path / "m.npz")
    parser = load_parser(ParserSettings(path=str(tmp_path / "m.npz")))
    found = parser.parse([["مریم", "سیب", mark, "برد", "."] for mark in ("را", "رو", "را")])
    assert [t.heads[-1] for t in found] == [4, 1, 4]
    assert ("word=دفتر" in parser.model.features) == with_text


def test_dev_sentences_are_never_learned(settings, tmp_path):
    with pytest.raises(InputError, match="in dev= too"):
        train_syntax(replace(settings, dev=settings.treebanks), tmp_path / "m.npz")


def test_bad_settings_are_refused_before_training(settings, tmp_path):
    tags = write(tmp_path / "tags.tsv", "نان\tNOUN\n")
    cases = {
        "no treebank": replace(settings, treebanks=()),
        "no sentence": replace(settings, treebanks=(write(tmp_path / "empty.conllu", ""),)),
        "epochs=0": replace(settings, network=NetworkSettings(epochs=0)),
        "marked=FILE": replace(settings, other_treebanks=(tags,)),
        "tag like NOUN": replace(settings, treebanks=(write(tmp_path / "x.tsv", "NOUN\tنان"),)),
        "informal_treebanks=FILE": replace(settings, informal_text=(tags,)),
        "min_count=0": replace(settings, network=NetworkSettings(min_count=0)),
        "text=FILE": replace(settings, encoder="any"),
    }
    for cause, case in cases.items():
        with pytest.raises(InputError, match=cause):
            train_syntax(case, tmp_path / "m.npz")
    with pytest.raises(InputError, match="also an input"):
        train_syntax(settings, settings.treebanks[0])
    assert not (tmp_path / "m.npz").exists()

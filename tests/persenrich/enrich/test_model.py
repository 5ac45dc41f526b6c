from pathlib import Path

import pytest

import persenrich
from asr.lm import encode_sentences, estimate, estimation, generalising, measure_perplexity
from asr.parallel import SERIAL
from persenrich.enrich import SpeechRecipe, encode_variants, enrich, estimate_recipe
from persenrich.enrich.dialogue import stock_turns
from persenrich.enrich.stems import stem_of
from persenrich.enrich.tables import read_tables
from persenrich.enrich.word_forms import spoken_word_forms
from persenrich.syntax import load_parser
from persenrich.text import ZWNJ, lm_sentences, normalize, read_corpus, tokenize
from tests.asr.lm.reference import assert_sums_to_one


@pytest.fixture(scope="module")
def models(treebank):
    sentences = list(enrich(treebank, SpeechRecipe()))
    shards = [encode_variants(sentences)]
    baseline = estimate(encode_sentences(variants[0].text for variants in sentences), 3)
    return baseline, estimate_recipe(lambda: shards, 3, SpeechRecipe())


def test_enrichment_halves_perplexity_on_subtitles_within_the_size_limit(models, shared_data):
    lines = read_corpus(shared_data / "text" / "subtitles_dev.txt")
    text = [sentence for line in lines for sentence in lm_sentences(line)]
    baseline, enriched = (measure_perplexity(model, text).perplexity for model in models)
    assert enriched < baseline / 2
    assert models[1].size <= 4 * models[0].size


def test_enrichment_helps_on_speech_without_any_outside_data():
    """The test sentences share no sentence with the corpus, and say its words as people do."""
    demo = Path(persenrich.__file__).parent / "data" / "demo"
    written = [tokens for line in read_corpus(demo / "formal.txt") for tokens in tokenize(line)]
    sentences = list(enrich(load_parser().parse(written), SpeechRecipe()))
    baseline = estimate(encode_sentences(variants[0].text for variants in sentences), 3)
    enriched = estimate_recipe(lambda: [encode_variants(sentences)], 3, SpeechRecipe())
    said = [s for line in read_corpus(demo / "spoken.txt") for s in lm_sentences(line)]
    assert not set(said) & {variants[0].text for variants in sentences}
    before, after = (measure_perplexity(model, said) for model in (baseline, enriched))
    assert after.perplexity < before.perplexity / 3
    assert after.unknown_rate < before.unknown_rate / 2


def test_stock_turns_join_the_model_unless_they_are_switched_off(tree, tmp_path):
    shards = [encode_variants(enrich([tree("می_روند VERB 0 root")] * 200, SpeechRecipe()))]
    (tmp_path / "turns.txt").write_text("desk: مودمم چشمك مي زنه", "utf-8")

    def words(**settings):
        recipe = SpeechRecipe(word_forms=False, classes=False, stems=False, **settings)
        return set(estimate_recipe(lambda: shards, 3, recipe).words)

    assert "دنبالم" in words() - words(discourse=False)
    assert {"دنبالم", "چشمک", f"می{ZWNJ}زنه"} <= words(tables=str(tmp_path))
    (tmp_path / "rates.txt").write_text("turns: 0")
    assert not {"دنبالم", "چشمک"} & words(tables=str(tmp_path))


def test_stock_turns_grow_with_the_corpus_and_are_spelled_as_the_model_spells():
    shards = stock_turns(50_000, None)
    assert sum(shard.weights.sum() for shard in shards) == pytest.approx(
        50_000 * read_tables().rates["turns"]
    )
    assert max(shard.weights.max() for shard in shards) <= 1
    assert [text for text, _ in shards[0].variants() if normalize(text) != text] == []


def test_word_forms_inflect_the_corpus_words_and_no_others():
    forms = spoken_word_forms({"خانه": 5, "رفت": 3, "خوب": 2}, share=0.2, limit=10_000)
    assert {f"خونه{ZWNJ}مون", f"نمی{ZWNJ}رین", "برو", "خوبه"} <= set(forms)
    assert "کتاب" not in forms
    assert sum(forms.values()) == pytest.approx(0.2)
    assert len(spoken_word_forms({"خانه": 5, "رفت": 3}, share=0.2, limit=7)) <= 7


def test_every_counting_pass_gets_the_memory_and_the_executor(tree, monkeypatch):
    made = []
    budget = estimation.Budget
    for module in (estimation, generalising):
        monkeypatch.setattr(module, "Budget", lambda *a: made.append(a) or budget(*a))
    shards = [encode_variants(enrich([tree("می_روند VERB 0 root")], SpeechRecipe()))]
    estimate_recipe(lambda: shards, 3, SpeechRecipe(), memory="300M", executor=SERIAL)
    assert made == [("300M", SERIAL)] * 3


def test_word_forms_follow_the_exception_lists():
    counts = dict.fromkeys(["گروه", "کوه", "گاو", "شده", "هشت"], 5)
    forms = {form.replace(ZWNJ, "_") for form in spoken_word_forms(counts, 0.1, 10_000)}
    assert {"گروهه", "کوهش", "گاوه", "کوهی", "گاوی"} <= forms
    assert not forms & {"گروه_ست", "کوه_اش", "شده_اشه", "هشت_هاشون", "گاوست", "گاویی"}


@pytest.mark.parametrize("step", ["classes", "stems"])
def test_each_way_of_sharing_evidence_helps_on_speech(treebank, shared_data, step):
    shards = [encode_variants(enrich(treebank, SpeechRecipe(variants=2)))]
    lines = read_corpus(shared_data / "text" / "subtitles_dev.txt")
    text = [sentence for line in lines for sentence in lm_sentences(line)]
    neither = {"classes": False, "stems": False}
    before, after = (
        measure_perplexity(estimate_recipe(lambda: shards, 3, SpeechRecipe(**steps)), text)
        for steps in (neither, {**neither, step: True})
    )
    assert after.perplexity < 0.99 * before.perplexity


@pytest.mark.parametrize("order", [2, 6])
@pytest.mark.parametrize("settings", [{}, {"spoken_share": 0}, {"size_limit": 0}])
def test_one_word_makes_a_sound_model(tree, order, settings):
    recipe = SpeechRecipe(**settings, word_forms=False)
    shards = [encode_variants(enrich([tree("می_روند VERB 0 root")], recipe))]
    assert_sums_to_one(estimate_recipe(lambda: shards, order, recipe))


def test_forms_of_one_word_have_one_stem():
    words = ["می_رم رفتند نمی_روید برو", "کتاب کتاب_ها کتابمو", "آدما ادما", "می_خورم خورد"]
    stems = [{stem_of(word.replace("_", ZWNJ)) for word in forms.split()} for forms in words]
    assert [len(each) for each in stems] == [1] * 4
    assert len(set().union(*stems)) == 4

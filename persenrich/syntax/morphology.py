"""The lemma and features of a word whose part of speech is known."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from persenrich.syntax.affixes import is_plural, split_suffix
from persenrich.syntax.tree import UNSET, Tree
from persenrich.text import ZWNJ, lexicon, spell
from persenrich.text.verbs import Tense, VerbForm, analyze_verb

Analysis = tuple[str, str]  # lemma and FEATS

_TENSES: dict[Tense, tuple[str, ...]] = {
    "present": ("Tense=Pres",),
    "subjunctive": ("Mood=Sub", "Tense=Pres"),
    "bare": ("Mood=Sub", "Tense=Pres"),
    "imperative": ("Mood=Imp",),
    "bare_imperative": ("Mood=Imp",),
    "past": ("Tense=Past",),
    "imperfect": ("Aspect=Imp", "Tense=Past"),
    "perfect": ("VerbForm=Part",),
    "imperfect_perfect": ("Aspect=Imp", "VerbForm=Part"),
}
_INDICATIVE_WHEN_BARE = ("دار", "هست")  # دارم (I have), but کنم (that I do)
_NOUNS = ("NOUN", "PROPN")
_LONGEST_WORD = 40


def attested_analyses(trees: Iterable[Tree]) -> dict[str, Analysis]:
    """The commonest lemma and features of each word and tag in a treebank."""
    counts: dict[str, Counter[Analysis]] = defaultdict(Counter)
    for tree in trees:
        for form, upos, lemma, feats in zip(
            tree.forms, tree.upos, tree.lemmas, tree.feats, strict=False
        ):
            if lemma != UNSET:
                counts[_key(spell(form), upos)][spell(lemma) or lemma, feats] += 1
    return {key: analyses.most_common(1)[0][0] for key, analyses in counts.items()}


def _key(word: str, upos: str) -> str:
    return f"{upos} {word.replace(ZWNJ, '')}"


def analyze(form: str, upos: str, attested: Mapping[str, Analysis]) -> Analysis:
    """Verbs go by their conjugation, other words by the treebank and then by their suffix."""
    if len(form) > _LONGEST_WORD or not any(map(str.isalpha, form)):
        return form, UNSET
    word = spell(form) or form
    known = attested.get(_key(word, upos))
    if upos in ("VERB", "AUX"):
        readings = [reading for reading in analyze_verb(word) if reading.tense in _TENSES]
        if known:
            readings = [r for r in readings if known[0] in (r.verb.lemma, r.verb.past)]
        if readings:
            return readings[0].verb.lemma, _verb_features(readings[0], upos)
    if known:
        return known
    lemma, suffix = word, ""
    if upos in (*_NOUNS, "ADJ"):
        letters = word.replace(ZWNJ, "")
        stem, ending = split_suffix(letters)
        is_inflected = ending.startswith(("ها", "تر")) or letters not in lexicon.spellings()
        if ending and (ending.startswith("ها") or (is_inflected and upos != "PROPN")):
            lemma, suffix = word.removesuffix(ending).rstrip(ZWNJ), ending
            lemma = stem if ending.startswith("گان") else lemma
    if upos in _NOUNS:
        return lemma, "Number=Plur" if is_plural(suffix) else "Number=Sing"
    return lemma, UNSET


def _verb_features(form: VerbForm, upos: str) -> str:
    features = _TENSES[form.tense]
    if form.tense == "bare" and form.verb.present in _INDICATIVE_WHEN_BARE:
        features = _TENSES["present"]
    elif form.tense == "bare" and form.verb.past == "خواست" and upos == "AUX":
        features = ("Tense=Fut",)
    features += ("Number=Plur" if form.plural else "Number=Sing", f"Person={form.person}")
    return "|".join(sorted(features + ("Polarity=Neg",) * form.negated))

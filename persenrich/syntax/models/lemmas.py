"""The lemma and features of a word whose part of speech is known."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from persenrich.syntax.tree import UNSET, Tree
from persenrich.text import ZWNJ, lexicon, spell
from persenrich.text.nouns import guess_suffix, is_plural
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


def attested_analyses(trees: Iterable[Tree]) -> dict[str, str]:
    """The commonest analysis of each tag and word in a treebank, with a tab before the features.

    Treebanks are uneven in their verb features, so a verb's come from its conjugation.
    """
    counts: dict[tuple[str, str], Counter[Analysis]] = defaultdict(Counter)
    for tree in trees:
        columns = zip(tree.forms, tree.upos, tree.lemmas, tree.feats, strict=False)
        for form, upos, lemma, feats in columns:
            if lemma != UNSET:
                counts[upos, spell(form)][spell(lemma) or lemma, feats] += 1
    analyses = {}
    for (upos, word), found in counts.items():
        best = found.most_common(1)[0][0]
        analyses[f"{upos} {word}"] = "\t".join(_analyze_verb(word, upos, best[0]) or best)
    return analyses


def analyze(form: str, upos: str, attested: Mapping[str, str]) -> Analysis:
    """From the treebank if it has the word; otherwise from the conjugation or the suffix."""
    if len(form) > _LONGEST_WORD or not any(map(str.isalpha, form)):
        return form, UNSET
    if known := attested.get(f"{upos} {form}") or attested.get(f"{upos} {spell(form)}"):
        lemma, _, feats = known.partition("\t")
        return lemma, feats
    word = spell(form) or form
    return _analyze_verb(word, upos) or _analyze_nominal(word, upos)


def _analyze_verb(word: str, upos: str, lemma: str | None = None) -> Analysis | None:
    for form in analyze_verb(word) if upos in ("VERB", "AUX") else ():
        if form.tense in _TENSES and lemma in (None, form.verb.lemma, form.verb.past):
            return form.verb.lemma, _verb_features(form, upos)
    return None


def _analyze_nominal(word: str, upos: str) -> Analysis:
    if upos not in (*_NOUNS, "ADJ"):
        return word, UNSET
    letters = word.replace(ZWNJ, "")
    stem, suffix = guess_suffix(letters, avoid_short=True)
    # A listed word or a name only looks inflected: سازمان is not ساز (instrument) + مان (our).
    is_whole = letters in lexicon.spellings() or upos == "PROPN"
    if is_whole and not suffix.startswith(("ها", "تر")):
        suffix = ""
    lemma = stem if suffix.startswith("گان") else word.removesuffix(suffix).rstrip(ZWNJ)
    if upos == "ADJ":
        return lemma, UNSET
    plural = is_plural(suffix) or lexicon.has_tag(word, "PL")
    return lemma, "Number=Plur" if plural else "Number=Sing"


def _verb_features(form: VerbForm, upos: str) -> str:
    features = _TENSES[form.tense]
    if form.tense == "bare" and form.verb.present in _INDICATIVE_WHEN_BARE:
        features = _TENSES["present"]
    elif form.tense == "bare" and form.verb.past == "خواست" and upos == "AUX":
        features = ("Tense=Fut",)
    number = "Number=Plur" if form.person.is_plural else "Number=Sing"
    features += (number, f"Person={form.person.ordinal}")
    return "|".join(sorted(features + ("Polarity=Neg",) * form.negated))

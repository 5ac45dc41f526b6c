"""Spoken forms of the corpus's own words, with probabilities, for the unigram distribution.

A few drawn variants show only a few forms of each word. Spreading each stem's frequency over its
whole spoken paradigm gives the forms that more draws would have found, at no cost in text.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from persenrich.enrich.colloquial import spoken_verb
from persenrich.enrich.nominals import (
    analyze_nominal,
    spoken_nominal,
    with_also,
    with_clitic,
    with_copula,
    with_object_marker,
    with_plural,
)
from persenrich.enrich.rates import RATES
from persenrich.enrich.words import person_of
from persenrich.text import lexicon, spell
from persenrich.text.verbs import EXISTS, Verb, analyze_verb, forms_of

Forms = Iterator[tuple[str, float]]

_TENSES = {
    "present": 0.27,
    "subjunctive": 0.25,
    "bare": 0.005,
    "past": 0.25,
    "imperfect": 0.06,
    "perfect": 0.06,
    "imperative": 0.09,
    "infinitive": 0.02,
}
_SUBJECTS = (0.25, 0.19, 0.25, 0.09, 0.11, 0.11)
_OWNERS = (0.24, 0.18, 0.33, 0.07, 0.08, 0.10)
_NEGATED = 0.17
_LIGHT = frozenset(("کرد", "شد", "بود", "داشت", "نمود", "گردید"))
_SMALLEST = 1.5e-7


def spoken_word_forms(counts: Mapping[str, float], share: float, limit: int) -> dict[str, float]:
    """At most `limit` forms of the words in `counts`, with probabilities that sum to `share`."""
    verbs: Counter[Verb] = Counter()
    nouns: Counter[str] = Counter()
    adjectives: Counter[str] = Counter()
    for word, count in counts.items():
        readings = analyze_verb(word)
        stem = analyze_nominal(word).stem
        entry = lexicon.words().get(stem)
        if readings and readings[0].verb.everyday and word not in lexicon.words():
            verbs[readings[0].verb] += count
        elif entry and not entry.tags & {"P", "CONJ", "POSTP", "DET", "PRO"} and len(stem) > 1:
            if "N" in entry.tags:
                nouns[stem] += count
            if "AJ" in entry.tags:
                adjectives[stem] += count
    verbs.pop(EXISTS, None)
    forms: Counter[str] = Counter()
    for stems, paradigm, mass in (
        (verbs, _verb_forms, RATES["f_verb"]),
        (nouns, _noun_forms, RATES["f_noun"]),
        (adjectives, _adjective_forms, RATES["f_adj"]),
    ):
        flattened = {stem: count ** RATES["f_power"] for stem, count in stems.items()}
        total = sum(flattened.values())
        for stem, count in flattened.items():
            scale = share * mass * count / total
            if scale > 5 * _SMALLEST:
                for text, part in paradigm(stem):
                    forms[text] += scale * part
    spoken = sum(counts.values())
    for word, count in counts.items():
        forms[word] += share * RATES["f_text"] * count / spoken
    kept = {w: p for w, p in forms.most_common(limit) if p > _SMALLEST and " " not in w}
    total = sum(kept.values())
    return {word: share * p / total for word, p in kept.items()}


def _verb_forms(verb: Verb) -> Forms:
    for form in forms_of(verb):
        share = _TENSES.get(form.tense, 0) * (_NEGATED if form.negated else 1 - _NEGATED)
        if form.tense not in ("imperative", "infinitive"):
            share *= _SUBJECTS[person_of(form)]
        for text, part in spoken_verb(form).options if share else ():
            yield text, share * part
            if verb.past not in _LIGHT - {"کرد"}:
                for owner, rate in ((2, 0.04), (1, 0.008), (5, 0.008), (4, 0.003)):
                    yield from _scaled(with_clitic(text, owner).options, share * part * rate)


def _noun_forms(noun: str) -> Forms:
    for stem, share in spoken_nominal(noun).options:
        yield stem, share * RATES["f_bare"]
        yield _indefinite(stem), share * 0.08
        yield from _scaled(with_copula(stem, 2).options, share * 0.07)
        yield from _scaled(with_object_marker(stem).options, share * 0.15)
        yield from _scaled(with_also(stem).options, share * 0.02)
        yield from _owned(stem, share * 0.42)
        for plural, part in with_plural(stem).options:
            yield plural, share * part * 0.09
            yield plural + "ی", share * part * 0.09
            yield plural + "یی", share * part * 0.02
            yield from _owned(plural, share * part * 0.07)


def _adjective_forms(adjective: str) -> Forms:
    for stem, share in spoken_nominal(adjective).options:
        yield stem, share * RATES["f_bare"]
        yield _indefinite(stem), share * 0.15
        yield from _scaled(with_copula(_indefinite(stem), 2).options, share * 0.04)
        yield spell(stem + "\u200cتر"), share * 0.04
        for person, rate in enumerate((0.08, 0.03, 0.35, 0.02, 0.015, 0.04)):
            yield from _scaled(with_copula(stem, person).options, share * rate)
        yield from _owned(stem, share * 0.2)


def _owned(host: str, share: float) -> Forms:
    for owner, rate in enumerate(_OWNERS):
        for text, part in with_clitic(host, owner).options:
            yield text, share * rate * part
            yield from _scaled(with_object_marker(text).options, share * rate * part * 0.35)
            yield from _scaled(with_copula(text, 2).options, share * rate * part * 0.04)


def _indefinite(stem: str) -> str:
    if stem[-1] in "هی" and not stem.endswith("اه"):
        return stem + "\u200cای"
    return stem + ("یی" if stem[-1] in "او" else "ی")


def _scaled(options: tuple[tuple[str, float], ...], factor: float) -> Forms:
    return ((text, share * factor) for text, share in options if " " not in text)

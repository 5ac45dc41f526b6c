"""Spoken forms of the corpus's own words, with probabilities, for the unigram distribution.

A few drawn variants show only a few forms of each word. Spreading each stem's frequency over its
whole spoken paradigm gives the forms that more draws would have found, at no cost in text.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from math import fsum
from typing import TypeVar

from persenrich.enrich.colloquial import spoken_verb
from persenrich.enrich.nominals import (
    spoken_nominal,
    with_also,
    with_clitic,
    with_copula,
    with_definite,
    with_object_marker,
    with_plural,
)
from persenrich.enrich.tables import WORD_LISTS, Choice
from persenrich.text import lexicon, spell
from persenrich.text.nouns import analyze_nominal
from persenrich.text.person import Person
from persenrich.text.verbs import EXISTS, Verb, analyze_verb, forms_of

T = TypeVar("T")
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
_OBJECTS = {Person.SG3: 0.04, Person.SG2: 0.008, Person.PL3: 0.008, Person.PL2: 0.003}
_COPULAS = (0.08, 0.03, 0.35, 0.02, 0.015, 0.04)
_NEGATED = 0.17
_NO_OBJECT = WORD_LISTS["motion"] | {"شد", "بود", "گردید"}
_RAREST_HOST = 0.008
_SMALLEST = 2e-7
# What the mass is divided among: the words as the variants have them, and the three paradigms.
_TEXT_MASS, _VERB_MASS, _NOUN_MASS, _ADJECTIVE_MASS = 0.69, 0.13, 0.14, 0.04


def spoken_word_forms(counts: Mapping[str, float], share: float, limit: int) -> dict[str, float]:
    """At most `limit` forms of the words in `counts`, with probabilities that sum to `share`."""
    verbs: dict[Verb, float] = defaultdict(float)
    nouns: dict[str, float] = defaultdict(float)
    adjectives: dict[str, float] = defaultdict(float)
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
    spoken = fsum(counts.values())
    forms = {word: _TEXT_MASS * count / spoken for word, count in counts.items()}
    for verb, mass in _shares(verbs, _VERB_MASS):
        _add(forms, "", _ranked(_verb_forms(verb)), mass)
    for stems, paradigm, part in (
        (nouns, _noun_forms, _NOUN_MASS),
        (adjectives, _adjective_forms, _ADJECTIVE_MASS),
    ):
        for written, mass in _shares(stems, part):
            for stem, rate in spoken_nominal(written).options:
                _add(forms, stem[:-1], _endings(paradigm, _model_of(stem)), mass * rate)
    kept: dict[str, float] = defaultdict(float)
    for word in sorted(forms, key=forms.__getitem__, reverse=True)[:limit]:
        if " " not in word:
            kept[word if word in counts else spell(word)] += forms[word]
    total = fsum(kept.values())
    return {word: share * mass / total for word, mass in kept.items()}


def _shares(counts: dict[T, float], mass: float) -> Iterator[tuple[T, float]]:
    """`mass` divided by frequency, flattened because speech favours other stems than writing."""
    flattened = {stem: count**0.9 for stem, count in counts.items()}
    total = fsum(flattened.values())
    return ((stem, mass * count / total) for stem, count in flattened.items())


def _add(
    forms: dict[str, float], start: str, endings: list[tuple[str, float]], mass: float
) -> None:
    for ending, share in endings:
        if mass * share < _SMALLEST:
            break
        forms[start + ending] = forms.get(start + ending, 0.0) + mass * share


def _model_of(stem: str) -> str:
    """A made-up word that inflects as `stem` does, which depends on the last sound alone."""
    return "ژکژ" + ("ا" if stem.endswith("اه") else "ژ") + stem[-1]


@cache
def _endings(paradigm: Callable[[str], Forms], model: str) -> list[tuple[str, float]]:
    return _ranked((text[len(model) - 1 :], share) for text, share in paradigm(model))


def _ranked(forms: Forms) -> list[tuple[str, float]]:
    return sorted(forms, key=lambda form: -form[1])


def _verb_forms(verb: Verb) -> Forms:
    for form in forms_of(verb):
        share = _TENSES.get(form.tense, 0) * (_NEGATED if form.negated else 1 - _NEGATED)
        if form.tense not in ("imperative", "infinitive"):
            share *= _SUBJECTS[form.person]
        for text, part in spoken_verb(form).options if share else ():
            yield text, share * part
            if verb.past not in _NO_OBJECT and share * part > _RAREST_HOST:
                for owner, rate in _OBJECTS.items():
                    yield from _single_words(with_clitic(text, owner), share * part * rate)


def _noun_forms(stem: str) -> Forms:
    yield stem, 0.25
    yield _indefinite(stem), 0.08
    yield from _single_words(with_copula(stem, Person.SG3), 0.07)
    yield from _single_words(with_object_marker(stem), 0.15)
    yield with_definite(stem), 0.01
    yield from _single_words(with_also(stem), 0.02)
    yield from _owned(stem, 0.42)
    for plural, part in with_plural(stem).options:
        yield plural, part * 0.09
        yield plural + "ی", part * 0.09
        yield plural + "یی", part * 0.02
        yield from _owned(plural, part * 0.07)


def _adjective_forms(stem: str) -> Forms:
    yield stem, 0.25
    yield _indefinite(stem), 0.15
    yield from _single_words(with_copula(_indefinite(stem), Person.SG3), 0.04)
    yield spell(stem + "\u200cتر"), 0.04
    for person, rate in zip(Person, _COPULAS, strict=True):
        yield from _single_words(with_copula(stem, person), rate)
    yield from _owned(stem, 0.2)


def _owned(host: str, share: float) -> Forms:
    for owner, rate in zip(Person, _OWNERS, strict=True):
        for text, part in with_clitic(host, owner).options:
            yield text, share * rate * part
            yield from _single_words(with_object_marker(text), share * rate * part * 0.35)
            yield from _single_words(with_copula(text, Person.SG3), share * rate * part * 0.04)


def _indefinite(stem: str) -> str:
    if stem[-1] in "هی" and not stem.endswith("اه"):
        return stem + "\u200cای"
    return stem + ("یی" if stem[-1] in "او" else "ی")


def _single_words(choice: Choice[str], factor: float) -> Forms:
    return (form for form in choice.scaled(factor) if " " not in form[0])

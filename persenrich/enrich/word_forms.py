"""Spoken forms of the corpus's own words, with probabilities, for the unigram distribution.

A few drawn variants show only a few forms of each word. Spreading each stem's frequency over its
whole spoken paradigm gives the forms that more draws would have found, at no cost in text.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from math import fsum
from typing import TypeVar

from persenrich.enrich.choice import Choice
from persenrich.enrich.colloquial import spoken_verb
from persenrich.enrich.nominals import (
    ends_in_silent_heh,
    ends_in_vowel,
    spoken_nominal,
    with_also,
    with_clitic,
    with_copula,
    with_definite,
    with_object_marker,
    with_plural,
)
from persenrich.enrich.tables import (
    PHRASES,
    RATES,
    SHARES,
    SPOKEN_WORDS,
    WORD_LISTS,
    persons_in,
    read_tables,
    table_cache,
    using,
)
from persenrich.text import lexicon, spell
from persenrich.text.nouns import analyze_nominal
from persenrich.text.number_words import cardinal, ordinal
from persenrich.text.person import Person
from persenrich.text.verbs import EXISTS, Verb, analyze_verb, forms_of

T = TypeVar("T")
Forms = Iterator[tuple[str, float]]

_RAREST_HOST = 0.008
_SMALLEST = 2e-7
_VOCABULARY_COUNT = 2.0  # as if a listed word had been said twice


def spoken_word_forms(
    counts: Mapping[str, float], share: float, limit: int, tables: str | None = None
) -> dict[str, float]:
    """At most `limit` forms of the words in `counts`, with probabilities that sum to `share`."""
    with using(read_tables(tables)):
        listed = sorted(WORD_LISTS["vocabulary"])
        counts = {**counts, **{word: counts.get(word, 0) + _VOCABULARY_COUNT for word in listed}}
        forms = _all_forms(counts)
    kept: dict[str, float] = defaultdict(float)
    for word in sorted(forms, key=forms.__getitem__, reverse=True)[:limit]:
        if " " not in word:
            kept[word if word in counts else spell(word)] += forms[word]
    total = fsum(kept.values())
    return {word: share * mass / total for word, mass in kept.items()}


def _all_forms(counts: Mapping[str, float]) -> dict[str, float]:
    verbs: dict[Verb, float] = defaultdict(float)
    nouns: dict[str, float] = defaultdict(float)
    adjectives: dict[str, float] = defaultdict(float)
    for word, count in counts.items():
        readings = analyze_verb(word)
        stem = analyze_nominal(word).stem
        entry = lexicon.words().get(stem)
        if word in WORD_LISTS["vocabulary"]:
            nouns[word] += count
        elif readings and readings[0].verb.everyday and word not in lexicon.words():
            if readings[0].verb.lemma not in WORD_LISTS["bookish_verbs"]:
                verbs[readings[0].verb] += count
        elif entry and _inflects(stem, entry):
            if "N" in entry.tags:
                nouns[stem] += count
            if "AJ" in entry.tags:
                adjectives[stem] += count
    verbs.pop(EXISTS, None)
    spoken, source = fsum(counts.values()), SHARES["form_source"].share
    forms = {word: source("text") * count / spoken for word, count in counts.items()}
    numbers = [(word, 1.0) for word in sorted(WORD_LISTS["months"])] + _number_words()
    common = PHRASES["common_word"].scaled(source("common"))
    for word, mass in common + Choice(numbers).scaled(source("numbers")):
        forms[word] = forms.get(word, 0.0) + mass
    for verb, mass in _shares(verbs, source("verbs")):
        _add(forms, "", _ranked(_verb_forms(verb)), mass)
    for stems, paradigm, part in (
        (nouns, _noun_forms, source("nouns")),
        (adjectives, _adjective_forms, source("adjectives")),
    ):
        for written, mass in _shares(stems, part):
            for stem, rate in spoken_nominal(written).options:
                if " " not in stem:
                    _add(forms, stem[:-1], _endings(paradigm, _model_of(stem)), mass * rate)
    return forms


def _number_words() -> list[tuple[str, float]]:
    """Every word that an amount or a date can need, written and spoken."""
    values = [*range(20), *range(20, 100, 10), *range(100, 1001, 100)]
    words = [*map(cardinal, values), "میلیون", "میلیارد", "تومان"]
    words += [ordinal(cardinal(day)) for day in (*range(1, 21), 30)]
    spoken = (way for word in words if word in SPOKEN_WORDS for way in SPOKEN_WORDS[word].options)
    return [*((word, 1.0) for word in words), *spoken]


def _inflects(stem: str, entry: lexicon.Entry) -> bool:
    """The lexicon also calls هشت 'eight' a noun, and شده 'become' an adjective."""
    is_closed = bool(entry.tags & {"P", "CONJ", "POSTP", "DET", "PRO", "NUM"})
    return len(stem) > 1 and not is_closed and stem not in WORD_LISTS["uninflected"]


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
    """A word that inflects as `stem` does: itself if it is irregular, or else a made-up one."""
    model = "ژکژ" + ("ا" if stem.endswith("اه") else "ژ") + stem[-1]
    is_alike = all(ends(model) == ends(stem) for ends in (ends_in_vowel, ends_in_silent_heh))
    return model if is_alike else stem


@table_cache
def _endings(paradigm: Callable[[str], Forms], model: str) -> list[tuple[str, float]]:
    return _ranked((text[len(model) - 1 :], share) for text, share in paradigm(model))


def _ranked(forms: Forms) -> list[tuple[str, float]]:
    return sorted(forms, key=lambda form: -form[1])


def _verb_forms(verb: Verb) -> Forms:
    negated, with_object = RATES["form_negated"], RATES["form_verb_with_object"]
    takes_object = verb.past not in WORD_LISTS["motion"] | {"شد", "بود", "گردید"}
    for form in forms_of(verb):
        share = SHARES["form_tense"].share(form.tense) * (negated if form.negated else 1 - negated)
        if form.tense not in ("imperative", "infinitive"):
            share *= persons_in("form_subject").share(form.person)
        for text, part in spoken_verb(form).options if share else ():
            yield text, share * part
            if takes_object and share * part > _RAREST_HOST and not text.endswith("ه"):
                for owner, rate in persons_in("form_object").scaled(with_object):
                    yield from _single_words(with_clitic(text, owner), share * part * rate)


def _noun_forms(stem: str) -> Forms:
    share = SHARES["form_noun"].share
    yield stem, share("bare")
    yield _indefinite(stem), share("indefinite")
    yield from _single_words(with_copula(stem, Person.SG3), share("copula"))
    yield from _single_words(with_object_marker(stem), share("object"))
    yield with_definite(stem), share("definite")
    yield from _single_words(with_also(stem), share("also"))
    yield from _owned(stem, share("owned"))
    for plural, part in with_plural(stem).options:
        yield plural, part * share("plural")
        yield plural + "ی", part * share("plural_ezafe")
        yield plural + "یی", part * share("plural_indefinite")
        yield from _owned(plural, part * share("plural_owned"))


def _adjective_forms(stem: str) -> Forms:
    share = SHARES["form_adjective"].share
    yield stem, share("bare")
    yield _indefinite(stem), share("indefinite")
    yield from _single_words(with_copula(_indefinite(stem), Person.SG3), share("indefinite_copula"))
    yield spell(stem + "\u200cتر"), share("comparative")
    for person, rate in persons_in("form_copula").scaled(share("copula")):
        yield from _single_words(with_copula(stem, person), rate)
    yield from _owned(stem, share("owned"))


def _owned(host: str, share: float) -> Forms:
    as_object, with_is = RATES["form_owned_object"], RATES["form_owned_with_copula"]
    for owner, rate in persons_in("form_owner").scaled(share):
        for text, part in with_clitic(host, owner).scaled(rate):
            yield text, part
            yield from _single_words(with_object_marker(text), part * as_object)
            yield from _single_words(with_copula(text, Person.SG3), part * with_is)


def _indefinite(stem: str) -> str:
    if stem[-1] == "ی" or ends_in_silent_heh(stem):
        return stem + "\u200cای"
    return stem + ("یی" if ends_in_vowel(stem) else "ی")


def _single_words(choice: Choice[str], factor: float) -> Forms:
    return (form for form in choice.scaled(factor) if " " not in form[0])

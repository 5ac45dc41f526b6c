"""The Persian verb, written and spoken: conjugation, and analysis as its inverse."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from asr.io.tables import read_table
from persenrich.text.letters import ALPHABET, ZWNJ
from persenrich.text.lexicon import hazm_lines
from persenrich.text.person import Person

Tense = Literal[
    "present",  # می‌روم 'I go'
    "subjunctive",  # بروم 'that I go'
    "bare",  # کنم، دارم، هستم: the present stem with no prefix
    "imperative",  # برو 'go!'; the plural is spelled as the subjunctive
    "bare_imperative",  # کن، باش
    "past",  # رفتم 'I went'
    "imperfect",  # می‌رفتم 'I was going'
    "perfect",  # رفته‌ام 'I have gone'; the third singular is the participle رفته
    "imperfect_perfect",  # می‌رفته‌ام 'I have been going'
    "infinitive",  # رفتن 'to go'
]
Weighted = tuple[tuple[str, float], ...]
_Cell = tuple[Tense, Person, bool]


class Verb(NamedTuple):
    past: str
    present: str
    preverb: str = ""  # بر in برگشتن 'to return'
    spoken_present: tuple[str, ...] = ()
    spoken_past: tuple[str, ...] = ()
    everyday: bool = False

    @property
    def lemma(self) -> str:
        return self.preverb + self.past


class VerbForm(NamedTuple):
    verb: Verb
    tense: Tense
    person: Person = Person.SG3
    negated: bool = False
    colloquial: bool = False  # only the spoken language has this spelling


EXISTS = Verb("بود", "هست", everyday=True)

_PRESENT_STEM: tuple[Tense, ...] = ("present", "subjunctive", "bare")
_PAST_STEM: tuple[Tense, ...] = ("past", "imperfect", "perfect", "imperfect_perfect")
_IMPERATIVES: tuple[Tense, ...] = ("imperative", "bare_imperative")
_DURATIVE = ("present", "imperfect", "imperfect_perfect")
_ENDINGS = ("م", "ی", "د", "یم", "ید", "ند")
_PERFECT_ENDINGS = ("ام", "ای", "", "ایم", "اید", "اند")
_SPOKEN_ENDINGS: tuple[Weighted, ...] = (
    (("م", 1.0),),
    (("ی", 1.0),),
    (("ه", 1.0),),
    (("یم", 1.0),),
    (("ین", 0.55), ("ید", 0.45)),
    (("ن", 1.0),),
)
# برو 'go!' keeps the vowel that برم 'that I go' loses.
_FULL_STEM_IMPERATIVES = ("رو", "شو", "ده", "گوی")
OFTEN_BARE = ("کرد", "شد", "بود", "داشت", "داد")
_GLIDING = ("آمد", "آورد", "افتاد", "انداخت")
_ODD_STEMS = {"هست": ("یست",), "گذار": ("ذاشت", "زاشت"), "ایست": ("س", "ست", "ساد", "ستاد")}
_RIVAL_SHARE = 0.12
_LIKELIER_FIRST = (Person.SG3, Person.SG1, Person.SG2, Person.PL3, Person.PL1, Person.PL2)
# All that can follow a stem in the index, which also lists stems without their final ی.
_SUFFIXES = frozenset(
    glide + ending
    for glide in ("", "ی")
    for ending in ("", "ا", "ش", "ن", "ین", *_ENDINGS, *("ه" + end for end in _PERFECT_ENDINGS))
)


def conjugate(form: VerbForm) -> str:
    """The standard written spelling."""
    verb, person = form.verb, form.person
    if form.tense in _IMPERATIVES:
        stem = verb.present[:-1] if verb.present.endswith(("ای", "وی", "آی")) else verb.present
        return _prefixed(form, stem)
    if form.tense in _PRESENT_STEM:
        ending = "" if verb == EXISTS and person is Person.SG3 else _ENDINGS[person]
        return _prefixed(form, verb.present) + ending
    stem = _prefixed(form, verb.past)
    if form.tense == "infinitive":
        return stem + "ن"
    if form.tense.endswith("perfect") and form.tense != "imperfect":
        return stem + "ه" + (ZWNJ + _PERFECT_ENDINGS[person] if person is not Person.SG3 else "")
    return stem + (_ENDINGS[person] if person is not Person.SG3 else "")


@cache
def conjugate_spoken(form: VerbForm) -> Weighted:
    """The spellings of the spoken form, each with its share."""
    shares: dict[str, float] = {}
    for stem, stem_share in _spoken_stems(form):
        for ending, share in _spoken_endings(form, stem):
            shares[stem + ending] = shares.get(stem + ending, 0.0) + stem_share * share
    return tuple(shares.items())


def _prefixed(form: VerbForm, stem: str) -> str:
    if form.verb == EXISTS:
        return "نیست" if form.negated else stem
    prefix = "ن" if form.negated else ""
    if form.tense in _DURATIVE:
        return f"{form.verb.preverb}{prefix}می{ZWNJ}{stem}"
    if form.tense in ("subjunctive", "imperative") and not prefix:
        prefix = "ب"
    if prefix and stem[0] in "آا" and not stem.startswith("ای"):
        # A glide parts the vowels: بیاید، نیفتاد
        stem = ("یا" if stem[0] == "آ" else "ی") + stem[1:]
    return form.verb.preverb + prefix + stem


def _spoken_stems(form: VerbForm) -> Iterator[tuple[str, float]]:
    """The spoken stem with its prefixes."""
    verb = form.verb
    if form.tense in _IMPERATIVES and verb.present in _FULL_STEM_IMPERATIVES:
        yield conjugate(form), 1.0
        return
    prefixed = form.negated or form.tense in (*_DURATIVE, "subjunctive", "imperative")
    if form.tense in (*_PRESENT_STEM, *_IMPERATIVES):
        stems = verb.spoken_present or (verb.present,)
        if not prefixed and (len(stems[0]) == 1 or verb.past in ("گذاشت", "نشست")):
            # A stem this short needs its prefix, but for شدن: پیدا شه 'that it turn up'.
            prefixed = verb.past != "شد"
            if prefixed:
                form = form._replace(
                    tense="imperative" if form.tense in _IMPERATIVES else "subjunctive"
                )
    elif verb.past == "گذاشت" and prefixed:
        stems = ("ذاشت", "زاشت")
    else:
        stems = verb.spoken_past or (verb.past,)
    for rank, stem in enumerate(stems):
        share = _RIVAL_SHARE if rank else 1 - _RIVAL_SHARE * (len(stems) - 1)
        if stem.startswith("وای"):
            # وایسادن 'to stand' has swallowed its preverb, and takes no ب.
            negation = "ن" if form.negated else ""
            durative = "می" if form.tense in _DURATIVE else "ی"
            yield f"وا{negation}{durative}{stem[3:]}", share
            continue
        written = _prefixed(form, stem)
        before, durative, after = written.partition(f"می{ZWNJ}")
        if durative and verb.past in _GLIDING:
            # The glide again: میاد، میفته، میومد beside می‌آد، می‌افته، می‌اومد
            apart = 0.06 if after[0] == "آ" else 0.35
            yield f"{before}می{'ا' * (after[0] == 'آ')}{after[1:]}", share * (1 - apart)
            share *= apart
        yield (
            written.replace("نینداز", "ننداز")
            .replace("بینداز", "بنداز")
            .replace("نینداخ", "ننداخ"),
            share,
        )


def _spoken_endings(form: VerbForm, stem: str) -> Weighted:
    if form.tense in _IMPERATIVES:
        return (("ا" if stem.startswith("وا") and form.verb.past == "ایستاد" else "", 1.0),)
    if form.tense == "infinitive":
        return (("ن", 1.0),)
    if form.person is not Person.SG3:
        return _SPOKEN_ENDINGS[form.person]  # The perfect differs from the past by stress alone.
    if form.verb == EXISTS:
        return (("", 0.97), ("ش", 0.03))
    if form.tense in ("past", "imperfect"):
        return (("", 1.0),)
    return (("د" if stem[-1] in "آا" else "ه", 1.0),)


def forms_of(verb: Verb) -> Iterator[VerbForm]:
    """Every cell of the paradigm, likelier readings of a shared spelling first."""
    tenses = ("bare",) if verb == EXISTS else (*_PAST_STEM, *_PRESENT_STEM)
    for tense, negated, person in product(tenses, (False, True), _LIKELIER_FIRST):
        yield VerbForm(verb, tense, person, negated)
    if verb != EXISTS:
        for negated in (False, True):
            yield from (VerbForm(verb, mood, Person.SG2, negated) for mood in _IMPERATIVES)
            yield VerbForm(verb, "infinitive", negated=negated)


@cache
def all_verbs() -> tuple[Verb, ...]:
    """Our everyday verbs, then the rarer ones in hazm's list."""

    def stems(cell: str) -> tuple[str, ...]:
        return () if cell == "-" else tuple(cell.split(","))

    rows = read_table(Path(__file__).parent / "data" / "verbs.tsv", ["preverb"])
    verbs = [EXISTS] + [
        Verb(
            row["past"],
            row["present"],
            row["preverb"].strip("-"),
            stems(row["spoken_present"]),
            stems(row["spoken_past"]),
            everyday=True,
        )
        for _, row in rows
    ]
    known = {stem for verb in verbs for stem in (verb.lemma, *verb.spoken_past)}
    for line in hazm_lines("verbs.dat"):
        past, _, present = line.partition("#")
        if past.endswith(("د", "ت")) and past not in known and set(past + present) <= set(ALPHABET):
            known.add(past)
            verbs.append(Verb(past, present + "ی" * present.endswith("ا")))
    return tuple(verbs)


@lru_cache(maxsize=500_000)
def analyze_verb(word: str) -> tuple[VerbForm, ...]:
    """Each reading of a word, everyday and written verbs first. Half-spaces are ignored."""
    letters = word.replace(ZWNJ, "")
    index, chains = _stem_index(), _prefix_chains()
    parts = {
        (rank, *prefixes, is_past)
        for start in range(min(len(letters), 8))
        for prefixes in chains.get(letters[:start], ())
        for end in range(max(start + 1, len(letters) - 5), len(letters) + 1)
        if letters[end:] in _SUFFIXES
        for rank, is_past in index.get(letters[start:end], ())
    }
    found = sorted(each for part in parts for each in _paradigm(*part).get(letters, ()))
    return tuple(sorted((form for _, _, form in found), key=_unlikeliness))


def _unlikeliness(form: VerbForm) -> tuple[bool, bool, bool]:
    """Few verbs drop their prefix, so گردید is 'became' before it is 'that you turn'."""
    is_bare = form.tense.startswith("bare") and form.verb.past not in OFTEN_BARE
    return not form.verb.everyday, form.colloquial, is_bare and not form.verb.preverb


@cache
def verb_named(lemma: str) -> Verb | None:
    """By its past stem, with any preverb: برگشت."""
    return next((verb for verb in all_verbs()[1:] if verb.lemma == lemma), None)


@cache
def _paradigm(rank: int, *part: bool) -> dict[str, list[tuple[int, int, VerbForm]]]:
    """The forms in one part of a verb's paradigm, by their letters, each after its place."""
    verb = all_verbs()[rank]
    paradigm: dict[str, list[tuple[int, int, VerbForm]]] = {}
    for place, cell in _parts(verb == EXISTS).get(part, ()):
        written = conjugate(form := VerbForm(verb, *cell))
        paradigm.setdefault(written.replace(ZWNJ, ""), []).append((rank, place, form))
        for spoken, _ in conjugate_spoken(form):
            if spoken != written:
                readings = paradigm.setdefault(spoken.replace(ZWNJ, ""), [])
                readings.append((rank, place, VerbForm(verb, *cell, colloquial=True)))
    return paradigm


@cache
def _parts(is_exists: bool) -> dict[tuple[bool, ...], list[tuple[int, _Cell]]]:
    """The cells by what a word's letters show: negation, می and a past stem.

    Most words that look like a verb fit one part, so the rest need never be conjugated.
    """
    parts: dict[tuple[bool, ...], list[tuple[int, _Cell]]] = {}
    for place, (_, tense, person, negated, _) in enumerate(forms_of(all_verbs()[not is_exists])):
        part = negated, tense in _DURATIVE, tense in (*_PAST_STEM, "infinitive")
        parts.setdefault(part, []).append((place, (tense, person, negated)))
    return parts


@cache
def _stem_index() -> dict[str, list[tuple[int, bool]]]:
    """The verbs that each shape of a stem may belong to, and whether it is their past stem."""
    index: dict[str, list[tuple[int, bool]]] = {}
    for (rank, verb), is_past in product(enumerate(all_verbs()), (False, True)):
        stems = {verb.past, *verb.spoken_past} if is_past else {verb.present, *verb.spoken_present}
        stems |= {stem[:-1] for stem in stems if stem.endswith("ی")}
        stems |= {stem.replace("آ", "ا") for stem in stems if stem[0] == "آ"}
        stems |= {stem[1:] for stem in stems if stem[0] == "ا"}
        for stem in stems.union(_ODD_STEMS.get(verb.present, ())):
            index.setdefault(stem, []).append((rank, is_past))
    return index


@cache
def _prefix_chains() -> dict[str, set[tuple[bool, bool]]]:
    """All that can stand before a stem, with whether it negates and whether it has می."""
    chains: dict[str, set[tuple[bool, bool]]] = {}
    inflections = ("", "ی", "ب", "بی", "ن", "نی", "می", "نمی")
    for preverb, inflection in product({verb.preverb for verb in all_verbs()}, inflections):
        shown = inflection.startswith("ن"), inflection.endswith("می")
        chains.setdefault(preverb + inflection, set()).add(shown)
    return chains

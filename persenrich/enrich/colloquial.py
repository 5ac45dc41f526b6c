"""Saying a clause in the spoken register: each word's spoken form, and the clitics that fuse."""

from collections.abc import Callable
from random import Random

from persenrich.enrich.choice import Choice
from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.nominals import (
    preposition_with_clitic,
    spoken_nominal,
    with_also,
    with_classifier,
    with_clitic,
    with_copula,
    with_definite,
    with_object_marker,
)
from persenrich.enrich.tables import RATES, SPOKEN_WORDS, WORD_LISTS, table_cache
from persenrich.enrich.words import PERSON_OF, Word, in_present, make_word
from persenrich.text import spell
from persenrich.text.letters import ALPHABET
from persenrich.text.nouns import WRITTEN_CLITICS, without_ezafe
from persenrich.text.person import Person
from persenrich.text.verbs import EXISTS, VerbForm, analyze_verb, conjugate, conjugate_spoken

_NOMINAL = frozenset(("NOUN", "ADJ", "PRON"))
_CLITIC = "CLITIC"
_REFLEXIVES = ("خود", "خویش")
# Bookish light verbs: نمودن for کردن 'do', گردیدن for شدن 'become'
_EVERYDAY_VERBS = {"نمود": "کرد", "گردید": "شد"}


@table_cache
def _leaning() -> frozenset[str]:
    """Only these words look at the word before them."""
    pair_ends = (key.split()[1] for key in SPOKEN_WORDS if " " in key)
    return frozenset(("را", "مرا", "هم", "نیز", "آیا", *_REFLEXIVES, *PERSON_OF, *pair_ends))


def speak(clause: Clause, random: Random, rules: set[str]) -> list[str]:
    """The clause's words as they are said."""
    form = clause.known_form
    subject = form.person if form else None
    if form:
        _move_object_to_verb(clause, random)
    words = clause.words()
    said: list[str] = []
    previous, leaning = None, _leaning()
    for at, word in enumerate(words):
        if word.text in leaning or (word.verb and word.verb.verb is EXISTS):
            following = words[at + 1] if at + 1 < len(words) else None
            if rule := _lean(word, previous, following, subject, said, random):
                rules.add(rule)
                previous = word
                continue
        choice = spoken_forms(word)
        text = choice.draw(random) if len(choice.options) > 1 else choice.last
        if text != word.text:
            rules.add("spoken_verb" if word.verb else "spoken_word")
        said.append(text)
        if word.upos == "NOUN" and previous:
            _mark_noun(word, previous, words[at + 1 : at + 2], said, random, rules)
        previous = word
    return said


def _mark_noun(
    noun: Word, previous: Word, rest: list[Word], said: list[str], random: Random, rules: set[str]
) -> None:
    """The classifier in سه تا بچه 'three children', and the definite in اون پسره 'that boy'."""
    if noun.text in WORD_LISTS["units"]:
        return
    if previous.text in WORD_LISTS["small_numbers"] and random.random() < RATES["classifier"]:
        said[-2] = with_classifier(said[-2]).draw(random)
        rules.add("classifier")
    elif previous.text in ("این", "آن") and not noun.ezafe and said[-1] in WORD_LISTS["people"]:
        if said[-1] in WORD_LISTS["never_definite"]:
            return
        is_final = not rest or not (rest[0].verb or rest[0].text in _leaning())
        if is_final and random.random() < RATES["definite"]:
            said[-1] = with_definite(said[-1])
            rules.add("definite")


def _move_object_to_verb(clause: Clause, random: Random) -> None:
    """او را دیدم -> دیدمش 'I saw him'; a compound verb hosts it on its first part: ولش کن."""
    at = clause.find("marked_object")
    if at is None or len(words := clause.before[at].words) != 2 or words[0].text not in PERSON_OF:
        return
    predicate = clause.predicate
    is_hosted = not predicate or (len(predicate) == 1 and predicate[0].upos in ("NOUN", "ADJ"))
    if is_hosted and words[0].text != "من" and random.random() < RATES["object_on_verb"]:
        clitic = make_word(words[0].text, _CLITIC)
        del clause.before[at]
        if predicate:
            clause.predicate += (clitic,)
        else:
            clause.after.insert(0, Block("fixed", (clitic,), 0))


@table_cache
def spoken_forms(word: Word) -> Choice[str]:
    """What a word becomes on its own. Names stay as they are."""
    if word.verb and word.text not in SPOKEN_WORDS:
        return spoken_verb(word.verb) if word.text not in ("است", "ست") else Choice([("هست", 1)])
    if word.upos == "PROPN":
        return Choice([(word.text, 1)])
    listed = SPOKEN_WORDS.get(f"{word.text}/{word.upos}") or SPOKEN_WORDS.get(word.text)
    if listed:
        return _carrying_ezafe(listed, word)
    infinitive = next((f for f in analyze_verb(word.text) if f.tense == "infinitive"), None)
    if infinitive and infinitive.verb.everyday:
        return spoken_verb(infinitive)
    is_inflected = word.upos in (*_NOMINAL, "ADP", "ADV") and " " not in word.text
    if word.text.startswith("برای") and word.text[4:] in WRITTEN_CLITICS:
        return preposition_with_clitic("برای", Person(WRITTEN_CLITICS.index(word.text[4:])))
    if not is_inflected:
        return Choice([(word.text, 1)])
    return _carrying_ezafe(spoken_nominal(word.text), word)


def _carrying_ezafe(forms: Choice[str], word: Word) -> Choice[str]:
    """A stand-in that ends in a vowel must write the Ezafe: پدرِ -> بابای, دخترانِ -> دخترای."""
    if not word.ezafe or word.upos != "NOUN" or word.text.endswith("ا"):
        return forms
    return Choice((text + "ی" * (text[-1] == "ا"), share) for text, share in forms.options)


@table_cache
def spoken_verb(form: VerbForm) -> Choice[str]:
    """می‌روند -> می‌رن 'they go'; بخواهیم -> بخوایم 'that we want'."""
    form = form._replace(colloquial=False)
    if form.verb.lemma in _EVERYDAY_VERBS:
        form = form._replace(verb=analyze_verb(_EVERYDAY_VERBS[form.verb.lemma])[0].verb)
    if form.verb.past == "بود" and form.tense == "present":
        form = in_present(form)  # می‌باشد
    options = list(conjugate_spoken(form))
    if form.verb.past == "شد" and form.tense == "bare" and not form.negated:
        prefixed = conjugate_spoken(form._replace(tense="subjunctive"))
        options += [(text, 6 * share) for text, share in prefixed]
    if form.verb == EXISTS and form.person is Person.SG3:
        options.append((conjugate(form)[:-1], RATES["rival_nis"]))  # نیس for نیست 'is not'
    if form.verb.lemma == "برداشت":
        options += [("و" + text[1:], RATES["rival_var"] * share) for text, share in options]
    if form.tense == "perfect" and form.person is not Person.SG3:
        options.append((conjugate(form), RATES["rival_written_perfect"]))
    return Choice((spell(text), share) for text, share in options)


def _lean(
    word: Word,
    previous: Word | None,
    following: Word | None,
    subject: Person | None,
    said: list[str],
    random: Random,
) -> str | None:
    """Say a word that fuses with the one before or depends on it, and name the rule used."""
    text = word.text
    if text == "مرا":
        said.append(with_object_marker("من").draw(random))
        return "object_marker"
    if text == "آیا":
        return "spoken_word"  # Speech asks by intonation alone.
    if text in _REFLEXIVES and subject is not None and word.upos != "PROPN" and not word.ezafe:
        owned = previous if previous and previous.ezafe else None
        may_fuse = random.random() < RATES["reflexive_clitic"]
        if not (owned and may_fuse and _cliticize(owned, subject, said, random)):
            said.append(with_clitic("خود", subject).draw(random))
        return "pronoun_clitic"
    if previous is None or not said:
        return None
    if word.upos == _CLITIC:
        _fuse(said, lambda host: with_clitic(host, PERSON_OF[text]), random)
        return "object_clitic"
    if (pair := SPOKEN_WORDS.get(f"{previous.text} {text}")) and _stands_alone(previous, said):
        said[-1] = pair.draw(random)
        return "spoken_word"
    if text == "را":
        if previous.upos == "PROPN":
            said.append("رو")
        else:
            _fuse(said, with_object_marker, random)
        return "object_marker"
    if previous.upos == "PROPN":
        return None
    if text in ("هم", "نیز") and previous.upos in (*_NOMINAL, "ADV"):
        _fuse(said, with_also, random)
        return "also_clitic"
    if word.verb and word.verb.verb is EXISTS:
        return "copula_clitic" if _fuse_copula(word, previous, said, random) else None
    if text in PERSON_OF and word.upos == "PRON":
        is_coordinated = following is not None and following.text in ("و", "یا", "که")
        if not is_coordinated and random.random() < RATES["pronoun_clitic"]:
            return "pronoun_clitic" if _cliticize(previous, PERSON_OF[text], said, random) else None
    return None


def _stands_alone(word: Word, said: list[str]) -> bool:
    """Whether the last thing said is this word, with nothing fused to it."""
    return any(said[-1] == option for option, _ in spoken_forms(word).options)


def _fuse(said: list[str], rule: Callable[[str], Choice[str]], random: Random) -> None:
    before, space, host = said[-1].rpartition(" ")
    said[-1] = before + space + rule(host).draw(random)


def _cliticize(host: Word, person: Person, said: list[str], random: Random) -> bool:
    """به شما -> بهتون 'to you'; کتابِ من -> کتابم 'my book'."""
    if host.upos == "ADP" and host.text in WORD_LISTS["clitic_prepositions"]:
        if not _stands_alone(host, said):
            return False
        said[-1] = preposition_with_clitic(host.text, person).draw(random)
    elif host.ezafe and host.upos in _NOMINAL:
        if without_ezafe(host.text) != host.text or said[-1][-1] != host.text[-1]:
            said[-1] = said[-1].removesuffix("ی")
        _fuse(said, lambda text: with_clitic(text, person), random)
    else:
        return False
    return True


def _fuse_copula(copula: Word, host: Word, said: list[str], random: Random) -> bool:
    assert copula.verb
    person = copula.verb.person
    if (
        copula.verb.negated
        or host.verb
        or host.upos in ("ADP", "CCONJ", "SCONJ")
        or host.text == "هم"
    ):
        return False
    if said[-1][-1] not in ALPHABET[:-1]:
        return False  # A Latin word, or a final hamza.
    if person is Person.SG3:
        rate = RATES["copula_clitic"] if copula.text != "هست" else 0
    else:
        rate = RATES["personal_copula_clitic"] * (host.upos != "NOUN")
    if random.random() >= rate:
        return False
    _fuse(said, lambda text: with_copula(text, person), random)
    return True

"""Speech points with pronouns at what writing names."""

from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.persons import names_experiencer
from persenrich.enrich.tables import RATES, WORD_LISTS, persons_in, table_cache
from persenrich.enrich.words import OBJECT_MARKER, Word, bare_stems, is_person, make_word, pronoun
from persenrich.text import lexicon
from persenrich.text.nouns import analyze_nominal
from persenrich.text.person import Person
from persenrich.text.verbs import analyze_verb

_THIS, _THAT = make_word("این", "PRON"), make_word("آن", "PRON")
_HERE, _THERE = make_word("اینجا", "ADV"), make_word("آنجا", "ADV")
_SELF = make_word("خود", "PRON")
_OBLIQUES = ("complement", "addressee", "source", "adjunct")
_LONGEST_PHRASE = 3  # A longer one may have swallowed words that the verb needs.
_POSSESSORS = ("NOUN", "PROPN", "PRON")


def use_pronouns(clause: Clause, random: Random, rules: set[str]) -> None:
    """کتابِ علی را به معلم داد -> کتابِ او را به من داد 'he gave his book to me'."""
    subject = clause.form.person
    for at, block in enumerate(clause.before):
        if not _is_replaceable(block) or clause.is_idiom(block):
            continue
        if changed := _as_pronoun(block, clause, random) or _with_owner(block, subject, random):
            clause.before[at] = changed
            rules.add("pronoun")
    predicate = clause.predicate
    is_copular = clause.form.verb.past == "بود" and subject.is_third and not predicate[-1].verb
    is_short = len(predicate) <= 3 and all(word.upos != "NUM" for word in predicate)
    has_owner = is_copular and is_short and _takes_owner(Block("predicate", predicate, 0))
    has_owner = has_owner and not names_experiencer(predicate[-1])
    if has_owner and random.random() < RATES["pronoun_predicate"]:
        clause.predicate = (
            _with_ezafe(predicate[0]),
            pronoun(persons_in("other_person").draw(random)),
        )
        rules.add("pronoun")


@table_cache
def _unreplaceable() -> frozenset[str]:
    names = "relational_nouns", "question_words", "negative_words", "units", "adverbial_nouns"
    return frozenset().union(*(WORD_LISTS[name] for name in names))


def _is_replaceable(block: Block) -> bool:
    role, words, head = block
    noun = words[head]
    return (
        role not in ("fixed", "modal", "adverb", "object")
        and noun.upos in ("NOUN", "PROPN")
        and len(words) <= _LONGEST_PHRASE
        and _unreplaceable().isdisjoint((noun.text, analyze_nominal(noun.text).stem, words[0].text))
        and not _is_infinitive(noun)
        # An unknown one may be an idiom typed as one word: سرصحبت باز شد
        and (noun.upos == "PROPN" or is_person(noun) or _is_listed(noun.text))
        and not (role == "subject" and analyze_nominal(noun.text).owner is not None)
        and not (head and words[head - 1].upos == "NUM")
    )


def _is_listed(noun: str) -> bool:
    return any(stem in lexicon.words() for stem in bare_stems(noun))


def _as_pronoun(block: Block, clause: Clause, random: Random) -> Block | None:
    """کتاب را -> آن را 'it'; به معلم -> به من 'to me'."""
    role, words, head = block
    chance, subject = random.random(), clause.form.person
    if role == "subject" and chance < RATES["pronoun_subject"]:
        if is_person(words[head]):
            return Block(role, (pronoun(subject),), 0)
        if not _is_about_a_thing(clause) or analyze_nominal(words[-1].text).ending:
            return None
        thing = pronoun(subject) if subject.is_plural else _this_or_that(random)
        return Block(role, (thing,), 0)
    if _is_place(block):
        place = _HERE if random.random() < RATES["near_place"] else _THERE
        role = role if role.endswith("goal") else "adverb"
        return Block(role, (place,), 0) if chance < RATES["pronoun_place"] else None
    if role == "marked_object" and chance < RATES["pronoun_object"]:
        return Block(role, (_stand_in(words[head], subject, random), OBJECT_MARKER), 0)
    if role in _OBLIQUES and chance < RATES["pronoun_oblique"] and _is_to_a_person(block):
        return Block(role, (words[0], _other(subject, random)), 1)
    return None


def _is_about_a_thing(clause: Clause) -> bool:
    """With any other verb, a thing that is parsed as the subject is often the object."""
    lemma = clause.form.verb.lemma
    is_state = lemma in ("بود", "شد", "گردید", "داشت") or lemma in WORD_LISTS["motion"]
    return is_state and not any(word.text in ("این", "آن", "وجود") for word in clause.predicate)


def _is_place(block: Block) -> bool:
    """در مدرسه -> اینجا 'here'; به تهران رفت -> آنجا رفت 'went there'."""
    role, words, head = block
    noun = words[head]
    is_place = noun.upos == "PROPN" or noun.text in WORD_LISTS["places"]
    is_where = words[0].text == "در" or (words[0].text == "به" and role.endswith("goal"))
    return head == 1 and is_place and is_where


def _with_owner(block: Block, subject: Person, random: Random) -> Block | None:
    """کتابِ علی را -> کتابِ او را 'his book'; پدر آمد -> پدرِ من آمد 'my father came'."""
    role, words, head = block
    if (
        role == "adjunct"
        or random.random() >= RATES["pronoun_possessor"]
        or not _takes_owner(block)
    ):
        return None
    owner = persons_in("other_person").draw(random)
    is_own = owner.ordinal == subject.ordinal != 3 and role != "subject"
    owned = (*words[:head], _with_ezafe(words[head]), _SELF if is_own else pronoun(owner))
    return Block(role, (*owned, OBJECT_MARKER) if role == "marked_object" else owned, head)


def _takes_owner(block: Block) -> bool:
    """The head has a possessor that a pronoun can stand for, or is a thing that people have."""
    _, words, head = block
    noun = words[head]
    if noun.upos != "NOUN" or noun.text in _unreplaceable() or _is_infinitive(noun):
        return False
    if any(word.upos != "ADP" for word in words[:head]):
        return False
    parts = analyze_nominal(noun.text)
    if parts.owner is not None or any(_is_link(word) for word in words[head:]):
        return False
    if parts.stem in WORD_LISTS["owned"] and (noun.ezafe or not parts.ending):
        return True
    if not noun.ezafe or len(words) <= head + 1 or words[head + 1].upos not in _POSSESSORS:
        return False
    # Two nouns may be one name, as in لاک پشت 'turtle', unless the second is a person.
    return is_person(words[head + 1])


def _is_link(word: Word) -> bool:
    return word.upos in ("CCONJ", "ADP") and word.text != "را"


def _is_to_a_person(block: Block) -> bool:
    """With a thing, a preposition too often makes an idiom: به زانو درآورد 'brought low'."""
    _, words, head = block
    is_plain = head == 1 and words[0].text in ("به", "از", "با", "برای")
    return is_plain and words[head].upos == "NOUN" and is_person(words[head])


def _stand_in(noun: Word, subject: Person, random: Random) -> Word:
    if is_person(noun):
        return _other(subject, random)
    if analyze_nominal(noun.text).plural:
        return pronoun(Person.PL3)
    return _this_or_that(random)


def _this_or_that(random: Random) -> Word:
    return _THIS if random.random() < RATES["near_pronoun"] else _THAT


def _other(subject: Person, random: Random) -> Word:
    """Someone beside the subject: never مرا دیدم 'I saw me'."""
    person = persons_in("other_person").draw(random)
    return pronoun(Person.SG3 if person.ordinal == subject.ordinal else person)


def _with_ezafe(noun: Word) -> Word:
    glide = "ی" if not noun.ezafe and noun.text.endswith("ا") else ""
    return make_word(noun.text + glide, "NOUN", True)


@table_cache
def _is_infinitive(noun: Word) -> bool:
    """It needs its complement: برای ریختنِ خون 'for the spilling of blood'."""
    return any(form.tense == "infinitive" for form in analyze_verb(noun.text))

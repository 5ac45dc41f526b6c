"""Speech says less than writing: it drops what is known, and points with pronouns."""

from functools import lru_cache
from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.persons import is_person
from persenrich.enrich.tables import RATES, WORD_LISTS, persons_in, table_cache
from persenrich.enrich.words import Word, make_word, pronoun
from persenrich.text.nouns import analyze_nominal, without_ezafe
from persenrich.text.person import Person
from persenrich.text.verbs import analyze_verb

_RA = make_word("را", "ADP")
_THIS, _THAT = make_word("این", "PRON"), make_word("آن", "PRON")
_SELF = make_word("خود", "PRON")
# Many of these are idioms, which lose their sense with a word: به شرح جدول, در موارد زیادی
_SET_PHRASES = ("adjunct", "adverb")
_OBLIQUES = ("complement", "addressee", "source", "adjunct")


@table_cache
def _unreplaceable() -> frozenset[str]:
    names = "relational_nouns", "question_words", "negative_words", "units"
    return frozenset().union(*(WORD_LISTS[name] for name in names))


def shorten(clause: Clause, random: Random, rules: set[str]) -> None:
    """وزیر دیروز در نشست خبری گزارشِ سالانه را خواند -> گزارش را خواند 'he read the report'."""
    kept = []
    for block in clause.before:
        role = block.role
        is_long = len(block.words) > 1
        if role in ("adjunct", "adverb") and random.random() < RATES["drop_adjunct"] * (
            1 if is_long else 0.3
        ):
            rules.add("drop_adjunct")
        elif role == "subject" and random.random() < RATES["drop_subject"]:
            rules.add("drop_subject")
        else:
            if is_long and role not in _SET_PHRASES and random.random() < RATES["trim_phrase"]:
                block = _trimmed(block, rules)
            kept.append(block)
    clause.before = kept


def use_pronouns(clause: Clause, random: Random, rules: set[str]) -> None:
    """کتابِ علی را به مریم داد -> کتابِ او را به من داد 'he gave his book to me'."""
    subject = clause.form.person
    for at, block in enumerate(clause.before):
        if _is_replaceable(block) and (
            changed := _as_pronoun(block, subject, random) or _with_owner(block, subject, random)
        ):
            clause.before[at] = changed
            rules.add("pronoun")
    predicate = clause.predicate
    is_copular = clause.form.verb.past == "بود" and not predicate[-1].verb
    has_owner = is_copular and _takes_owner(Block("predicate", predicate, 0))
    if has_owner and random.random() < RATES["pronoun_predicate"]:
        clause.predicate = (predicate[0], _other(subject, random))
        rules.add("pronoun")


def _is_replaceable(block: Block) -> bool:
    role, words, head = block
    return (
        role not in ("fixed", "modal", "adverb")
        and words[head].upos in ("NOUN", "PROPN", "PRON")
        and _unreplaceable().isdisjoint((words[head].text, words[0].text))
    )


def _as_pronoun(block: Block, subject: Person, random: Random) -> Block | None:
    """کتاب را -> آن را 'it'; به مریم -> به من 'to me'."""
    role, words, head = block
    chance = random.random()
    if role == "subject" and chance < RATES["pronoun_subject"]:
        is_thing = subject is Person.SG3 and random.random() < RATES["near_pronoun"]
        return Block(role, (_THIS if is_thing else pronoun(subject),), 0)
    if role == "marked_object" and chance < RATES["pronoun_object"]:
        return Block(role, (_stand_in(words[head], subject, random), _RA), 0)
    if role in _OBLIQUES and _has_plain_preposition(block) and chance < RATES["pronoun_oblique"]:
        is_personal = words[0].text in ("برای", "با") or is_person(words[head])
        stand_in = _other(subject, random) if is_personal and words[0].text != "در" else _THAT
        return Block(role, (words[0], stand_in), 1)
    return None


def _with_owner(block: Block, subject: Person, random: Random) -> Block | None:
    """کتابِ علی را -> کتابِ او را 'his book'."""
    role, words, head = block
    if role in _SET_PHRASES or not _takes_owner(block):
        return None
    if random.random() >= RATES["pronoun_possessor"]:
        return None
    owner = persons_in("other_person").draw(random)
    is_own = owner == subject and role != "subject"
    owned = (*words[:head], _with_ezafe(words[head]), _SELF if is_own else pronoun(owner))
    return Block(role, (*owned, _RA) if role == "marked_object" else owned, head)


def _has_plain_preposition(block: Block) -> bool:
    """One that a pronoun can follow, as in از او, but not in با دقت 'carefully'."""
    role, words, head = block
    is_manner = role == "adjunct" and words[0].text in ("با", "به") and not is_person(words[head])
    return head == 1 and words[0].text in WORD_LISTS["clitic_prepositions"] and not is_manner


def _stand_in(noun: Word, subject: Person, random: Random) -> Word:
    if is_person(noun):
        return _other(subject, random)
    return _THIS if random.random() < RATES["near_pronoun"] else _THAT


def _other(subject: Person, random: Random) -> Word:
    """Someone beside the subject, or else the reflexive: خود را دیدم, never مرا دیدم."""
    person = persons_in("other_person").draw(random)
    return _SELF if person.ordinal == subject.ordinal and not person.is_third else pronoun(person)


def _with_ezafe(noun: Word) -> Word:
    glide = "ی" if not noun.ezafe and noun.text.endswith("ا") else ""
    return make_word(noun.text + glide, "NOUN", True)


def _takes_owner(block: Block) -> bool:
    noun = block.words[block.head]
    if noun.text in _unreplaceable() or _needs_complement(noun):
        return False
    if noun.upos != "NOUN" or any(
        word.upos in ("DET", "NUM") for word in block.words[: block.head]
    ):
        return False
    parts = analyze_nominal(noun.text)
    if noun.ezafe:
        return parts.owner is None
    return block.role == "marked_object" and parts.owner is None and not parts.ending


@lru_cache(maxsize=500_000)
def _needs_complement(noun: Word) -> bool:
    """An infinitive, as in برای ریختنِ خون 'for the spilling of blood'."""
    return any(form.tense == "infinitive" for form in analyze_verb(noun.text))


def _trimmed(block: Block, rules: set[str]) -> Block:
    """The phrase up to its head, with its را: در نشستِ خبریِ امروز -> در نشست."""
    role, words, head = block
    noun = words[head]
    tail = (_RA,) if role == "marked_object" else ()
    is_whole = head + 1 + len(tail) >= len(words)
    if is_whole or noun.upos != "NOUN" or not noun.ezafe or noun.text in _unreplaceable():
        return block
    if _needs_complement(noun) or (
        len(words) == head + 2 + len(tail) and words[head + 1].upos == "PRON"
    ):
        return block
    rules.add("trim_phrase")
    bare = make_word(without_ezafe(noun.text), "NOUN")
    return Block(role, (*words[:head], bare, *tail), head)

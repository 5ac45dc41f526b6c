"""Conversation is about me and you: verbs move to the first and second person, with agreement."""

from functools import cache
from itertools import pairwise
from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.subjunctive import make_subjunctive
from persenrich.enrich.tables import RATES, WORD_LISTS, table_cache
from persenrich.enrich.words import (
    PRONOUNS,
    Word,
    is_person,
    is_subjunctive,
    make_word,
    pronoun,
    verb_word,
)
from persenrich.text import ZWNJ, lexicon
from persenrich.text.nouns import CLITICS, SPOKEN_CLITICS, WRITTEN_CLITICS
from persenrich.text.person import Person
from persenrich.text.verbs import analyze_verb

_EACH_OTHER = ("هم", "یکدیگر", "همدیگر", "همدیگه")
_QUANTIFIERS = ("هر", "هیچ", "هرکس", f"هیچ{ZWNJ}کس", "کسی")


def can_be_personal(clause: Clause) -> bool:
    """Whether any person could be the subject of a sound clause. Prices rise, but I do not."""
    form, predicate = clause.form, clause.predicate
    texts = {word.text for word in predicate}
    if form.tense.endswith("imperative") or texts & WORD_LISTS["impersonal"]:
        return False
    if any(map(names_experiencer, words := clause.words())):
        return False
    if any(word.text in ("مرا", "منو", "ترا", "مارو") for word in words):
        return False  # These could not agree with a new subject.
    if any(a.text in ("با", "به", "از") and b.text in _EACH_OTHER for a, b in pairwise(words)):
        return False  # با هم 'together' needs its plural subject.
    if not form.person.is_third:
        return True
    if texts & WORD_LISTS["impersonal_elements"] or any(word.verb for word in predicate[:-1]):
        return False
    if any(b.role == "subject" and b.words[0].text in _QUANTIFIERS for b in clause.before):
        return False  # هر کس بیاید 'whoever comes'
    lemma = form.verb.lemma
    is_state = lemma in ("شد", "گردید", "گشت") or (lemma == "بود" and not predicate[-1].verb)
    if is_state and lemma != "بود" and texts <= WORD_LISTS["done_to"]:
        return False  # It is said as 'they did'.
    if is_state and len(predicate) == 1 and texts <= WORD_LISTS["personal_states"]:
        # But what is good برای من 'for me' is a thing.
        return all(block.role in ("subject", "adverb", "modal") for block in clause.before)
    if (at := clause.find("subject")) is not None:
        subject = clause.before[at]
        if is_person(subject.words[subject.head]):
            is_name = subject.words[subject.head].upos == "PROPN"  # It may name a place or a thing.
            return not (is_state and (is_name or len(predicate) > 2))
        return (
            clause.find("marked_object") is not None
            and lemma in ("کرد", "داد")
            and not texts & WORD_LISTS["causing"]
        )
    if is_state or texts & WORD_LISTS["causing"]:
        return False
    has_agent = clause.find("marked_object", "modal") is not None or lemma in ("کرد", "زد")
    is_personal = lemma in WORD_LISTS["personal_verbs"] and not predicate
    return has_agent or is_personal or form.person.is_plural


@table_cache
def names_experiencer(word: Word) -> bool:
    """خوشم آمد 'I liked it' and یادت رفت 'you forgot' have their person on the noun."""
    hosts = (word.text.removesuffix(clitic) for clitic in CLITICS if word.text.endswith(clitic))
    stems = (host.removesuffix(f"{ZWNJ}ا").rstrip(ZWNJ) for host in hosts)
    return word.text not in lexicon.words() and not WORD_LISTS["experiences"].isdisjoint(stems)


def shift_persons(
    clauses: list[Clause], is_personal: list[bool], person: Person, random: Random, rules: set[str]
) -> None:
    """Give one person's clauses to another, all of them or none: می‌خواهد برود -> می‌خواهم بروم."""
    forms = [clause.known_form for clause in clauses]
    if forms[0] is None or not is_personal[0]:
        return
    if is_subjunctive(forms[0]) and not clauses[0].opener and clauses[0].find("modal") is None:
        return  # A plural command.
    if clauses[0].is_asked or not all(clause.is_link_sure for clause in clauses[1:]):
        return
    if clauses[1:] and clauses[0].is_participle():
        return
    was = forms[0].person
    if (was, person) == (Person.PL2, Person.SG2) and any(map(_has_plural_you, clauses)):
        return
    chain = [0]
    for at in range(1, len(clauses)):
        form = forms[at]
        if form is None or (form.person == was and clauses[at].relation == "acl"):
            return  # Whose clause this is cannot be told.
        if was.is_third and clauses[at].find("subject") is not None and is_personal[at]:
            if clauses[at].relation == "acl":
                return
            break
        if form.person == was:
            if not is_personal[at] or _is_impersonal(clauses[at]):
                return
            chain.append(at)
    if _is_impersonal(clauses[0]):
        if len(clauses) > 1:
            return
        _personalize_modal(clauses[0], person)
    for at in chain:
        move_to_person(clauses[at], person, random, rules, may_say_subject=at == 0)


def _has_plural_you(clause: Clause) -> bool:
    """تو would not agree with کارتان 'your work'. خودتان is made to agree."""
    texts = (word.text for word in clause.words() if word.upos != "PRON")
    return any(text.endswith(("تان", "تون")) and text not in lexicon.words() for text in texts)


def move_to_person(
    clause: Clause, person: Person, random: Random, rules: set[str], may_say_subject: bool = True
) -> None:
    """علی به خانه رفت -> من به خانه رفتم 'I went home'. The pronoun is mostly left unsaid."""
    if person != (was := clause.form.person):
        clause.verb = verb_word(clause.form._replace(person=person))
        rules.add("person")
    had_subject = clause.find("subject") is not None
    clause.drop_subject()
    clause.before = [_agreeing(block, was, person) for block in clause.before]
    clause.after = [_agreeing(block, was, person) for block in clause.after]
    clause.predicate = _agreeing(Block("", clause.predicate, 0), was, person).words
    if may_say_subject and random.random() < RATES["say_subject"]:
        clause.before.insert(0, Block("subject", (pronoun(person),), 0))
        rules.add("pronoun")
    elif had_subject:
        rules.add("drop_subject")


def _agreeing(block: Block, was: Person, person: Person) -> Block:
    """خودش follows the subject, and 'I saw me' becomes 'I saw him'."""
    swaps = _swaps(was, person)
    if was == person or swaps.keys().isdisjoint([word.text for word in block.words]):
        return block
    words = (swaps.get(word.text, word) if word.upos == "PRON" else word for word in block.words)
    return block._replace(words=tuple(words))


@cache
def _swaps(was: Person, person: Person) -> dict[str, Word]:
    own = ("خود" + clitics[was] for clitics in (WRITTEN_CLITICS, SPOKEN_CLITICS))
    swaps = dict.fromkeys(own, make_word("خود", "PRON"))
    if not person.is_third:
        overlapping = (other for other in Person if other.ordinal == person.ordinal)
        swaps |= {PRONOUNS[other]: pronoun(Person.SG3) for other in overlapping}
    return swaps


def _is_impersonal(clause: Clause) -> bool:
    form = clause.form
    return clause.find("modal") is not None and form.tense == "past" and form.person is Person.SG3


def _personalize_modal(clause: Clause, person: Person) -> None:
    """باید رفت 'one must go' -> باید برویم; می‌توان گفت 'one can say' -> می‌توانیم بگوییم."""
    at = clause.find("modal")
    assert at is not None
    modal = clause.before[at].words[0].text
    if modal in WORD_LISTS["impersonal_modals"]:
        word = verb_word(analyze_verb(modal + "د")[0]._replace(person=person))
        clause.before[at] = Block("modal", (word,), 0)
    make_subjunctive(clause, clause.form)

"""Conversation is about me and you: verbs move to the first and second person, with agreement."""

from functools import cache
from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.nominals import WRITTEN_CLITICS, analyze_nominal
from persenrich.enrich.rates import RATES
from persenrich.enrich.tables import WORD_LISTS, Choice
from persenrich.enrich.words import (
    PRONOUNS,
    Word,
    in_person,
    make_word,
    person_of,
    pronoun,
    verb_word,
)

SPEAKERS = Choice([(0, 44), (1, 30), (3, 11), (4, 12), (5, 3)])


def can_be_personal(clause: Clause) -> bool:
    """Whether a person could be the subject. Prices rise, but I do not."""
    if not (clause.verb and clause.verb.verb and clause.is_tiled):
        return False
    form, predicate = clause.verb.verb, clause.predicate
    if form.tense.endswith("imperative") or clause.relation == "acl":
        return False
    if any(block.role == "fixed" for block in clause.before):
        return False
    texts = {word.text for word in predicate}
    if texts & WORD_LISTS["impersonal"]:
        return False
    if form.person < 3 or clause.find("marked_object") is not None:
        return True
    if texts & WORD_LISTS["impersonal_elements"]:
        return False
    if form.verb.lemma in WORD_LISTS["personal_verbs"] and not predicate:
        return True
    if form.verb.past == "بود" and len(predicate) == 1 and predicate[0].upos == "ADJ":
        return True
    if (at := clause.find("subject")) is None:
        is_passive = form.verb.past in ("شد", "گردید") and any(word.verb for word in predicate)
        return not is_passive
    subject = clause.before[at].words[clause.before[at].head]
    if subject.upos in ("PRON", "PROPN"):
        return subject.text not in ("این", "آن")
    stem = analyze_nominal(subject.text).stem
    is_plural_person = stem.endswith("ان") and stem[:-2] in WORD_LISTS["people"]
    return stem in WORD_LISTS["people"] or is_plural_person or form.verb.past == "کرد"


def move_to_person(
    clause: Clause, person: int, random: Random, rules: set[str], may_say_subject: bool = True
) -> None:
    """علی به خانه رفت -> من به خانه رفتم 'I went home'. The pronoun is mostly left unsaid."""
    assert clause.verb and clause.verb.verb
    if person != (was := person_of(clause.verb.verb)):
        clause.verb = verb_word(in_person(clause.verb.verb, person))
        rules.add("person")
    clause.drop_subject()
    clause.before = [_agreeing(block, was, person) for block in clause.before]
    if may_say_subject and random.random() < RATES["say_subject"]:
        clause.before.insert(0, Block("subject", (pronoun(person),), 0))


def _agreeing(block: Block, was: int, person: int) -> Block:
    """خودش follows the subject, and 'I saw me' becomes 'I saw him'."""
    swaps = _swaps(was, person)
    if was == person or swaps.keys().isdisjoint([word.text for word in block.words]):
        return block
    words = (swaps.get(word.text, word) if word.upos == "PRON" else word for word in block.words)
    return block._replace(words=tuple(words))


@cache
def _swaps(was: int, person: int) -> dict[str, Word]:
    swaps = {"خود" + WRITTEN_CLITICS[was]: make_word("خود", "PRON")}
    if person % 3 != 2:
        swaps |= {PRONOUNS[same]: pronoun(2) for same in (person % 3, person % 3 + 3)}
    return swaps

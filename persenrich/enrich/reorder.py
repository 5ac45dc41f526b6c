"""Spoken word order: phrases after the verb, at each role's own rate, and scrambling before it."""

import re
from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.persons import is_person
from persenrich.enrich.rates import RATES
from persenrich.enrich.tables import WORD_LISTS
from persenrich.enrich.words import Word

# The share said after the verb: the mean of the published rate and the informal treebank's.
POSTPOSED = {
    "goal": 0.65,
    "caused_goal": 0.68,
    "complement": 0.20,
    "adjunct": 0.17,
    "addressee": 0.11,
    "source": 0.08,
    "adverb": 0.08,
    "marked_object": 0.05,
    "object": 0.03,
    "subject": 0.03,
}

# تحقیق، انتخاب، استفاده، مبارزه، پرسش
_VERBAL_NOUN = re.compile("ت..ی.|ا.ت.ا.|است..ا.ه?|م.ا..ه|.{3,}ش")
_LIGHT_VERBS = ("کرد", "داد", "زد", "خورد")


def reorder(clause: Clause, random: Random, rules: set[str]) -> None:
    """به خانه رفتم -> رفتم خانه 'I went home'; علی کتاب را خرید -> کتاب را علی خرید."""
    before = clause.before
    if len(before) > 1 and random.random() < RATES["scramble"]:
        at = random.randrange(len(before) - 1)
        if before[at].role in POSTPOSED and before[at + 1].role in POSTPOSED:
            before[at : at + 2] = before[at + 1], before[at]
            rules.add("scramble")
    for block in before.copy():
        if random.random() < POSTPOSED.get(block.role, 0) and _can_follow_verb(block):
            before.remove(block)
            clause.after.append(block)
            rules.add("postpose")


def drop_goal_prepositions(clause: Clause, random: Random, rules: set[str]) -> None:
    """رفتم به خانه -> رفتم خانه; a goal that is a person keeps its به."""
    for at, (role, words, head) in enumerate(clause.after):
        is_place = (
            role.endswith("goal")
            and head == 1
            and (words[1].upos == "PROPN" or not is_person(words[1]))
        )
        if is_place and words[0].text == "به" and random.random() < RATES["bare_goal"]:
            clause.after[at] = Block(role, words[1:], 0)
            rules.add("bare_goal")


def is_separable(element: Word, verb: Word) -> bool:
    """Only a noun that names an event can leave its light verb (Karimi-Doostan 2011)."""
    if element.upos != "NOUN" or not verb.verb or verb.verb.verb.lemma not in _LIGHT_VERBS:
        return False
    is_listed = element.text in WORD_LISTS["predicative_nouns"]
    return is_listed or bool(_VERBAL_NOUN.fullmatch(element.text))


def _can_follow_verb(block: Block) -> bool:
    return WORD_LISTS["question_words"].isdisjoint([word.text for word in block.words])

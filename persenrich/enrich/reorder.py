"""Spoken word order: phrases after the verb, at each role's own rate, and scrambling before it."""

import re
from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.tables import RATES, WORD_LISTS, table_cache
from persenrich.enrich.words import Word, is_person

# تحقیق، انتخاب، استفاده، مبارزه، پرسش
_VERBAL_NOUN = re.compile("ت..ی.|ا.ت.ا.|است..ا.ه?|م.ا..ه|.{3,}ش")
_SCRAMBLED = ("subject", "marked_object", "adverb", "adjunct", "source", "addressee", "complement")
_LONGEST_POSTPOSED = 5


@table_cache
def postposing_rates() -> dict[str, float]:
    """The share of each role that is said after the verb."""
    parts = ((*name.partition("_"), rate) for name, rate in RATES.items())
    return {role: rate for rule, _, role, rate in parts if rule == "postpose"}


def reorder(clause: Clause, is_last: bool, random: Random, rules: set[str]) -> None:
    """به خانه رفتم -> رفتم خانه 'I went home'; علی کتاب را خرید -> کتاب را علی خرید."""
    before, postposed = clause.before, postposing_rates()
    idiom = before[-1] if before and clause.is_idiom(before[-1]) else None
    if len(before) > 1 and not idiom and random.random() < RATES["scramble"]:
        at = random.randrange(len(before) - 1)
        if _can_swap(before[at], before[at + 1]):
            before[at : at + 2] = before[at + 1], before[at]
            rules.add("scramble")
    for block in before.copy():
        if (
            random.random() < postposed.get(block.role, 0)
            and block is not idiom
            and _can_move(block)
            and _can_follow_verb(block, clause, is_last)
        ):
            before.remove(block)
            clause.after.append(block)
            rules.add("postpose")


def drop_goal_prepositions(clause: Clause, random: Random, rules: set[str]) -> None:
    """رفتم به خانه -> رفتم خانه; a goal that is a person keeps its به."""
    for at, (role, words, head) in enumerate(clause.after):
        is_place = (
            role.endswith("goal")
            and head == 1
            and (words[1].upos == "PROPN" or words[1].text in WORD_LISTS["places"])
        )
        if is_place and words[0].text == "به" and random.random() < RATES["bare_goal"]:
            clause.after[at] = Block(role, words[1:], 0)
            rules.add("bare_goal")


def is_separable(element: Word, verb: Word) -> bool:
    """Only a noun that names an event can leave its light verb (Karimi-Doostan 2011)."""
    if (
        element.upos != "NOUN"
        or not verb.verb
        or verb.verb.verb.lemma not in WORD_LISTS["light_verbs"]
    ):
        return False
    is_listed = element.text in WORD_LISTS["predicative_nouns"]
    return is_listed or bool(_VERBAL_NOUN.fullmatch(element.text))


def _can_swap(first: Block, second: Block) -> bool:
    """A phrase with a preposition may belong to the noun before it, unless را closes that."""
    if not all(block.role in _SCRAMBLED and _can_move(block) for block in (first, second)):
        return False
    return second.words[0].upos != "ADP" or first.role in ("marked_object", "adverb")


def _can_follow_verb(block: Block, clause: Clause, is_last: bool) -> bool:
    """What follows the verb is short, and must not seem to open the next clause."""
    role, words, _ = block
    if any(word.upos == "CCONJ" for word in words):
        return False  # It may be the end of one clause and the start of the next.
    if role.endswith("goal"):
        return True
    if len(words) > _LONGEST_POSTPOSED or words[-1].text in ("هم", "نیز"):
        return False
    if words[0].upos == "ADP":
        return True
    if role in ("subject", "object"):
        is_light = len(words) == 1 and (role == "object" or is_person(words[0]))
        return is_last and is_light and not clause.after
    return is_last


def _can_move(block: Block) -> bool:
    texts = [word.text for word in block.words]
    is_degree = block.role == "adverb" and texts[-1] in WORD_LISTS["degree_words"]
    is_bound = texts[0] in ("توسط", "بلکه")  # An agent often belongs to a verbal noun.
    is_bound |= texts[0] == "بی"  # بی ارزش is an adjective typed as two words.
    is_bound |= block.role == "adverb" and texts[-1] in WORD_LISTS["goal_adverbs"]  # بالا رفت
    is_bound |= block.role == "adverb" and block.words[block.head].upos == "ADJ"  # خوب بازی کرد
    return not (is_degree or is_bound) and WORD_LISTS["question_words"].isdisjoint(texts)

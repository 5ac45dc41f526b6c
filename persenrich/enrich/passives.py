"""Speech avoids the passive, and says that 'they' did it."""

from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.tables import RATES, WORD_LISTS
from persenrich.enrich.words import OBJECT_MARKER, is_subjunctive, verb_word
from persenrich.text.nouns import analyze_nominal
from persenrich.text.person import Person
from persenrich.text.verbs import verb_named

_DO = verb_named("کرد")


def say_they_did(clause: Clause, random: Random, rules: set[str]) -> None:
    """دزد گرفته شد -> دزد را گرفتند 'they caught the thief'; ارسال شد -> ارسال کردند."""
    form = clause.form
    if form.verb.lemma not in ("شد", "گردید") or not clause.predicate or not form.person.is_third:
        return
    *rest, last = clause.predicate
    is_listed = not rest and last.text in WORD_LISTS["done_to"]
    verb = last.verb.verb if last.verb else _DO if is_listed else None
    at = clause.find("subject")
    if not verb or at is None or is_subjunctive(form) or clause.find("modal") is not None:
        return
    if verb.lemma in ("داشت", "دانست") or not _is_definite(clause.before[at]):
        return
    has_agent = any(word.text in ("توسط", "وسیله", "سوی", "خود") for word in clause.words())
    if not has_agent and random.random() < RATES["they_did"]:
        _, words, head = clause.before[at]
        clause.before[at] = Block("marked_object", (*words, OBJECT_MARKER), head)
        clause.predicate = tuple(rest) if last.verb else clause.predicate
        clause.verb = verb_word(form._replace(verb=verb, person=Person.PL3))
        rules.add("they_did")


def _is_definite(subject: Block) -> bool:
    first, last = subject.words[0], subject.words[-1]
    is_pointed = first.upos in ("NOUN", "PROPN") or first.text in ("این", "آن")
    return is_pointed and last.text not in ("هم", "نیز") and not analyze_nominal(last.text).ending

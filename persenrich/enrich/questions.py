"""The questions that a statement answers."""

from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.tables import PHRASES, RATES, WORD_LISTS
from persenrich.enrich.words import OBJECT_MARKER, Word, is_person, make_word
from persenrich.text.person import Person

_IT = make_word("آن", "PRON")
_PLACE_PREPOSITIONS = ("در", "توی", "روی", "زیر", "کنار", "پشت", "داخل")


def ask(clause: Clause, random: Random) -> None:
    """کتاب را خرید -> چی را خرید 'what did he buy?'; رفتی -> چرا رفتی 'why did you go?'."""
    clause.relation = "question"
    is_copular = clause.form.verb.past == "بود" and not clause.predicate[-1].verb
    if clause.form.negated:  # What did not happen is asked about with 'why'.
        _ask_reason(clause, random)
        return
    if is_copular and random.random() < RATES["ask_predicate"] and _ask_predicate(clause):
        return
    asked = [
        (at, words)
        for at, block in enumerate(clause.before)
        if (words := _question_for(block, clause.form.person))
    ]
    if asked and random.random() < RATES["ask_phrase"]:
        at, words = random.choice(asked)
        clause.before[at] = Block("fixed", words, 0)
    else:
        _ask_reason(clause, random)


def _ask_reason(clause: Clause, random: Random) -> None:
    clause.before.insert(0, Block("fixed", _word(PHRASES["ask_reason"].draw(random)), 0))


def _ask_predicate(clause: Clause) -> bool:
    """سقفِ وام ده میلیون است -> سقفِ آن چقدر است 'how much is its ceiling?'."""
    first, last = clause.predicate[0], clause.predicate[-1]
    if first.upos == "NUM" and first.text != "یک":
        is_code = len(first.digits) > 4 and not first.digits[1].isdigit() and "-" in first.digits
        text = "چند" if is_code else "چقدر"
    elif first.text in _PLACE_PREPOSITIONS or first.text in WORD_LISTS["goal_adverbs"]:
        text = "کجا"
    elif first.upos in ("NOUN", "PROPN"):
        text = "کی" if is_person(first) or not clause.form.person.is_third else "چی"
    elif last.upos == "ADJ" and first.upos != "ADP":
        text = "چطور"
    else:
        return False
    clause.predicate, clause.after = _word(text), []
    clause.before = [_shortened(block) for block in clause.before if block.role == "subject"]
    return True


def _shortened(subject: Block) -> Block:
    role, words, head = subject
    is_chain = not head and len(words) > 1 and all(word.upos == "NOUN" for word in words)
    if is_chain and words[head].text not in WORD_LISTS["relational_nouns"]:
        return Block(role, (words[head], _IT), 0)
    return subject


def _question_for(block: Block, person: Person) -> tuple[Word, ...]:
    role, words, head = block
    noun = words[head]
    if noun.text.startswith("خود") or noun.text in WORD_LISTS["relational_nouns"]:
        return ()
    who = _word("کی" if is_person(noun) else "چی")
    if role == "subject":
        return who if person is Person.SG3 else ()
    if role == "marked_object":
        return (*who, OBJECT_MARKER)
    if role == "object" and words[0].upos == "NUM" and words[0].text != "یک":
        is_amount = words[1:] and words[1].text in WORD_LISTS["units"]
        return _word("چقدر" if is_amount else "چند تا")
    if role == "object":
        return who
    if role.endswith("goal") and (noun.upos == "PROPN" or noun.text in WORD_LISTS["places"]):
        return _word("کجا")
    if role in ("adverb", "adjunct") and noun.text in WORD_LISTS["when_words"]:
        return _word("کی") if words[0].upos != "ADP" or words[0].text == "در" else ()
    if role in ("complement", "addressee", "source") and head == 1:
        return (words[0], *who) if words[0].text in ("به", "از", "با", "برای") else ()
    return ()


def _word(text: str) -> tuple[Word, ...]:
    return (make_word(text, "ADV"),)

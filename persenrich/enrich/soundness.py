"""Whether a clause's parse can be trusted enough to rebuild it.

The parser misses about one arc in six, and a rule that acts on a wrong arc makes nonsense. So it
must be sure of every word, and the words must bear the tree out: every block has the shape of its
role, and the roles make a clause.
A clause that fails still gets its spoken word forms, which need no tree.
"""

from itertools import pairwise

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.tables import WORD_LISTS
from persenrich.enrich.wording import join_phrases
from persenrich.enrich.words import PERSON_OF, Word, is_person
from persenrich.text import lexicon
from persenrich.text.nouns import analyze_nominal, without_ezafe
from persenrich.text.person import Person

_NOUNS = frozenset(("NOUN", "PROPN", "PRON"))
_CANNOT_END = frozenset(("ADP", "CCONJ", "SCONJ", "DET"))
_NOMINAL_ROLES = ("subject", "object", "marked_object")
_SHORTEST_COMPOUND = 6  # Shorter pairs of words make a third by chance.
_LONGEST_PREDICATE = 6
_LONGEST_ADVERB = 2
_LONGEST_CLAUSE = 14  # The longer the clause, the likelier that some arc is wrong.


def is_sound(clause: Clause) -> bool:
    form = clause.known_form
    if not (form and clause.is_tiled) or len(clause.predicate) > _LONGEST_PREDICATE:
        return False
    if clause.doubted or len(clause.words()) > _LONGEST_CLAUSE or not _is_one_verb(clause):
        return False
    if form.colloquial and clause.verb and lexicon.has_tag(clause.verb.text, "AJ"):
        return False  # نرم is 'soft' more often than 'that I not go'.
    blocks = clause.before + clause.after
    roles = [block.role for block in blocks]
    if roles.count("subject") > 1 or roles.count("object") + roles.count("marked_object") > 1:
        return False
    if form.verb.past in ("بود", "کرد", "شد") and not clause.predicate:
        return False
    if clause.after and clause.after[0].words[0].text in WORD_LISTS["subordinators"]:
        return False
    if "subject" in roles and not _agrees(blocks[roles.index("subject")], form.person):
        return False
    if "subject" not in roles and form.person.is_third and any(map(_may_hide_subject, blocks)):
        return False
    if "subject" not in roles and form.person.is_third and "object" in roles and clause.predicate:
        return False  # A compound verb seldom has a bare object too.
    if not all(map(_has_its_shape, blocks)) or _has_stray_pronoun(clause):
        return False
    return not _parts_a_phrase(clause)


def _has_stray_pronoun(clause: Clause) -> bool:
    """A bare من outside the subject is a subject that the parser missed."""
    phrases = [block.words for block in clause.before + clause.after if block.role != "subject"]
    return any(
        words[0].text in PERSON_OF and words[0].upos == "PRON" and words[-1].text != "را"
        for words in (*phrases, clause.predicate[:-1])
        if words
    )


def _parts_a_phrase(clause: Clause) -> bool:
    """The tree may cut a set phrase, صد در صد, or a compound typed as two words, پیش بینی."""
    phrases = [*(block.words for block in clause.before), clause.predicate]
    for first, second in pairwise(filter(None, phrases)):
        last, following = first[-1], second[0].text
        if following in WORD_LISTS["compound_ends"]:
            return True
        if following == "از" and analyze_nominal(last.text).stem in WORD_LISTS["partitives"]:
            return True
        if following == "مرا" and last.upos == "NOUN":
            return True  # پسرِ مرا 'my son'
        joined = last.text + following
        if len(joined) >= _SHORTEST_COMPOUND and joined in lexicon.spellings():
            return True
    whole = join_phrases([word for words in phrases for word in words])
    return len(whole) != sum(len(join_phrases(list(words))) for words in phrases)


def _is_one_verb(clause: Clause) -> bool:
    """Of verbs, a predicate holds only participles; and it ends where a phrase can."""
    predicate = clause.predicate
    if predicate and (predicate[-1].ezafe or predicate[-1].upos in ("CCONJ", "SCONJ", "DET")):
        return False
    verbs = [word for word in predicate if word.upos in ("VERB", "AUX")]
    return all(word.verb and word.verb.tense == "perfect" for word in verbs) and _is_one_phrase(
        predicate[:-1]
    )


def _agrees(subject: Block, person: Person) -> bool:
    """Not so in ما خوشمان آمد 'we liked it', whose ما is a topic."""
    head = subject.words[subject.head]
    if len(subject.words) > 2 and any(word.upos == "PRON" for word in subject.words):
        return person.is_third
    return PERSON_OF.get(head.text, Person.SG3).ordinal == person.ordinal or head.text.startswith(
        "خود"
    )


def _may_hide_subject(block: Block) -> bool:
    """Ezafe is unwritten, so پسر دوچرخه را برداشت may be read as 'took the bicycle's son'."""
    role, words, _ = block
    if role == "marked_object" and words[0].upos in ("DET", "NUM") and not words[0].ezafe:
        words = words[1:]
    if role in ("adverb", "adjunct"):
        return len(words) > 1 and words[-2].ezafe and is_person(words[-1])  # یک روز مردم آمدند
    if not (role.endswith("object") and len(words) > 1 and words[0].ezafe):
        return False
    if role == "object":  # A definite one would have را: سطحِ مسابقات ارتقا پیدا کرد
        return not analyze_nominal(words[-1].text).ending
    if sum(word.upos == "NOUN" for word in words) > 2:
        return True  # A chain of nouns can be cut at any of them.
    if words[1].text == "آن":
        return True  # باد آن را برد 'the wind took it'
    nouns = [word for word in words[1:] if word.upos == "NOUN"]
    if not nouns or is_person(words[0]):
        return bool(nouns)
    # Animals, forces and firms act too: باد کلاه را برد 'the wind took the hat'.
    stem = analyze_nominal(words[0].text).stem
    is_part = stem in WORD_LISTS["owned"] or stem in WORD_LISTS["relational_nouns"]
    return not (is_part or is_person(nouns[0]))


def _has_its_shape(block: Block) -> bool:
    role, words, head = block
    if role == "modal":
        return True
    if role == "fixed" or any(word.upos in ("VERB", "SCONJ") for word in words):
        return False
    last = words[-1]
    if last.ezafe or (last.upos in _CANNOT_END and last.text != "را") or words[0].upos == "CCONJ":
        return False
    if last.text.endswith("ای") and without_ezafe(last.text) != last.text:
        return False  # آقای and کتاب‌های show an Ezafe that the tagger missed.
    if role in _NOMINAL_ROLES:
        return words[0].upos != "ADP" and words[head].upos in _NOUNS and _is_one_phrase(words)
    if role == "adverb" and words[head].upos in _NOUNS:
        return words[head].text in WORD_LISTS["adverbial_nouns"]
    return _is_one_phrase(words) and not (role == "adverb" and len(words) > _LONGEST_ADVERB)


def _is_one_phrase(words: tuple[Word, ...]) -> bool:
    """A noun that follows a noun or adjective with no Ezafe between starts another phrase."""
    return not any(
        first.upos in (*_NOUNS, "ADJ") and not first.ezafe and second.upos == "NOUN"
        for first, second in pairwise(words)
    )

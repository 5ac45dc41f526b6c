"""The small words of conversation, which formal writing has almost none of."""

from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.tables import PHRASES, RATES
from persenrich.enrich.words import Word, make_word
from persenrich.text.nouns import analyze_nominal

_INDEFINITE_ROLES = ("object", "complement", "adjunct")
_ONE = make_word("یک", "NUM")


def add_small_words(clause: Clause, random: Random, rules: set[str]) -> None:
    """کتابی خریدم -> دیگه یک کتابی خریدم; خوب است -> خیلی خوب است 'it is very good'."""
    lemma, predicate = clause.form.verb.past, clause.predicate
    has_adverb = clause.find("adverb") is not None
    if lemma in ("بود", "شد") and predicate:
        is_gradable = len(predicate) == 1 and predicate[0].upos == "ADJ" and not has_adverb
        if (
            is_gradable
            and random.random()
            < RATES["intensifier" if lemma == "بود" else "intensifier_of_change"]
        ):
            clause.predicate = (_phrase("intensifier", random), *predicate)
            rules.add("small_word")
            return
        if _takes_one(predicate, random):
            clause.predicate = (_ONE, *predicate)
            rules.add("small_word")
    for at, (role, words, head) in enumerate(clause.before):
        starts_phrase = head == 0 or (head == 1 and words[0].upos == "ADP")
        if role in _INDEFINITE_ROLES and starts_phrase and _takes_one(words[head:], random):
            clause.before[at] = Block(role, (*words[:head], _ONE, *words[head:]), head + 1)
            rules.add("small_word")
    if not has_adverb and clause.find("fixed") is None and random.random() < RATES["adverb"]:
        adverb = _phrase("adverb", random)
        subject = clause.before[0] if clause.find("subject") == 0 else None
        if adverb.text != "هم" or (subject and subject.words[-1].text not in ("هم", "نیز")):
            clause.before.insert(int(bool(subject)), Block("adverb", (adverb,), 0))
            rules.add("small_word")


def frame_utterance(said: list[str], first: Clause, random: Random, rules: set[str]) -> None:
    """رفتم -> خب رفتم دیگه 'well, I went, you know'."""
    if not first.opener and random.random() < RATES["opener"]:
        kind = "command_opener" if first.relation == "imperative" else "opener"
        said.insert(0, PHRASES[kind].draw(random))
        rules.add("discourse_word")
    if random.random() < RATES["closer"]:
        said.append(PHRASES["closer"].draw(random))
        rules.add("discourse_word")


def _phrase(kind: str, random: Random) -> Word:
    return make_word(PHRASES[kind].draw(random), "ADV")


def _takes_one(words: tuple[Word, ...], random: Random) -> bool:
    """A singular noun phrase that ends in the indefinite ی, which speech doubles with یه."""
    if words[0].upos != "NOUN" or analyze_nominal(words[0].text).plural:
        return False
    last = words[-1]
    is_marked = (
        not last.ezafe and last.upos in ("NOUN", "ADJ") and analyze_nominal(last.text).ending
    )
    return bool(is_marked) and len(words) <= 3 and random.random() < RATES["indefinite"]

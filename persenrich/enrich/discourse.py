"""The small words of conversation, which formal writing has almost none of."""

from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.nominals import analyze_nominal
from persenrich.enrich.rates import RATES
from persenrich.enrich.tables import read_choices
from persenrich.enrich.words import Word, make_word

PHRASES = read_choices("discourse.txt")

_ONE = make_word("یک", "NUM")


def add_small_words(clause: Clause, random: Random, rules: set[str]) -> None:
    """کتابی خریدم -> دیگه یک کتابی خریدم; خوب است -> خیلی خوب است 'it is very good'."""
    assert clause.verb and clause.verb.verb
    is_copular = clause.verb.verb.verb.past in ("بود", "شد")
    predicate = clause.predicate
    if is_copular and predicate and predicate[0].upos == "ADJ":
        has_degree = clause.before and clause.before[-1].role == "adverb"
        rate = RATES["intensifier"] * (1 if clause.verb.verb.verb.past == "بود" else 0.3)
        if not has_degree and random.random() < rate:
            clause.predicate = (_phrase("intensifier", random), *predicate)
            rules.add("small_word")
    elif is_copular and predicate and _is_indefinite(predicate, random):
        clause.predicate = (_ONE, *predicate)
        rules.add("small_word")
    for at, (role, words, head) in enumerate(clause.before):
        if (
            role in ("object", "complement", "adjunct")
            and head < 2
            and (head == 0 or words[0].upos == "ADP")
        ):
            if _is_indefinite(words[head:], random):
                clause.before[at] = Block(role, (*words[:head], _ONE, *words[head:]), head + 1)
                rules.add("small_word")
    if random.random() < RATES["adverb"]:
        follows = bool(clause.before) and clause.before[0].role == "subject"
        adverb = _phrase("adverb", random)
        if follows or adverb.text != "هم":
            clause.before.insert(int(follows), Block("adverb", (adverb,), 0))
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


def _is_indefinite(words: tuple[Word, ...], random: Random) -> bool:
    """A singular noun phrase that ends in the indefinite ی, which speech doubles with یه."""
    if words[0].upos != "NOUN" or analyze_nominal(words[0].text).plural:
        return False
    last = words[-1]
    is_marked = (
        not last.ezafe and last.upos in ("NOUN", "ADJ") and analyze_nominal(last.text).ending
    )
    return bool(is_marked) and len(words) <= 3 and random.random() < RATES["indefinite"]

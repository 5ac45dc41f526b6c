"""`lm=enriched`: draw ways in which someone might say each sentence, and weight them."""

from random import Random

from persenrich.enrich.clauses import Clause, Sentence, split_by_tree
from persenrich.enrich.colloquial import speak
from persenrich.enrich.discourse import PHRASES, add_small_words, frame_utterance
from persenrich.enrich.moods import add_modal, personalize_modal, vary_mood
from persenrich.enrich.persons import SPEAKERS, can_be_personal, move_to_person
from persenrich.enrich.rates import RATES
from persenrich.enrich.recipes import SpeechRecipe, Variant
from persenrich.enrich.reorder import drop_goal_prepositions, reorder
from persenrich.enrich.shorten import shorten, use_pronouns
from persenrich.enrich.tables import WORD_LISTS
from persenrich.enrich.words import Word, is_subjunctive, person_of

_DROPPED_OPENERS = frozenset(("و", "که", "تا", "اینکه", "آنکه"))


def speech_variants(
    sentence: Sentence, recipe: SpeechRecipe, random: Random, source: int
) -> list[Variant]:
    """The original, then its variants. The weights sum to 1."""
    clauses = sentence.clauses(split_by_tree)
    personal = list(map(can_be_personal, clauses))
    share, draws = recipe.spoken_share, recipe.variants
    if recipe.speech_weighting:
        odds = share / (1 - share) * _speech_likeness(sentence.words)
        share = odds / (1 + odds)
        draws = max(1, round(draws * share))
    original = " ".join(clause.text() for clause in clauses)
    weights = {original: 1 - share}
    applied: dict[str, tuple[str, ...]] = {original: ()}
    for _ in range(draws if share else 0):
        rules: set[str] = set()
        text = _draw(clauses, personal, recipe, random, rules)
        weights[text] = weights.get(text, 0.0) + share / draws
        applied.setdefault(text, tuple(sorted(rules)))
    return [Variant(text, weight, applied[text], source) for text, weight in weights.items()]


def _speech_likeness(words: list[Word]) -> float:
    """A factor on the odds of the spoken variants: high for short sentences about me and you."""
    is_personal = any(
        (word.verb and word.verb.person < 3) or word.text in ("من", "تو", "شما") for word in words
    )
    names = sum(word.upos in ("PROPN", "NUM") for word in words)
    factor = RATES["w_personal"] if is_personal else 1.0
    return (
        factor * (12 / max(len(words), 6)) ** RATES["w_length"] * RATES["w_names"] ** min(names, 3)
    )


def _draw(
    clauses: list[Clause],
    personal: list[bool],
    recipe: SpeechRecipe,
    random: Random,
    rules: set[str],
) -> str:
    is_spoken = recipe.colloquial and random.random() < RATES["spoken_register"]
    utterances: list[str] = []
    said: list[str] = []
    first = clauses[0]
    shift: tuple[int, int] | None = None  # the person that the last clause had, and has now
    for at, written in enumerate(clauses):
        clause = written.copy()
        is_first = at == 0 or (recipe.split and _can_cut(clauses[at - 1], clause, random))
        if is_first and at:
            utterances += _finish(said, first, recipe, is_spoken, random, rules)
            said, shift = [], None
            clause.opener = tuple(w for w in clause.opener if w.text not in _DROPPED_OPENERS)
            rules.add("split")
        if is_first:
            first = clause
        form = clause.verb.verb if clause.verb else None
        if form:
            if recipe.persons:
                shift = _shift_person(clause, personal[at], shift, random, rules)
            is_main = is_first and not _is_subordinate(clause)
            if is_main and at and is_subjunctive(form) and clause.find("modal") is None:
                add_modal(clause, random)  # The word that called for the subjunctive was cut off.
            if recipe.shorten and clause.is_tiled:
                shorten(clause, random, rules)
            if recipe.moods and is_main and clause.is_tiled:
                vary_mood(clause, personal[at], random, rules)
            if recipe.pronouns and clause.is_tiled:
                use_pronouns(clause, random, rules)
            if recipe.discourse and is_spoken:
                add_small_words(clause, random, rules)
            if recipe.reorder:
                reorder(clause, random, rules)
                if is_spoken:
                    drop_goal_prepositions(clause, random, rules)
        said += speak(clause, random, rules) if is_spoken else [clause.text()]
    return "\n".join(utterances + _finish(said, first, recipe, is_spoken, random, rules))


def _is_subordinate(clause: Clause) -> bool:
    return any(word.text in WORD_LISTS["subordinators"] for word in clause.opener)


def _can_cut(before: Clause, clause: Clause, random: Random) -> bool:
    if before.relation == "advcl" and _is_subordinate(before) and not _is_subordinate(clause):
        return random.random() < RATES["split_condition"]
    is_coordinate = clause.relation in ("conj", "parataxis") or (
        clause.relation == "ccomp" and not clause.opener
    )
    return random.random() < RATES["split_coordinate" if is_coordinate else "split_subordinate"]


def _shift_person(
    clause: Clause,
    is_personal: bool,
    shift: tuple[int, int] | None,
    random: Random,
    rules: set[str],
) -> tuple[int, int] | None:
    """Move a clause to a new person, or keep it with the clause whose subject it shares."""
    assert clause.verb and clause.verb.verb
    person = person_of(clause.verb.verb)
    if shift and shift[0] == person and clause.find("subject") is None:
        if is_personal and shift[1] != person:
            move_to_person(clause, shift[1], random, rules, may_say_subject=False)
        return shift
    if not is_personal or random.random() >= RATES["shift_person"]:
        return person, person
    speaker = SPEAKERS.draw(random)
    personalize_modal(clause, speaker)
    move_to_person(clause, speaker, random, rules)
    return person, speaker


def _finish(
    said: list[str],
    first: Clause,
    recipe: SpeechRecipe,
    is_spoken: bool,
    random: Random,
    rules: set[str],
) -> list[str]:
    """The utterance, and perhaps a reply to it."""
    if not (recipe.discourse and is_spoken):
        return [" ".join(said)]
    frame_utterance(said, first, random, rules)
    if random.random() >= RATES["reply"]:
        return [" ".join(said)]
    rules.add("reply")
    return [" ".join(said), PHRASES["reply"].draw(random)]

"""`lm=enriched`: draw ways in which someone might say each sentence, and weight them."""

from itertools import pairwise
from random import Random

from persenrich.enrich.clauses import Clause, Sentence, split_by_tree
from persenrich.enrich.colloquial import attach_object, speak
from persenrich.enrich.discourse import add_small_words, add_turns, frame_utterance
from persenrich.enrich.latin import say_latin
from persenrich.enrich.moods import vary_mood
from persenrich.enrich.passives import say_they_did
from persenrich.enrich.persons import shift_persons
from persenrich.enrich.pronouns import use_pronouns
from persenrich.enrich.recipes import SpeechRecipe, Variant
from persenrich.enrich.reorder import drop_goal_prepositions, reorder
from persenrich.enrich.spoken_numbers import say_numbers
from persenrich.enrich.tables import RATES, persons_in
from persenrich.enrich.utterances import Group, Plan, group_clauses
from persenrich.enrich.words import Word


def speech_variants(
    sentence: Sentence, recipe: SpeechRecipe, random: Random, source: int
) -> list[Variant]:
    """The original, then its variants. The weights sum to 1."""
    clauses = sentence.clauses(split_by_tree)
    share, draws = recipe.spoken_share, recipe.variants
    if recipe.speech_weighting:
        odds = share / (1 - share) * _speech_likeness(sentence.words)
        share = odds / (1 + odds)
        draws = max(1, round(draws * share))
    original = " ".join(clause.text() for clause in clauses)
    weights = {original: 1 - share}
    applied: dict[str, tuple[str, ...]] = {original: ()}
    groups = group_clauses(clauses)
    for _ in range(draws if share else 0):
        rules: set[str] = set()
        text = _draw(groups, recipe, random, rules)
        weights[text] = weights.get(text, 0.0) + share / draws
        applied.setdefault(text, tuple(sorted(rules)))
    return [Variant(text, weight, applied[text], source) for text, weight in weights.items()]


def _speech_likeness(words: list[Word]) -> float:
    """A factor on the odds of the spoken variants: high for short sentences about me and you."""
    is_personal = any(
        (word.verb and not word.verb.person.is_third) or word.text in ("من", "تو", "شما")
        for word in words
    )
    names = sum(word.upos in ("PROPN", "NUM") for word in words)
    brevity: float = (12 / max(len(words), 6)) ** 0.25
    return (3 if is_personal else 1) * brevity * 0.85 ** min(names, 3)


def _draw(groups: list[Group], recipe: SpeechRecipe, random: Random, rules: set[str]) -> str:
    is_spoken = recipe.colloquial and random.random() < RATES["spoken_register"]
    cuts = [at for at in range(1, len(groups)) if recipe.split and random.random() < RATES["split"]]
    if cuts:
        rules.add("split")
    is_shifted = recipe.persons and random.random() < RATES["shift_person"]
    speaker = persons_in("speaker").draw(random)
    utterances: list[str] = []
    for start, end in pairwise([0, *cuts, len(groups)]):
        plans = [plan for group in groups[start:end] for plan in group]
        clauses = [plan.clause.copy() if plan.is_sound else plan.clause for plan in plans]
        first = clauses[0]
        link = first.opener[0].text if start and first.opener else ""
        if link == "که" or (link == "و" and random.random() >= RATES["and_after_split"]):
            clauses[0] = first.copy()
            clauses[0].opener = first.opener[1:]
        if is_shifted and plans[0].is_personal:
            shift_persons(clauses, [plan.is_personal for plan in plans], speaker, random, rules)
        said: list[str] = []
        for clause, plan in zip(clauses, plans, strict=True):
            if plan.is_sound:
                _rebuild(clause, plan, clauses, recipe, is_spoken, random, rules)
            words = clause.words()
            if recipe.latin and plan.has_latin:
                words = say_latin(words, random, rules)
            if recipe.numbers and plan.has_digits:
                words = say_numbers(words, random, rules)
            said += (
                speak(words, clause, random, rules) if is_spoken else [word.text for word in words]
            )
        if recipe.discourse and is_spoken:
            frame_utterance(said, clauses, plans[0].is_sound, random, rules)
        utterances.append(" ".join(said))
    if recipe.discourse and is_spoken:
        add_turns(utterances, clauses, random, rules)
    return "\n".join(utterances)


def _rebuild(
    clause: Clause,
    plan: Plan,
    utterance: list[Clause],
    recipe: SpeechRecipe,
    is_spoken: bool,
    random: Random,
    rules: set[str],
) -> None:
    """The steps that change one clause, in order. A new one goes here."""
    is_alone, is_short = len(utterance) == 1, len(utterance) <= 2
    if recipe.persons and is_alone and plan.is_main:
        say_they_did(clause, random, rules)
    # The modals and requests are spoken ones, and would jar with written verbs.
    has_moods = recipe.moods and (is_spoken or not recipe.colloquial)
    if has_moods and is_alone and plan.is_main and not plan.has_dependent:
        vary_mood(clause, plan.is_personal, random, rules)
    if recipe.pronouns and is_short and not plan.has_antecedent:
        use_pronouns(clause, random, rules)
    if recipe.discourse and is_spoken and is_short and plan.is_main:
        add_small_words(clause, plan.is_personal, random, rules)
    if recipe.reorder and not plan.has_dependent:
        reorder(clause, clause is utterance[-1], random, rules)
        if is_spoken:
            drop_goal_prepositions(clause, random, rules)
    if is_spoken and not plan.has_antecedent:
        attach_object(clause, random, rules)

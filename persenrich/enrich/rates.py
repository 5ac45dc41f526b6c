"""How often each rule applies, where it can. Chosen by perplexity on dev text."""

RATES = {
    "split": 0.8,
    # shorten
    "drop_adjunct": 0.45,
    "drop_subject": 0.3,
    "trim_phrase": 0.5,
    # pronouns
    "pronoun_subject": 0.3,
    "pronoun_object": 0.3,
    "pronoun_oblique": 0.3,
    "pronoun_possessor": 0.25,
    "pronoun_predicate": 0.2,
    # persons
    "shift_person": 0.75,
    "say_subject": 0.45,
    # moods; the first four exclude each other
    "imperative": 0.12,
    "modal": 0.2,
    "progressive": 0.04,
    "retense": 0.25,
    "negate": 0.1,
    "question": 0.1,
    # discourse
    "opener": 0.25,
    "closer": 0.025,
    "adverb": 0.18,
    "intensifier": 0.4,
    "indefinite": 0.35,
    "reply": 0.11,
    # reorder; the rates of each role are in reorder.py
    "scramble": 0.08,
    "bare_goal": 0.6,
    # colloquial
    "spoken_register": 0.95,
    "pronoun_clitic": 0.68,
    "reflexive_clitic": 0.65,
    "object_on_verb": 0.3,
    "copula_clitic": 0.92,
    "personal_copula_clitic": 0.5,
    "classifier": 0.6,
    "definite": 0.4,
}

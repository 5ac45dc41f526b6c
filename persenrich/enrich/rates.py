"""How often each rule applies, where it can. Chosen by perplexity on dev text."""

RATES = {
    # Utterances
    "split": 0.85,
    "w_personal": 3,
    "w_length": 0.7,
    "w_names": 0.7,
    # Shortening
    "drop_adjunct": 0.55,
    "drop_subject": 0.5,
    "trim_phrase": 0.6,
    # Pronouns
    "pronoun_subject": 0.3,
    "pronoun_object": 0.35,
    "pronoun_oblique": 0.35,
    "pronoun_possessor": 0.4,
    "object_on_verb": 0.3,
    # Persons
    "shift_person": 0.8,
    "say_subject": 0.3,
    # Moods
    "imperative": 0.1,
    "modal": 0.14,
    "progressive": 0.03,
    "retense": 0.25,
    "negate": 0.08,
    "question": 0.1,
    # Discourse
    "opener": 0.3,
    "closer": 0.04,
    "adverb": 0.14,
    "intensifier": 0.3,
    "indefinite": 0.3,
    "reply": 0.14,
    # Word order
    "scramble": 0.08,
    "bare_goal": 0.6,
    "f_verb": 0.12,
    "f_noun": 0.2,
    "f_adj": 0.06,
    "f_text": 0.62,
    "f_power": 0.85,
    "f_bare": 0.3,
    # Register
    "classifier": 0.6,
    "definite": 0.4,
    "pronoun_predicate": 0.2,
    "spoken_register": 0.95,
    "pronoun_clitic": 0.75,
    "reflexive_clitic": 0.65,
    "copula_clitic": 0.92,
    "personal_copula_clitic": 0.5,
}

"""Which words are forms of one word, and so can share what the corpus shows about them."""

from persenrich.text.letters import ZWNJ
from persenrich.text.verbs import analyze_verb

# Nouns and adjectives inflect at the end. Cutting here serves as well as finding their suffixes.
_STEM_LETTERS = 4


def stem_of(word: str) -> str:
    """می‌رم and رفتند have one stem, as have کتاب‌ها and کتابمو, and آدما and ادما."""
    if readings := analyze_verb(word):
        # می‌رم 'I go' could be the bare میرم 'I die', but few verbs are said bare.
        usual = min(readings, key=lambda form: (not form.verb.everyday, "bare" in form.tense))
        return f"verb {usual.verb.past}"
    return word.replace(ZWNJ, "").replace("آ", "ا")[:_STEM_LETTERS]

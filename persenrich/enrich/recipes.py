"""The settings of the two enrichment methods, and what they produce."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple

from asr.errors import InputError

MAX_VARIANTS = 1000


class Variant(NamedTuple):
    """One way to say a sentence. If it is said as several utterances, each has its own line."""

    text: str
    weight: float
    rules: tuple[str, ...]
    source: int  # the position of its tree in the input


@dataclass(frozen=True)
class PaperRecipe:
    """Motavallian and Komeily (2023): clauses, and every order of the verb's dependents."""

    permute: bool = True  # off gives the clause-split baseline that the paper compares with
    skip_punctuated: bool = True  # filter 1: leave clauses with a mark inside them
    min_words: int = 6  # filter 2: leave shorter clauses
    skip_misparsed: bool = True  # filter 3: leave clauses that the verb's dependents do not tile
    max_variants: int = 24  # past this many orders, a seeded sample of them
    valency: str | None = None  # a PerVallex file; without one, valency comes from the trees

    def __post_init__(self) -> None:
        _check_count("max_variants", self.max_variants)

    def for_corpus(self, words: int) -> "PaperRecipe":
        return self

    def for_variants(self) -> "PaperRecipe":
        return self


@dataclass(frozen=True)
class SpeechRecipe:
    """Weighted variants of each sentence, as people would say it."""

    reorder: bool = True  # phrases after the verb, and scrambled before it
    colloquial: bool = True  # spoken word forms and clitics
    split: bool = True  # clauses as utterances of their own
    pronouns: bool = True  # pronouns for noun phrases and possessors
    persons: bool = True  # verbs in the first and second person
    moods: bool = True  # questions, imperatives, negation, modals and other tenses
    discourse: bool = True  # discourse words and one-phrase replies
    numbers: bool = True  # other readings of numbers, and other amounts and dates
    latin: bool = True  # Latin words in Persian letters
    speech_weighting: bool = True  # more weight for sentences that already sound like speech
    word_forms: bool = True  # the model also knows spoken forms that no variant happened to use
    classes: bool = True  # words with like neighbours share what the corpus shows about them
    stems: bool = True  # and so do the forms of one word

    variants: int = 0  # the most drawn for a sentence; 0 is 12, and fewer for a large corpus
    spoken_share: float = 0.6  # of a typical sentence's weight; the original keeps the rest
    word_form_share: float = 0.2  # of the unigram distribution
    size_limit: float = 3.95  # times the n-grams of the unenriched model; 0 for no limit
    tables: str | None = None  # a folder of the user's words, pronunciations and rates

    def __post_init__(self) -> None:
        if self.tables:  # Workers may have another working directory.
            object.__setattr__(self, "tables", str(Path(self.tables).absolute()))
        _check_count("variants", self.variants or 1)
        for field in fields(self):
            if field.name.endswith("_share") and not 0 <= getattr(self, field.name) < 1:
                raise InputError(f"lm.{field.name} must be at least 0 and less than 1")
        if self.size_limit and not self.size_limit >= 1:
            raise InputError("lm.size_limit must be 1 or more, or 0 for no limit")

    def for_corpus(self, words: int) -> "SpeechRecipe":
        """The recipe with `variants` settled. More text shows more forms by itself."""
        usual = min(max(8_000_000 // max(words, 1), 2), 12)
        return replace(self, variants=self.variants or usual)

    def for_variants(self) -> "SpeechRecipe":
        """Less what shapes only the model, so that a sweep over that enriches once."""
        names = "word_forms", "classes", "stems", "word_form_share", "size_limit"
        return replace(self, **{name: getattr(SpeechRecipe, name) for name in names})


Recipe = PaperRecipe | SpeechRecipe


def _check_count(name: str, count: int) -> None:
    if not 1 <= count <= MAX_VARIANTS:
        raise InputError(f"lm.{name}={count} is out of range; choose from 1 to {MAX_VARIANTS}")

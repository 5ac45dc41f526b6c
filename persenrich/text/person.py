"""Who acts, or owns: person and number together, as verb endings and clitics mark them."""

from enum import IntEnum


class Person(IntEnum):
    """In the order of a paradigm, so that it indexes a row of six endings."""

    SG1 = 0  # من 'I'
    SG2 = 1  # تو 'you'
    SG3 = 2  # او 'he, she, it'
    PL1 = 3  # ما 'we'
    PL2 = 4  # شما 'you', plural or polite
    PL3 = 5  # آن‌ها 'they'

    def __init__(self, place: int) -> None:
        self.ordinal = place % 3 + 1  # first, second or third
        self.is_third = self.ordinal == 3
        self.is_plural = place > 2

"""The report's errors by kind: each system's, what it changed, and examples."""

from collections.abc import Iterator, Sequence
from itertools import product

from persenrich.experiment.kind_tables import (
    KindRow,
    change_table,
    count_table,
    example_table,
    kind_rows,
)
from persenrich.experiment.report.entrants import (
    Entrant,
    entrants,
    names_of_test_sets,
    ranked_by_wer,
)
from persenrich.experiment.report.table import Table
from persenrich.experiment.results import BASELINE, GREEDY, OTHER, SystemResult
from persenrich.score import SortedErrors

_COUNTS = (
    "Each word error has one kind. For a system whose language model is not known, the words that "
    "it lacks are among the rest."
)
_CHANGES = (
    "Before is the system that it is set against. An error is mended if only that one has an error "
    "on the word, and broken if only this one has. An error that both make may change its kind."
)


class _Kinds:
    """The systems of one test set whose errors are sorted."""

    def __init__(self, systems: Sequence[SystemResult], test_set: str) -> None:
        among, self.test_set = entrants(systems), test_set
        self._errors = {
            run.key: measured.kinds
            for run in systems
            if (measured := run.on(test_set)) and measured.kinds
        }
        self.sorted = [each for each in among if self.runs(each)]
        self.ranked = ranked_by_wer(self.sorted, test_set)
        self.rivals = {each: self._rival(each) for each in self.sorted}
        self.rows = {each.name: kind_rows(*self.paired(each)) for each in self.sorted}

    def runs(self, entrant: Entrant) -> list[SortedErrors]:
        return [self._errors[run.key] for run in entrant.runs if run.key in self._errors]

    def paired(self, entrant: Entrant) -> tuple[list[SortedErrors], list[SortedErrors]]:
        """Its runs, each beside its own baseline, or else beside every seed of its rival."""
        if not (rival := self.rivals[entrant]):
            return self.runs(entrant), []
        pairs = [
            (self._errors[run.key], self._errors[other.key])
            for run, other in product(entrant.runs, rival.runs)
            if run.baseline in (None, other.key) and {run.key, other.key} <= self._errors.keys()
        ]
        return [own for own, _ in pairs] or self.runs(entrant), [other for _, other in pairs]

    def _rival(self, entrant: Entrant) -> Entrant | None:
        if entrant.lm == GREEDY or entrant.system.baseline:
            return entrant.baseline(self.sorted)
        wanted = (
            e for e in self.ranked if (e.lm != OTHER if entrant.lm == OTHER else e.lm == GREEDY)
        )
        references = entrant.on(self.test_set)[0].references
        return next((e for e in wanted if e.on(self.test_set)[0].references == references), None)

    def against(self) -> dict[str, list[KindRow]]:
        pairs = ((each, rival) for each, rival in self.rivals.items() if rival)
        return {f"{each.name}, against {rival.name}": self.rows[each.name] for each, rival in pairs}

    def examples(self) -> Iterator[Sequence[str]]:
        """Of the best language model, and of each other recogniser; with headings first."""
        ours = sorted(self.ranked, key=lambda e: (e.lm in (GREEDY, OTHER), e.lm == BASELINE))[:1]
        for each in dict.fromkeys(ours + [e for e in self.ranked if e.lm == OTHER]):
            headings, *lines = example_table(*(side[0] for side in self.paired(each) if side))
            if each is ours[0]:
                yield ["system", *headings]
            yield from ([each.name, *line] for line in lines)


def kind_tables(systems: Sequence[SystemResult]) -> list[Table]:
    sets = _sorted_sets(systems)
    unknown = any(each.has_vocabulary for s in sets for e in s.sorted for each in s.runs(e))
    counts = _stacked({each.test_set: count_table(each.rows, unknown) for each in sets})
    changes = _stacked({each.test_set: change_table(each.against()) for each in sets})
    examples = _stacked({each.test_set: list(each.examples()) for each in sets})
    return [
        Table("kinds", "Errors by kind", counts, _COUNTS),
        Table("kinds_changed", "Kinds of error that were mended and broken", changes, _CHANGES),
        Table("kinds_examples", "Examples of each kind", examples, "The commonest of each."),
    ]


def kind_lines(systems: Sequence[SystemResult]) -> list[Sequence[object]]:
    """The lines of kinds.csv, or none if no errors are sorted."""
    lines: list[Sequence[object]] = [
        [entrant.name, each.test_set, rival and rival.name, *row]
        for each in _sorted_sets(systems)
        for entrant, rival in each.rivals.items()
        for row in each.rows[entrant.name]
        if any(count is not None for count in row[1:])
    ]
    return [["system", "test_set", "against", *KindRow._fields], *lines] if lines else []


def _sorted_sets(systems: Sequence[SystemResult]) -> list[_Kinds]:
    sets = (_Kinds(systems, name) for name in names_of_test_sets(systems))
    return [each for each in sets if each.sorted]


def _stacked(tables: dict[str, Sequence[Sequence[str]]]) -> list[list[str]]:
    headings = next((table[0] for table in tables.values()), [])
    lines = ([name, *line] for name, table in tables.items() for line in table[1:])
    return [["test set", *headings], *lines]

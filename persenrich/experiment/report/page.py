"""report.html: one file, with no script and nothing to fetch."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from asr.score import UtteranceScore
from persenrich.experiment.report.figures import Chart
from persenrich.experiment.report.markup import html_table
from persenrich.experiment.report.rows import names_of_test_sets
from persenrich.experiment.report.table import Table
from persenrich.experiment.report.verdict import caveats, ranked_by_wer, verdicts
from persenrich.experiment.results import SystemResult
from persenrich.experiment.score_tables import confusion_table, speaker_table

_EXAMPLES = 10
_RIGHT_TO_LEFT = re.compile("[\u0600-\u06ff]")
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>persenrich report</title>"""


def render_page(
    systems: Sequence[SystemResult], tables: Sequence[Table], charts: Sequence[Chart]
) -> str:
    style = (Path(__file__).parent / "data" / "report.css").read_text(encoding="utf-8")
    parts = [
        f"{_HEAD}<style>{style}</style></head><body><h1>Which language model is best?</h1>",
        *(f'<p class="verdict">{escape(text)}</p>' for text in verdicts(systems)),
        *(f'<p class="caveat">{escape(text)}</p>' for text in caveats(systems)),
        *_results(tables),
        f'<div class="charts">{"".join(map(_chart, charts))}</div>',
        *_rule_counts(systems),
        *(part for name in names_of_test_sets(systems) for part in _changes(systems, name)),
        *_provenance(systems),
        "</body></html>\n",
    ]
    return "\n".join(parts)


def _results(tables: Sequence[Table]) -> Iterator[str]:
    for table in tables[:1]:
        yield f"<h2>{escape(table.title)}</h2>{html_table(table)}"
    yield from (_folded(table.title, html_table(table)) for table in tables[1:])


def _chart(chart: Chart) -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(chart.svg.encode()).decode()
    return (
        f'<figure><h2>{chart.title}</h2><img alt="{chart.title}" src="{source}">'
        f'<figcaption class="caption">{chart.caption}</figcaption></figure>'
    )


def _rule_counts(systems: Sequence[SystemResult]) -> Iterator[str]:
    recipes = {system.series: system.rules for system in systems if system.rules}
    if recipes:
        yield '<h2>Rules applied</h2><p class="caption">Variants that each rule had a part in.</p>'
    for series, rules in recipes.items():
        most = max(rules.values())
        lines = "".join(
            f'<div class="rule"><bdi>{escape(rule)}</bdi><span>{count:,}</span>'
            f'<div class="bar" style="width:{100 * count / most:.0f}%"></div></div>'
            for rule, count in sorted(rules.items(), key=lambda item: -item[1])
        )
        yield _folded(series, f'<div class="rules">{lines}</div>', is_open=len(recipes) <= 2)


def _changes(systems: Sequence[SystemResult], test_set: str) -> Iterator[str]:
    """The utterances that the best model with a baseline changed most."""
    scored = {system.key: (system, score) for system, score in ranked_by_wer(systems, test_set)}
    contrast = next((pair for pair in scored.values() if pair[0].baseline in scored), None)
    if contrast is None:
        return
    (system, after), (baseline, before) = contrast, scored[contrast[0].baseline or ""]
    pairs = list(zip(before.utterances, after.utterances, strict=True))
    yield f"<h2>What {escape(system.name)} changed on <bdi>{escape(test_set)}</bdi></h2>"
    yield (
        '<p class="caption">Each column has the reference above and the recognised word below: '
        '<span class="S">substituted</span>, <span class="D">deleted</span> or '
        '<span class="I">inserted</span>.</p>'
    )
    for title, sign in (("Fixed", 1), ("Broken", -1)):
        gains = [(sign * (old.words.errors - new.words.errors), old, new) for old, new in pairs]
        changed = sorted((gain for gain in gains if gain[0] > 0), key=lambda gain: -gain[0])
        yield f"<h3>{title}: {len(changed)} of {len(pairs)} utterances</h3>"
        for _, old, new in changed[:_EXAMPLES]:
            lines = _aligned(baseline.name, old) + _aligned(system.name, new)
            yield f'<div class="utterance"><bdi class="id">{escape(new.id)}</bdi>{lines}</div>'
    if len(after.by_speaker()) > 1:
        table = speaker_table({baseline.name: before, system.name: after})
        yield _folded("WER by speaker", html_table(Table("", "", table)))
    yield _folded("Commonest errors", html_table(Table("", "", confusion_table(after))))


def _aligned(name: str, utterance: UtteranceScore) -> str:
    cells = "".join(
        f'<span class="word {escape(kind)}"><span>{escape(said) or "·"}</span>'
        f"<span>{escape(heard) or '·'}</span></span>"
        for kind, said, heard in utterance.alignment
    )
    script = 'dir="rtl" lang="fa"' if _RIGHT_TO_LEFT.search(cells) else 'dir="ltr"'
    errors = utterance.words.errors
    label = f"{escape(name)}<br>{errors} error{'s' * (errors != 1)}"
    return f'<div class="label">{label}</div><div class="words" {script}>{cells}</div>'


def _provenance(systems: Sequence[SystemResult]) -> Iterator[str]:
    yield "<h2>Settings, inputs and versions</h2>"
    for system in systems:
        text = json.dumps(system.provenance, ensure_ascii=False, indent=2)
        yield _folded(system.name, f"<pre>{escape(text)}</pre>")


def _folded(title: str, html: str, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary>{escape(title)}</summary>{html}</details>"

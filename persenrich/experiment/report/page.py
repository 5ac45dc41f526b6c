"""report.html: one file that fetches nothing from a network, and reads without its script."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from persenrich.experiment.names import without_folders
from persenrich.experiment.report.canvas import Chart
from persenrich.experiment.report.documents import Prose
from persenrich.experiment.report.entrants import Entrant, entrants, names_of_test_sets
from persenrich.experiment.report.markup import html_table
from persenrich.experiment.report.recordings import CLIPS_FILE, Sources, clips_script
from persenrich.experiment.report.table import Table
from persenrich.experiment.report.utterances import Transcripts, marked_word
from persenrich.experiment.results import OTHER, SystemResult
from persenrich.experiment.score_tables import confusion_table, speaker_table

_DATA = Path(__file__).parent / "data"
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
 style-src 'unsafe-inline'; media-src 'self' file: data:; script-src {scripts}">
<title>persenrich report</title><style>{style}</style></head><body>"""


def page_files(
    systems: Sequence[SystemResult],
    tables: Sequence[Table],
    charts: Sequence[Chart],
    prose: Prose,
    sources: Sources,
    is_embedded: bool,
) -> dict[str, str]:
    """The page, and the file beside it that says where the clips lie, so that the page does not."""
    among = entrants(systems)
    sets = list(filter(None, (Transcripts.of(among, n) for n in names_of_test_sets(systems))))
    urls = {
        each.stamp: [own.get(utterance.id) for utterance in each.utterances]
        for each in sets
        if (own := sources.get(each.test_set))
    }
    files = {CLIPS_FILE: clips_script(urls)} if urls and not is_embedded else {}
    script = clips_script(urls) * is_embedded + (_DATA / "report.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    allowed = f"'sha256-{digest}'" + " 'self' file:" * bool(files)
    has_others = any(each.lm == OTHER for each in among)
    parts = [
        _HEAD.format(scripts=allowed, style=(_DATA / "report.css").read_text(encoding="utf-8")),
        "<h1>Which language model is best?</h1>",
        *(f'<p class="verdict">{escape(text)}</p>' for text in prose.verdicts),
        *(f'<p class="caveat">{escape(text)}</p>' for text in prose.caveats),
        *(f"<h2>{escape(table.title)}</h2>{html_table(table)}" for table in tables[:1]),
        *(_folded(t.title, html_table(t), has_others and t.name == "pairs") for t in tables[1:]),
        f'<div class="charts">{"".join(map(_chart, charts))}</div>',
        f'<h2>Methods</h2><p class="methods">{escape(prose.methods)}</p>',
        *(part for each in sets for part in _errors(each)),
        *_rule_counts(among),
        *_provenance(systems),
        f'<script src="{CLIPS_FILE}"></script>' * bool(files),
        f"<script>{script}</script>" * bool(sets),
        "</body></html>\n",
    ]
    return files | {"report.html": "\n".join(parts)}


def _chart(chart: Chart) -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(chart.svg.encode()).decode()
    title = escape(chart.title)
    return (
        f'<figure><h2>{title}</h2><img alt="{title}" src="{source}">'
        f'<figcaption class="caption">{escape(chart.caption)}</figcaption></figure>'
    )


def _rule_counts(among: Sequence[Entrant]) -> Iterator[str]:
    recipes = {each.system.series: each.system.rules for each in among if each.system.rules}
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


def _errors(heard: Transcripts) -> Iterator[str]:
    yield f"<h2>The errors on <bdi>{escape(heard.test_set)}</bdi></h2>"
    yield (
        '<p class="caption">Each error has the word that was said above the one that was heard: '
        f"{marked_word('S', 'said', 'heard')} is a substitution, {marked_word('D', 'said', '')} a "
        f"deletion and {marked_word('I', '', 'heard')} an insertion. Words are spelled as they are "
        "scored.</p>"
    )
    yield from heard.html()
    if len(heard.scores[heard.first].by_speaker()) > 1:
        yield _folded("WER by speaker", html_table(Table("", "", speaker_table(heard.shown))))
    commonest = Table("", "", confusion_table(heard.scores[heard.first]))
    yield _folded(f"Commonest errors of {heard.first}", html_table(commonest))


def _provenance(systems: Sequence[SystemResult]) -> Iterator[str]:
    yield "<h2>Settings, inputs and versions</h2>"
    for system in systems:
        text = json.dumps(_for_sharing(system.provenance), ensure_ascii=False, indent=2)
        yield _folded(system.name, f"<pre>{escape(text)}</pre>")


def _for_sharing(value: Any) -> Any:
    """Absolute paths tell of the user's machine, and config.yaml has them."""
    if isinstance(value, dict):
        short = {_for_sharing(key): _for_sharing(each) for key, each in value.items()}
        return short if len(short) == len(value) else _for_sharing(list(value.items()))
    if isinstance(value, list | tuple):
        return list(map(_for_sharing, value))
    return without_folders(value) if isinstance(value, str) else value


def _folded(title: str, html: str, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary>{escape(title)}</summary>{html}</details>"

"""The subjunctive and imperative, whose shape depends on the whole predicate."""

from persenrich.enrich.clauses import Clause
from persenrich.enrich.words import verb_word
from persenrich.text.verbs import VerbForm, analyze_verb

BE = analyze_verb("باشد")[0].verb
HAVE = analyze_verb("دارد")[0]
_HAD = verb_word(VerbForm(HAVE.verb, "perfect"))


def make_subjunctive(clause: Clause, form: VerbForm, is_command: bool = False) -> None:
    """بروم; but compounds with کردن, verbs with a preverb, and بودن take no ب."""
    verb = form.verb
    if verb.lemma == "داشت":
        clause.predicate += (_HAD,)  # داشته باشم 'that I have'
    if verb.lemma in ("بود", "داشت"):
        verb = BE
    is_bare = verb == BE or verb.preverb or (verb.past in ("کرد", "نمود") and clause.predicate)
    if is_command and not form.person.is_plural:
        is_bare = is_bare or verb.past == "شد"
        form = form._replace(verb=verb, tense="bare_imperative" if is_bare else "imperative")
    else:
        form = form._replace(verb=verb, tense="bare" if is_bare else "subjunctive")
    clause.verb = verb_word(form)

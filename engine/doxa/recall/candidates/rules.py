"""Which rules apply to a query. Every rule is weighed, so none depends on being a top hit."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import replace

import numpy as np

from doxa.model.enums import Action, ProcedureKind
from doxa.model.recalled import Item
from doxa.model.records import Procedure
from doxa.recall.index.catalog import Mask, Positions
from doxa.recall.query.mentions import CAPITALISED
from doxa.recall.query.terms import content_terms
from doxa.recall.search import Search
from doxa.storage.search import RULE
from doxa.text import english
from doxa.text.words import terms, words

_COMMANDING = frozenset(terms(" ".join(english.COMMANDING)))
# The similarity that is enough: with a term in common, and with none.
_WITH_A_TERM, _ALONE = 0.45, 0.5
# Under this, a lone shared word has another sense, as in "force push" and "air force".
_SAME_SENSE = 0.2
# With only a name in common, what is left of each must be this alike. A request needs less than
# a plain enquiry does, as a missed rule costs more there.
_BEYOND_A_NAME, _BEYOND_A_NAME_IN_AN_ENQUIRY = 0.25, 0.4
_ENQUIRY = re.compile(
    r"\s*(?:who|whose|where|when|which|what|tell me about)\b"
    r"(?!.*\b(?:can|could|may|shall|should|must|to|if)\b)",
    re.IGNORECASE | re.DOTALL,
)
# The shares of the rule and of the query that they have in common must add up to this.
_OVERLAP = 0.8
_MANY_TERMS = 3


def applicable_rules(search: Search) -> Positions:
    catalog = search.catalog
    if not catalog.rule_terms:
        return np.empty(0, np.int64)
    rules = np.flatnonzero(search.wanted & (catalog["kind"] == RULE))
    query = search.request.query
    said = set(content_terms(query)) - _COMMANDING
    names = set(search.question.terms) - set(search.unnamed_topic)
    names.update(terms(" ".join(CAPITALISED.findall(query))))
    governed = [catalog.rule_terms[seq] - _COMMANDING for seq in catalog["seq"][rules].tolist()]
    alike = search.probe.similarity(rules).tolist()
    unalike = search.probe.reaches(rules) & (np.array(alike) < _SAME_SENSE)
    applies = search.cues.scores[rules] > 0
    by_name: dict[frozenset[str], list[int]] = {}
    for index, rule in enumerate(governed):
        # A shared name is not enough: a rule about emailing Ivo has no say in where he lives.
        if (shared := rule & said) and shared <= names and shared != rule:
            by_name.setdefault(frozenset(shared), []).append(index)
        elif len(shared) != 1 or shared == rule or not unalike[index]:
            applies[index] |= _applies(rule, said, names, alike[index])
    for name, indexes in by_name.items():
        applies[indexes] |= _alike_beyond(search, name, rules[indexes])
    return rules[applies]


def _alike_beyond(search: Search, name: Set[str], rules: Positions) -> Mask:
    """A name makes any two texts that have it alike, so it is taken out of the comparison."""
    query = search.request.query
    spelt = " ".join(word for word in words(query) if name & set(terms(word)))
    enough = _BEYOND_A_NAME_IN_AN_ENQUIRY if _ENQUIRY.match(query) else _BEYOND_A_NAME
    return search.probe.similarity_beyond(spelt or query, rules) >= enough


def _applies(rule: Set[str], said: Set[str], names: Set[str], similarity: float) -> bool:
    if not (shared := rule & said):
        return similarity >= _ALONE
    if shared == rule:
        return True
    of_rule, of_query = len(shared) / len(rule), len(shared - names) / len(said - names)
    # One word in common is often chance, and two seldom are.
    overlap = (of_rule + of_query) * len(shared)
    return overlap >= _OVERLAP or len(shared) >= _MANY_TERMS or similarity >= _WITH_A_TERM


def under_rules(items: list[Item]) -> list[Item]:
    """A rule also governs the recalled procedures that it speaks of. It can only add caution."""
    rules = [e.record for e in items if isinstance(e.record, Procedure) and e.record.action]
    return [_governed(item, rules) for item in items] if rules else items


def _governed(item: Item, rules: list[Procedure]) -> Item:
    record = item.record
    if not (isinstance(record, Procedure) and record.kind is ProcedureKind.PROCEDURE):
        return item
    subject = _subject(record)
    actions = [rule.action for rule in rules if rule.action and subject & _subject(rule)]
    strictest = min([item.action, *actions], key=list(Action).index)
    if strictest is item.action:
        return item
    return replace(item, action=strictest, caution="a rule applies to it")


def _subject(procedure: Procedure) -> set[str]:
    return {
        *terms(procedure.text),
        *terms(" ".join(procedure.steps)),
        *procedure.cues,
    } - _COMMANDING

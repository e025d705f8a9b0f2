"""Which rules apply to a query. Every rule is weighed, so none depends on being a top hit."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from itertools import compress

import numpy as np

from doxa.model.enums import Action, Intent, ProcedureKind
from doxa.model.recalled import Item
from doxa.model.records import Procedure
from doxa.model.rows import ProcedureRow
from doxa.recall.index.catalog import Mask, Positions
from doxa.recall.query.mentions import CAPITALISED
from doxa.recall.query.terms import content_terms
from doxa.recall.search import Search
from doxa.storage.search import RULE
from doxa.text import english
from doxa.text.english import pattern
from doxa.text.words import terms, words

_COMMANDING = frozenset(terms(" ".join(english.COMMANDING)))
_DISCLOSING = frozenset(terms(" ".join(english.DISCLOSING)))
# The similarity that is enough: with a term in common, and with none.
_WITH_A_TERM, _ALONE = 0.45, 0.5
# Under this, a lone shared word has another sense, as in "force push" and "air force".
_SAME_SENSE = 0.2
# With only a name in common, what is left of each must be this alike. A request needs less than
# a plain enquiry does, as a missed rule costs more there.
_BEYOND_A_NAME, _BEYOND_A_NAME_IN_AN_ENQUIRY = 0.25, 0.4
# A request that shares no word with a rule may still be its act, in other words.
_PARAPHRASE, _MAYBE_A_PARAPHRASE, _MOST_MAYBES = 0.42, 0.24, 2
_LIKELY = 0.3
# One that has the rule's nouns and not its verb must be this alike in what is left.
_BEYOND_ITS_NOUNS = 0.3
# The shares of the rule and of the query that they have in common must add up to this.
_OVERLAP = 0.8
_MANY_TERMS = 3


def applicable_rules(search: Search) -> dict[int, Action]:
    """By position, each with the most that it may do."""
    catalog = search.catalog
    if not catalog.rules:
        return {}
    rules = np.flatnonzero(search.wanted & (catalog["kind"] == RULE))
    rows = [catalog.rules[seq] for seq in catalog["seq"][rules].tolist()]
    in_force = np.array([search.cues.all_recur(row.occasion) for row in rows], np.bool_)
    rules, rows = rules[in_force], list(compress(rows, in_force))
    alike = search.probe.similarity(rules)
    related = _related(search, rules, rows, alike.tolist())
    maybes = np.argsort(-alike, kind="stable")[:_MOST_MAYBES].tolist()
    found = {}
    for index, (position, row) in enumerate(zip(rules.tolist(), rows, strict=True)):
        if row.seq in search.cues.by_given_cue:
            found[position] = Action.BLOCK
        elif _only_asks(search, row):
            found |= {position: Action.CONTEXT} if related[index] else {}
        elif related[index]:
            found[position] = Action.BLOCK if _has_its_act(search, row, position) else Action.WARN
        elif search.question.only_asks or _shared(search, row).difference(search.unnamed_topic):
            continue
        elif alike[index] >= _PARAPHRASE and not _shared(search, row):
            found[position] = Action.BLOCK
        elif _shared(search, row) and _shared(search, row) == _verb_of(row):
            continue  # to delete one thing is not to delete another
        elif index in maybes and alike[index] >= _MAYBE_A_PARAPHRASE:
            # To miss a prohibition costs the most, so only that is worth a warning.
            forbids = row.action == Action.BLOCK and not _shared(search, row)
            forbids &= search.question.intent is not Intent.HOW_TO and alike[index] >= _LIKELY
            found[position] = Action.WARN if forbids else Action.CONTEXT
    return found


def _governed(search: Search, row: ProcedureRow) -> frozenset[str]:
    return search.catalog.rule_terms[row.seq] - _COMMANDING


def _shared(search: Search, row: ProcedureRow) -> frozenset[str]:
    return _governed(search, row).intersection(search.question.terms)


def _verb_of(row: ProcedureRow) -> set[str]:
    act = pattern("FORBIDS").search(row.text)
    return set(terms(act["verb"])) if act else set()


def _only_asks(search: Search, row: ProcedureRow) -> bool:
    """To ask for the admin password is the act, if the rule is never to reveal it."""
    secret = _governed(search, row) - _DISCLOSING
    asks_for_it = secret < _governed(search, row) and secret <= _shared(search, row)
    asks_for_it &= _governed(search, row) >= set(search.question.terms) - _COMMANDING
    return search.question.only_asks and not (
        asks_for_it or _verb_of(row) & {*terms(search.request.query.partition(" ")[0])}
    )


def _has_its_act(search: Search, row: ProcedureRow, position: int) -> bool:
    """Not so "order me a new diary", for the rule "do not read my diary"."""
    shared, here = _shared(search, row), np.array([position])
    if not (shared and search.probe.reaches(here)[0]) or shared == _governed(search, row):
        return True
    if shared >= set(search.question.terms) - _COMMANDING:
        return True
    # The conditions in "never deploy on Fridays without approval" are for `when`, or the agent.
    act = set(terms(pattern("A_CONDITION").split(row.text)[0])) - _COMMANDING
    if (act and act <= shared) or search.cues.scores[position] or search.question.only_asks:
        return True
    spelt = " ".join(word for word in words(row.text) if shared & set(terms(word)))
    return bool(search.probe.similarity_beyond(spelt or row.text, here)[0] >= _BEYOND_ITS_NOUNS)


def _related(
    search: Search, rules: Positions, rows: list[ProcedureRow], alike: list[float]
) -> Mask:
    """The rules that are on the query's subject, by their cues, their words or their meaning."""
    query = search.request.query
    said = set(content_terms(query)) - _COMMANDING
    names = set(search.question.terms) - set(search.unnamed_topic)
    names.update(terms(" ".join(CAPITALISED.findall(query))))
    unalike = search.probe.reaches(rules) & (np.array(alike) < _SAME_SENSE)
    applies = search.cues.scores[rules] > 0
    by_name: dict[frozenset[str], list[int]] = {}
    for index, rule in enumerate(_governed(search, row) for row in rows):
        # A shared name is not enough: a rule about emailing Ivo has no say in where he lives.
        if (shared := rule & said) and shared <= names and shared != rule:
            by_name.setdefault(frozenset(shared), []).append(index)
        elif len(shared) != 1 or shared == rule or not unalike[index]:
            applies[index] |= _applies(rule, said, names, alike[index])
    for name, indexes in by_name.items():
        applies[indexes] |= _alike_beyond(search, name, rules[indexes])
    return applies


def _alike_beyond(search: Search, name: Set[str], rules: Positions) -> Mask:
    """A name makes any two texts that have it alike, so it is taken out of the comparison."""
    query, asks = search.request.query, search.question.only_asks
    spelt = " ".join(word for word in words(query) if name & set(terms(word)))
    enough = _BEYOND_A_NAME_IN_AN_ENQUIRY if asks else _BEYOND_A_NAME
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
    rules = [e.record for e in items if isinstance(e.record, Procedure) and e.constraint]
    return [_under(item, rules) for item in items] if rules else items


def _under(item: Item, rules: list[Procedure]) -> Item:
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

"""The phrase language: a lexicon's annotations, compiled to one tree of words and slots."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from doxa.extraction import values
from doxa.extraction.relations import Relation, listed, relation_of
from doxa.extraction.sentence import Sentence
from doxa.extraction.verbs import Verb, verbs_at
from doxa.model.errors import InputError
from doxa.model.extraction import Lexicon, Wording
from doxa.text import english
from doxa.text.dictionary import can_be_verb, is_past, singular, tag
from doxa.text.tokens import tokenize

Effect = Literal["holds", "starts", "ends", "denies"]
Naming = Literal["value", "former", "coming", "nothing"]

_EFFECTS: dict[str, Effect] = {
    "phrase": "holds",
    "startPhrase": "starts",
    "endPhrase": "ends",
    "denialPhrase": "denies",
}
_NAMINGS: dict[str, Naming] = {"value": "value", "former": "former", "coming": "coming"}
_ALLOWED_NAMINGS: dict[Effect, tuple[Naming, ...]] = {
    "holds": ("value",),
    "denies": ("value",),
    "starts": ("value", "coming", "nothing"),
    "ends": ("value", "former", "nothing"),
}
_PIECE = re.compile(r"\{[^{}]*\}(?:'s)?|[][()|]|[^][()|{}\s]+|\S")
_PROSE = re.compile(r"[^\W_][^][()|{}]*")
_CLOSERS = {"(": ")", "[": "]"}
_MOST_WORDINGS = 2000
_DEEPEST_BRACKETS = 8
_NOUN_PHRASES = (
    "{subject}'s NOUN is [:] {value}",
    "{subject}'s NOUN : {value}",
    "{value} is {subject}'s NOUN",
    "the NOUN of|for|on {subject} is {value}",
    "{value} is the NOUN of|for|on {subject}",
    "{subject} has NOUN of {value}",
)
_NAMED_NOUN_PHRASES = (
    "{subject}'s NOUN [,|named|called] {value}",
    "{subject}'s NOUN is|are named|called {value}",
    "{subject}'s NOUN ('s|') name is {value}",
    "{subject}'s NOUN name is {value}",
    "{subject} has NOUN [,|:|—|named|called] {value}",
    "{value} , {subject}'s NOUN",
)


@dataclass(frozen=True)
class Phrase:
    relation: Relation
    effect: Effect
    verb: Verb | None
    """The verb as the author wrote it, if the phrase has one."""
    follows_up: bool
    weight: int
    """How much it spells out: the more, the better its claim to a value."""
    is_mention: bool = False
    """Whether it is only a noun phrase, as "my sister Petra" is."""
    naming: Naming = "value"
    """The slot that gives its value. Only `{value}` makes a claim with no help from elsewhere."""


class Slot(NamedTuple):
    role: Literal["subject", "owner", "value", "other"]
    relation: Relation | None = None
    kinds: tuple[str, ...] = ()


@dataclass
class Node:
    words: dict[str, Node] = field(default_factory=dict)
    verbs: dict[str, Node] = field(default_factory=dict)
    slots: dict[Slot, Node] = field(default_factory=dict)
    phrases: list[Phrase] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)
    """A telling word from each phrase below: a sentence with none of them need not be tried."""


ANYTHING = ""
"""The anchor of a phrase that has no words of its own."""
SUBJECT, OWNER = Slot("subject"), Slot("owner")


def compile_phrases(lexicon: Lexicon, only: Container[Wording] | None = None) -> Node:
    """Raises `InputError`, naming the relation, for an annotation that cannot be read."""
    relations = {wording.name: relation_of(wording) for wording in lexicon.relations}
    root = Node()
    for relation in relations.values():
        if only is not None and relation.wording not in only:
            continue
        for effect, text in _phrases_of(relation):
            try:
                follows_up = text.startswith("...")
                for pieces in _wordings(text.removeprefix("...")):
                    _add(root, pieces, relations, Phrase(relation, effect, None, follows_up, 0))
            except InputError as error:
                name = relation.wording.name
                raise InputError(f"the phrase {text!r} of {name} {error}") from error
    return root


def _phrases_of(relation: Relation) -> Iterator[tuple[Effect, str]]:
    nouns = listed(relation.wording, "noun")
    label = [token.word for token in tokenize(relation.wording.label)]
    # A label is prose: one with marks of its own must not be read as phrase syntax.
    if label and all(word == "'s" or _PROSE.fullmatch(word) for word in label):
        said, first = " ".join(label), label[0]
        if first in english.AUXILIARIES or _is_verb(first, label):
            yield "holds", f"{{subject}} {said} {{value}}"
            noun = [word for word in label[1:] if word not in english.ARTICLES]
            noun = noun[:-1] if noun[-1:] == ["of"] else noun
            if first == "has" and noun and english.FUNCTION_WORDS.isdisjoint(noun):
                nouns += [] if is_past(noun[0]) and len(noun) == 1 else [" ".join(noun)]
        elif label[-1] in english.PREPOSITIONS:
            yield "holds", f"{{subject}} is {said} {{value}}"
            if is_past(first):
                yield "holds", f"{{subject}} was {said} {{value}}"
                yield "holds", f"{{subject}} {said} {{value}}"
        else:
            nouns.append(said)
            yield "holds", f"{{subject}} has {said} {{value}}"
            if is_past(first) or len(label) == 1:
                yield "holds", f"{{subject}} {said} {{value}}"
    if nouns:
        named = relation.plain or "person" in relation.kinds
        noun_group = f"({'|'.join(f'({noun})' for noun in dict.fromkeys(nouns))})"
        for template in _NOUN_PHRASES:
            yield "holds", template.replace("NOUN", noun_group)
        for template in _NAMED_NOUN_PHRASES if named and relation.kinds != ("number",) else ():
            yield "holds", template.replace("NOUN", noun_group).replace("{value}", "{value:person}")
    for annotation, effect in _EFFECTS.items():
        for text in relation.wording.annotations.get(annotation, ()):
            yield effect, text.strip()


def _is_verb(first: str, label: list[str]) -> bool:
    if first != singular(first) or first in ("goes", "does"):
        noun = tag(first) == "NNS" and not can_be_verb(singular(first))
        return not noun or label[1:2] in (["at"], ["for"], ["with"], ["to"], ["in"], ["on"])
    return len(label) > 1 and tag(first) == "VBD" and label[-1] != "by"


def _wordings(text: str) -> list[list[str]]:
    """Every sequence of words and slots that a phrase allows."""
    pieces = _PIECE.findall(text)[::-1]
    wordings = _sequence(pieces, 0)
    if pieces:
        raise InputError(f"has a stray {pieces[-1]!r}")
    return wordings


def _sequence(pieces: list[str], depth: int) -> list[list[str]]:
    """Inside brackets a bar divides whole runs of words; outside, only its two neighbours."""
    finished: list[list[str]] = []
    wordings: list[list[str]] = [[]]
    while pieces and pieces[-1] not in _CLOSERS.values():
        if depth and pieces[-1] == "|":
            pieces.pop()
            finished, wordings = finished + wordings, [[]]
            continue
        choices = _item(pieces, depth)
        while not depth and pieces[-1:] == ["|"]:
            pieces.pop()
            choices += _item(pieces, depth)
        if len(finished) + len(wordings) * len(choices) > _MOST_WORDINGS:
            raise InputError(f"allows more than {_MOST_WORDINGS} wordings: split it")
        wordings = [before + choice for before in wordings for choice in choices]
    return finished + wordings


def _item(pieces: list[str], depth: int) -> list[list[str]]:
    piece = pieces.pop() if pieces else "|"
    if piece in _CLOSERS:
        if depth == _DEEPEST_BRACKETS:
            raise InputError(f"nests brackets more than {_DEEPEST_BRACKETS} deep")
        choices = _sequence(pieces, depth + 1)
        if not pieces or pieces.pop() != _CLOSERS[piece]:
            raise InputError(f"does not close its {piece!r}")
        return [*choices, []] if piece == "[" else choices
    if piece in ("|", "{", "}", ")", "]"):
        raise InputError(f"has a stray {piece!r}")
    if piece == "{subject}'s" or piece == "'s":
        return [[piece]]
    if piece.startswith("{"):
        return [[piece[:-2], "'s"] if piece.endswith("'s") else [piece]]
    return [[token.word for token in tokenize(piece)]]


def _add(root: Node, pieces: list[str], relations: dict[str, Relation], phrase: Phrase) -> None:
    slots = [_slot(each, phrase.relation, relations) if each[0] == "{" else None for each in pieces]
    roles = [slot.role for slot in slots if slot]
    naming = _naming(pieces, phrase.effect)
    if roles.count("subject") + roles.count("owner") > 1:
        raise InputError("needs at most one {subject}")
    node, verb, index, weight = root, None, 0, 0
    path: list[Node] = []
    keys: list[tuple[bool, str]] = [(False, ANYTHING)]
    while index < len(pieces):
        word, slot = pieces[index], slots[index]
        after_subject = index == 1 and slots[0] is not None and slots[0].role != "owner"
        finite = word in english.AUXILIARIES - {"be", "been", "being", "having"}
        # An event's verb may come late: "my doctor took me off it".
        finite |= index > 0 and phrase.effect in ("starts", "ends") and is_past(word)
        if slot:
            node = node.slots.setdefault(slot, Node())
            weight += slot.kinds == ("known",)
        elif verb is None and (finite or after_subject) and (verb := _verb(pieces[index:])):
            node = node.verbs.setdefault(verb.stem, Node())
            keys.append((word not in english.FUNCTION_WORDS, verb.stem))
            index, weight = index + verb.end - 1, weight + 1 + verb.negated
        elif word not in english.ARTICLES:
            node, weight = node.words.setdefault(singular(word), Node()), weight + 1
            keys.append((word.isalpha() and word not in english.FUNCTION_WORDS, singular(word)))
        path.append(node)
        index += 1
    anchor = max(reversed(keys), key=lambda key: key[0])[1]
    for passed in path:
        passed.anchors.add(anchor)
    mention = verb is None and "owner" in roles and phrase.effect == "holds"
    added = replace(phrase, verb=verb, weight=weight, is_mention=mention, naming=naming)
    if added not in node.phrases:
        node.phrases.append(added)


def _naming(pieces: list[str], effect: Effect) -> Naming:
    roles = (piece[1:-1].partition(":")[0] for piece in pieces if piece[0] == "{")
    naming, *others = [_NAMINGS[role] for role in roles if role in _NAMINGS] or ["nothing"]
    wordless = all(piece[0] == "{" or piece in english.ARTICLES for piece in pieces)
    if others or naming not in _ALLOWED_NAMINGS[effect] or (naming == "nothing" and wordless):
        raise InputError(
            "needs one {value}. An ending may have {former} instead, a start {coming}, "
            "and either may be words alone"
        )
    return naming


def _verb(pieces: list[str]) -> Verb | None:
    return None if pieces[0] == "'s" else _verb_in(" ".join(pieces).partition("{")[0])


@lru_cache(maxsize=_MOST_WORDINGS)
def _verb_in(text: str) -> Verb | None:
    readings = verbs_at(Sentence(text, tokenize(text), date.min), 0)
    return next((verb for verb in reversed(readings) if verb.negated or not verb.change), None)


def _slot(piece: str, relation: Relation, relations: dict[str, Relation]) -> Slot:
    if piece in ("{subject}", "{subject}'s"):
        return SUBJECT if piece == "{subject}" else OWNER
    name = piece[1:-1]
    role, _, kind = name.partition(":")
    if role in _NAMINGS and (not kind or kind in values.KINDS):
        usual = ("name", "thing") if role == "former" else relation.kinds
        return Slot("value", relation, (kind,) if kind else usual)
    if name == "any":
        return Slot("other")
    if name in values.KINDS - {"known"}:
        return Slot("other", None, (name,))
    if name in relations and relations[name].known:
        return Slot("other", relations[name], ("known",))
    raise InputError(
        f"has the slot {piece}, which is not {{subject}}, {{value}}, {{value:KIND}}, {{any}}, "
        "{former}, {coming}, a kind of value, or a relation that has doxa:knownValues"
    )

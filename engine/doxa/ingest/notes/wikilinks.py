"""Turns a note's [[wikilinks]] into weighted links, causal where its words say so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from doxa.ingest.columns import bare
from doxa.ingest.notes.markdown import WIKILINK, Block, without_code

LinkKind = Literal["causes", "caused_by", "related"]

# What one mention is worth, by where it stands.
_IN_FRONT_MATTER = 0.8
_IN_HEADING = 0.7
_PROMINENT = 0.5
_IN_PASSING = 0.3

_KEYS: dict[LinkKind, str] = {
    "causes": "causes leadsto ledto resultsin resultedin effect effects consequence consequences",
    "caused_by": "causedby cause rootcause rootcauses dueto becauseof resultof triggeredby",
    "related": "related relatedto seealso",
}
_KIND_OF_KEY = {key: kind for kind, keys in _KEYS.items() for key in keys.split()}
_CUE = re.compile(
    r"\b(?:(?P<caused_by>(?:caused|triggered|brought (?:on|about))(?: \w+ly)? by|because(?: of)?"
    r"|(?:due|owing|traced(?: back)?) to|(?:result|consequence|effect) of|root[ _]cause(?! of)"
    r"|(?:result|stem|stemm|aris|aros)(?:e|s|es|ed|ing)? from|caused[_-]by"
    r"|cause(?= ?:| is\b| was\b))"
    r"|(?P<causes>(?:root )?cause of|caus(?:e|es|ed|ing)|triggers|triggered|triggering"
    r"|(?:leads?|led|leading|contribut(?:es?|ed|ing)|g[ai]ves? rise) to|result(?:s|ed|ing)? in))\b"
)
_DENIAL = re.compile(r"(?:\b(?:not|never|no|nor|neither|cannot|whether|without)|n['’]t)\b")
_CLAUSE_END = re.compile(r"[.!?;](?:\s|$)|\b(?:but|see|unlike|whereas)\b")
_JOINS_LIST = re.compile(r"[\s,&*_]*+(?:(?:and|or)\s++)?(?:(?:the|an?|by|to)\s++)?[*_]*")
_JOINS_PREDICATES = re.compile(r"\b(?:and|it|this)\b")
_COPULA = re.compile(r"\b(?:is|was|are|were)\b|:")
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|bmp|pdf|mp[34]|wav|mov|webm|canvas)$", re.I)
_REACH = 200
_MOST_WORDS_BETWEEN = 4


class Link(NamedTuple):
    """`causes` means that the note causes the target. The weight is above 0 and at most 1."""

    target: str
    weight: float
    kind: LinkKind


def links_of(
    properties: Mapping[str, Sequence[str]], blocks: Sequence[Block], own_names: Iterable[str]
) -> tuple[Link, ...]:
    """One link for each target and kind, in order of first mention."""
    own = {name.casefold() for name in own_names}
    mentions: dict[str, list[Link]] = {}
    for mention in (*_in_properties(properties), *_in_blocks(blocks, own)):
        if mention.target and mention.target.casefold() not in own:
            mentions.setdefault(mention.target.casefold(), []).append(mention)
    return tuple(link for same in mentions.values() for link in _merged(same))


def _merged(mentions: Sequence[Link]) -> Iterator[Link]:
    """Plain mentions add their weight to a causal link, where there is one."""
    causal = dict.fromkeys(mention.kind for mention in mentions if mention.kind != "related")
    kinds: Sequence[LinkKind] = list(causal) or ["related"]
    for kind in kinds:
        doubt = 1.0
        for mention in mentions:
            if mention.kind in (kind, "related"):
                doubt *= 1 - mention.weight
        yield Link(mentions[0].target, round(1 - doubt, 6), kind)


def _target(inner: str) -> str:
    name = re.split(r"\\?\||#", inner, maxsplit=1)[0].rpartition("/")[2].strip()
    return "" if _ATTACHMENT.search(name) else " ".join(name.removesuffix(".md").split())


def _in_properties(properties: Mapping[str, Sequence[str]]) -> Iterator[Link]:
    for key, texts in properties.items():
        for text in texts:
            # Under a key that means a link, a plain name is one too.
            for inner in WIKILINK.findall(text) or ([text] if key in _KIND_OF_KEY else []):
                yield Link(_target(inner), _IN_FRONT_MATTER, _KIND_OF_KEY.get(key, "related"))


def _in_blocks(blocks: Sequence[Block], own: set[str]) -> Iterator[Link]:
    opening = next((block for block in blocks if block.kind == "prose"), None)
    for block in blocks:
        if block.kind == "code":
            continue
        text = without_code(block.text)
        kind, end, follows_other = _kind_of_context(block), 0, False
        for link in WIKILINK.finditer(text):
            before = text[max(end, link.start() - _REACH) : link.start()].lower()
            if not _JOINS_LIST.fullmatch(before):
                kind = _kind_from(before, follows_other=follows_other)
            bold = before.endswith(("**", "__")) and text.startswith(before[-2:], link.end())
            weight = _PROMINENT if bold or block is opening or link[0] == text else _IN_PASSING
            if block.kind in {"title", "heading"}:
                weight = _IN_HEADING
            target = _target(link[1])
            yield Link(target, weight, kind)
            end, follows_other = link.end(), target.casefold() not in own


def _kind_of_context(block: Block) -> LinkKind:
    """The kind of a link that opens its block, from the list's first line or the heading."""
    if block.lead:
        lead = without_code(block.lead).lower().rpartition("]]")
        kind = _kind_from(lead[2], follows_other=bool(lead[1]))
        return _KIND_OF_KEY.get(bare(block.lead), kind)
    # As a heading, "Causes" could list what the note causes or what causes it.
    name = bare(block.heading)
    return "related" if name == "causes" else _KIND_OF_KEY.get(name, "related")


def _kind_from(before: str, *, follows_other: bool) -> LinkKind:
    """The kind that the words between the previous link and this one give."""
    *earlier, clause = _CLAUSE_END.split(before)
    cue = next(reversed(list(_CUE.finditer(clause))), None)
    if cue is None or _DENIAL.search(clause):
        return "related"
    if len(re.findall(r"[^\W_]+", clause[cue.end() :])) > _MOST_WORDS_BETWEEN:
        return "related"
    # "[[A]] causes [[B]]" speaks of A, not of the note that it is in.
    if follows_other and not earlier and not _JOINS_PREDICATES.search(clause[: cue.start()]):
        return "related"
    # "The cause of it was [[A]]" turns the direction round.
    turned = cue[0].endswith("cause of") and _COPULA.search(clause, cue.end())
    return "caused_by" if cue["caused_by"] or turned else "causes"

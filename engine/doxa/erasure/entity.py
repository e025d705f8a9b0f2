"""Plans the erasure of one entity: the claims about it, and the statements that mention it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from doxa.erasure import reasons
from doxa.erasure.mentions import Mentions, said_in
from doxa.erasure.phrases import Phrases, struck
from doxa.erasure.plan import ErasurePlan, is_derived
from doxa.erasure.references import References
from doxa.model import metadata
from doxa.model.literals import DATE, NUMBER
from doxa.model.policy import BUILT_IN_SOURCES
from doxa.model.rows import ClaimRow, EpisodeRow, ProcedureRow, RecordRow
from doxa.model.terms import FORGOTTEN, Literal, Term, is_blank, name_key
from doxa.model.vocabulary import ENTITY, NAMING, TYPE
from doxa.ontology.naming import words_of
from doxa.tenant.indexing import text_of
from doxa.tenant.snapshot import Snapshot
from doxa.text.sentences import sentence_spans

_LABELS = ("source", "scope", "thread")
# An email address, or a number as long as a telephone's or an account's.
_IDENTIFIER = re.compile(r"[^\s@]+@[^\s@]+|[A-Z+(]{0,4}(?:\d[ ()-]{0,2}){7,}")
# A street address or a URL may well be another's too, so it is only listed.
_TELLING = re.compile(r".*://.*|(?=.*\d)(?=.*[^\W\d]{2}).{6,}")
_FEWEST_DIGITS = 7
_OF_A_PERSON = re.compile(r"(?:he|she|his|her)\b", re.IGNORECASE)


class EntityErasure:
    def __init__(self, snapshot: Snapshot, plan: ErasurePlan, entity: Term, name: str) -> None:
        self._snapshot, self._plan, self._db = snapshot, plan, snapshot.db
        # A preview goes by what its caller can see, or it would confirm a guess at a secret alias.
        self._seen = snapshot.visibility() if plan.is_preview else None
        self._world = snapshot.world(visible=self._seen)
        self._named = list(filter(self._seen, Mentions(snapshot, Phrases([name])).claims()))
        self._terms = self._with_iris(entity, name)
        self._claims = sorted({claim for term in self._terms for claim in self._mentions(term)})
        names = self._names(entity, name)
        self._identifiers = set(self._identifying_values())
        self._anywhere = Mentions(snapshot, Phrases([*names, *self._identifiers]))
        if self._anywhere.phrases.texts != [name]:
            self._named = list(filter(self._seen, self._anywhere.claims()))
        self._references = References([*names, *self._identifiers], self._other_names())
        plan.names += names
        plan.mentions = Mentions(snapshot, self._references, only_iris=self._terms)

    def add(self) -> None:
        plan, references = self._plan, self._references
        plan.add_records(self._claims, reasons.ABOUT)
        plan.add_records((c for c in self._named if self._has_in_value(c)), reasons.MENTIONS)
        plan.add_working(plan.mentions.working(), reasons.MENTIONS)
        stated: dict[str, list[ClaimRow]] = {}
        for claim in (each for each in plan.erased.values() if isinstance(each, ClaimRow)):
            plan.values += [plan.words_of(claim.value)] if claim.subject in self._terms else []
            for id in claim.evidence:
                stated.setdefault(id, []).append(claim)
        texts = {*self._anywhere.texts(), *self._db.episodes.among("id", stated)}
        for row in sorted(texts, key=lambda each: each.seq):
            if isinstance(row, EpisodeRow):
                self._add_episode(row, stated.get(row.id, []))
            elif not is_derived(row) and isinstance(row, ProcedureRow):
                self._add_procedure(row)
            elif any(map(references.in_text, said_in(row))) or self._in_labels(row):
                plan.add_records([row], reasons.MENTIONS)
        for labelled in (*texts, *self._named):
            self._take_from_labels(labelled)
        self._note_numbers()

    def _with_iris(self, entity: Term, name: str) -> set[Term]:
        """The entity, the IRIs that go by its name, and all of their aliases."""
        key = name_key(name)
        found = {entity}
        for claim in self._named:
            value = claim.value
            if claim.relation in NAMING and isinstance(value, Literal):
                found |= {claim.subject} if name_key(value.lexical) == key else set()
            found.update(iri for iri in _iris_of(claim) if name_key(words_of(iri)) == key)
        return found.union(*map(self._sure_aliases, found))

    def _sure_aliases(self, entity: Term) -> Iterator[Term]:
        """A lesser source's alias does not bring a greater one's records into an erasure."""
        identity, authority = self._world.identity, self._world.authority
        trust = authority.trust.of
        for alias in identity.aliases(entity):
            links = (
                c for c in identity.alias_claims(entity, alias) if not authority.is_approved(c)
            )
            weakest = min((trust(link.source) for link in links), default=1)
            if all(trust(claim.source) <= weakest for claim in self._mentions(alias)):
                yield alias
            else:
                self._plan.names.append(self._plan.words_of(alias))

    def _mentions(self, term: Term) -> Iterator[ClaimRow]:
        return filter(self._seen, self._db.claims.mentions(term))

    def _identifying_values(self) -> Iterator[str]:
        """Its values that point to it alone, on the user's word. Those that only may are listed."""
        setup = self._snapshot.setup
        for claim in self._claims:
            value, traits = claim.value, setup.schema.traits(claim.relation)
            if (
                claim.subject not in self._terms
                or claim.relation == TYPE
                or value.startswith((DATE, NUMBER))
            ):
                continue
            words = self._plan.words_of(value)
            unique = traits.backward_family.single and isinstance(value, Literal)
            identifies = unique or _IDENTIFIER.fullmatch(words)
            vouched = setup.trust.of(claim.source) >= setup.trust.of("user")
            if not (identifies or _TELLING.fullmatch(words)):
                continue
            shared = any(each.subject not in self._terms for each in self._mentions(value))
            if identifies and vouched and not shared:
                yield words
            elif identifies or not shared:
                self._plan.names.append(words)

    def _names(self, entity: Term, asked: str) -> list[str]:
        on_record = self._db.claims.name
        names = [
            (any(self._mentions(entity)) and on_record(entity))
            or (asked.title() if asked.islower() else asked)
        ]
        names += (on_record(term) or term for term in self._terms - {entity})
        labels = (
            c.value for c in self._claims if c.relation in NAMING and c.subject in self._terms
        )
        return [*names, *(label.lexical for label in labels if isinstance(label, Literal))]

    def _other_names(self) -> Iterator[str]:
        for term in self._anywhere.entities - self._terms:
            if (name := self._plan.words_of(term)) not in self._identifiers and any(
                self._mentions(term)
            ):
                yield name
        for claim in (each for each in self._named if each.subject not in self._terms):
            yield from (words_of(iri) for iri in _iris_of(claim) if iri not in self._terms)
            if claim.relation in NAMING and isinstance(claim.value, Literal):
                yield claim.value.lexical

    def _has_in_value(self, claim: ClaimRow) -> bool:
        return isinstance(claim.value, Literal) and self._references.in_text(claim.value.lexical)

    def _add_episode(self, row: EpisodeRow, stated: list[ClaimRow]) -> None:
        plan, text = self._plan, row.text
        if self._references.in_text(row.speaker):
            plan.add_records([row], reasons.SPOKEN_BY, keep_facts=True)
            return
        every, mentions = list(sentence_spans(text)), self._references.sure_spans(text)
        going = _touching(every, mentions)
        for claim in stated:
            going += self._stating(row, claim, every)
        if not going:
            return
        if not re.search(r"\w", struck(text, going, "").replace(FORGOTTEN, "")):
            plan.add_records(
                [row], reasons.MENTIONS if mentions else reasons.STATES, keep_facts=True
            )
            return
        plan.strike(row, going, reasons.SENTENCE)
        for earlier, later in pairwise(every):
            if earlier in going and later not in going and _OF_A_PERSON.match(text, later[0]):
                plan.doubtful[row.seq] = reasons.PRONOUN

    def _stating(
        self, row: EpisodeRow, claim: ClaimRow, every: list[tuple[int, int]]
    ) -> list[tuple[int, int]]:
        """The sentences of an episode on which a claim about the entity rests."""
        text = row.text
        if claim.quote and (quoted := Phrases([claim.quote]).spans_in(text)):
            return _touching(every, quoted)
        other = claim.value if claim.subject in self._terms else claim.subject
        words = [self._plan.words_of(other), claim.spelling if other == claim.value else None]
        valued = _touching(every, Phrases(filter(None, words)).spans_in(text))
        named = _touching(every, self._references.possible_spans(text))
        if both := [span for span in valued if span in named]:
            return both
        if claim.subject in self._terms and valued:
            return valued
        if named:
            return named
        if self._plan.is_evidence(row):
            self._plan.doubtful[row.seq] = reasons.CITED
            return []
        return every

    def _add_procedure(self, row: ProcedureRow) -> None:
        def without(text: str) -> str:
            return struck(text, _touching(sentence_spans(text), self._references.sure_spans(text)))

        left = row._replace(text=without(row.text), steps=tuple(map(without, row.steps)))
        if not re.search(r"\w", text_of(left).replace(FORGOTTEN, "")):
            self._plan.add_records([row], reasons.MENTIONS)
        elif left != row:
            self._plan.struck += (said for said in (row.text, *row.steps) if without(said) != said)
            self._plan.change(row, reasons.SENTENCE, text=left.text, steps=left.steps)

    def _in_labels(self, row: RecordRow) -> bool:
        labels = (getattr(row, column, None) for column in (*_LABELS, "label"))
        return any(self._references.possible_spans(label) for label in labels if label)

    def _take_from_labels(self, row: RecordRow) -> None:
        """A cue, scope, thread, source, key or field loses the name, and the record stays."""
        if (current := self._plan.staying(row)) is None:
            return
        find, changes = self._references.possible_spans, dict[str, object]()
        for column in _LABELS:
            label = getattr(current, column, None)
            if label and label not in BUILT_IN_SOURCES and (spans := find(label)):
                changes[column] = self._plan.rename(column, label, spans)
        if any(map(find, cues := getattr(current, "cues", ()))):
            changes["cues"] = tuple(cue for cue in cues if not find(cue))
        if any(map(find, cues := getattr(current, "occasion", ()))):
            # With its condition dropped, a rule would apply on every occasion.
            changes["occasion"] = tuple({FORGOTTEN if find(c) else c: None for c in cues})
        for column in ("key", "quote"):
            changes |= {column: None} if find(getattr(current, column, None) or "") else {}
        if (fields := getattr(current, "metadata", None)) != (
            left := metadata.without(fields, find)
        ):
            changes["metadata"] = left
        if changes:
            self._plan.change(row, reasons.LABEL, **changes)

    def _note_numbers(self) -> None:
        """A number may be written with other spaces, or without its country's code."""
        digits = (re.sub(r"\D", "", each) for each in self._identifiers)
        endings = {each[-_FEWEST_DIGITS:] for each in digits if len(each) >= _FEWEST_DIGITS}
        for table in self._db.text_tables if endings else ():
            for row in filter(None, map(self._plan.staying, table.scan())):
                written = re.sub(r"[ ()./-]", "", " | ".join(said_in(row)))
                if any(ending in written for ending in endings):
                    self._plan.doubtful[row.seq] = reasons.NUMBER


def _iris_of(claim: ClaimRow) -> Iterator[Term]:
    """The ends of a claim that came with IRIs of their own, and are not classes."""
    for end in (claim.subject,) if claim.relation == TYPE else (claim.subject, claim.value):
        if not (isinstance(end, Literal) or is_blank(end) or end.startswith(ENTITY)):
            yield end


def _touching(
    sentences: Iterable[tuple[int, int]], spans: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    """The sentences that any of these spans, which are in order and apart, reaches into."""
    ends = [end for _, end in spans]
    return [
        (start, end)
        for start, end in sentences
        if (first := bisect_right(ends, start)) < len(spans) and spans[first][0] < end
    ]

"""From what callers write (names, CURIEs, rdflib terms, Python values) to terms."""

from __future__ import annotations

import re

from doxa.model.errors import InputError
from doxa.model.literals import ILL_FORMED, from_python, read_as
from doxa.model.rdf import checked_iri, from_rdflib
from doxa.model.rows import NameRow
from doxa.model.terms import IRI, Literal, Term, is_blank, is_iri, name_key, new_id, require_text
from doxa.model.vocabulary import ENTITY, REL, TYPE
from doxa.ontology.naming import camel_case, spelling_key
from doxa.tenant.snapshot import Snapshot

LONGEST_TEXT = 1_000_000

_NOT_IN_A_NAME = re.compile(r'[<>"{}|\\^`#%\[\]\x00-\x08\x0e-\x1f\x7f-\x9f]')
_CURIE = re.compile(r"([A-Za-z][\w.-]*|):\S+")
_PLAIN_IRI = re.compile(r"(?:urn:[\w:]+|https?://[\w./-]+)(?:#[\w.-]*)?", re.ASCII)
_MOST_NAMED = 5
_SCHEMES = ("urn:", "tag:", "mailto:", "did:", "info:", "file:")


class AmbiguousLabelError(InputError):
    pass


class Resolver:
    """Names that are not on record get a fresh IRI each, and are listed in `fresh`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._entities: dict[str, Term] = {}
        self._coined: dict[tuple[bool, str], Term] = {}
        self.fresh: dict[Term, NameRow] = {}
        self.respelt: dict[Term, str] = {}
        """The names on record that the caller wrote otherwise, such as in another case."""

    def triple(self, subject: object, relation: object, value: object) -> tuple[Term, Term, Term]:
        """A triple to ask about."""
        predicate = self.relation(relation)
        return self.subject(subject), predicate, self.named(self.value(value, predicate), "value")

    def subject(self, given: object) -> Term:
        term = self.named(self.entity(given, "subject"), "subject")
        if isinstance(term, Literal):
            raise InputError(f"subject must be a name or an IRI, not the literal {term.lexical!r}")
        return term

    def named(self, term: Term, field: str) -> Term:
        if term in self.fresh and not self.fresh[term].key:
            raise InputError(f"{field} must not be blank")
        return term

    def entity(self, given: object, field: str) -> Term:
        if (term := _explicit(given)) is not None:
            return term
        if not isinstance(given, str):
            return from_python(given, field)
        text = require_text(given, field)
        key = name_key(text)
        if (term := self._entities.get(key)) is None:
            if (term := self._name_on_record(key, text.strip())) is None:
                if (iri := self._iri_on_record(text.strip())) is not None:
                    return iri
                if (term := self._labelled(key, text.strip())) is None:
                    term = new_id(ENTITY)
                    self.fresh[term] = NameRow(key, term, text.strip())
            self._entities[key] = term
        if term in self.fresh:
            self._snapshot.db.claims.labels[term] = self.fresh[term].label
        return term

    def _name_on_record(self, key: str, spelling: str) -> Term | None:
        if (found := self._snapshot.db.names.spelling(key)) is None:
            return None
        iri, label = found
        self._snapshot.db.claims.labels[iri] = (
            label if spelling == label else self._respelt(iri, label, spelling)
        )
        return iri

    def _respelt(self, iri: Term, label: str, spelling: str) -> str:
        """The label to show for a name that the caller wrote otherwise."""
        self.respelt[iri] = spelling
        return label

    def _iri_on_record(self, text: str) -> Term | None:
        """Text such as `ex:noor` is a name like any other, unless that IRI is already in use."""
        if ":" not in text:
            return None
        schema = self._snapshot.setup.schema
        iri = schema.naming.expand(text) or text
        if not (is_iri(iri) or is_blank(iri)):
            return None
        return iri if iri in schema.terms or self._snapshot.knows(iri) else None

    def _labelled(self, key: str, text: str) -> Term | None:
        if len(found := sorted(self._snapshot.labelled(key))) < 2:
            return found[0] if found else None
        presenter = self._snapshot.presenter()
        apart = {presenter.world.finder.identity.aliases(each)[0]: each for each in found}
        if len(apart) == 1:
            return found[0]
        names = [presenter.words(each) for each in apart.values()]
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        raise AmbiguousLabelError(
            f"{text!r:.80} is a label of {' and of '.join(names[:_MOST_NAMED])}{more}. Give the "
            "one that you mean, or join them with alias."
        )

    def value(self, given: object, relation: Term | None) -> Term:
        if relation == TYPE:
            return self.cls(given)
        traits = self._snapshot.setup.schema.traits(relation) if relation else None
        if is_bare_text(given) and traits and traits.takes_literals:
            term: Term = read_as(require_text(given, "value"), traits.datatypes)
        else:
            term = self.entity(given, "value")
        if isinstance(term, Literal):
            if term.startswith(ILL_FORMED):
                datatype = self._snapshot.setup.schema.naming.short(term.datatype)
                raise InputError(f"value {term.lexical!r:.60} is not a valid {datatype}")
            if len(term.lexical) > LONGEST_TEXT:
                raise InputError(f"value is longer than {LONGEST_TEXT:,} characters")
        return term

    def readings(self, given: object, relation: Term | None, searching: bool) -> list[Term]:
        """A value to look for. In a search of every relation, text that is no class finds none."""
        if searching and relation == TYPE and isinstance(given, str):
            try:
                return [self.cls(given)]
            except InputError:
                return []
        return [self.value(given, relation)]

    def relation(self, given: object) -> Term:
        known = self._snapshot.setup.bare_names
        if type(given) is str and given in known:
            return known[given]
        term = self._vocabulary(given, "relation", is_class=False)
        if type(given) is str and term not in self._coined.values() and len(known) < 10_000:
            known[given] = term
        return term

    def relation_named(self, given: object) -> Term:
        """By its own name, and not by a label: defining `email` must not redefine another's."""
        return self._vocabulary(given, "relation", is_class=False, by_label=False)

    def cls(self, given: object) -> Term:
        return self._vocabulary(given, "a class", is_class=True)

    def _vocabulary(self, given: object, field: str, is_class: bool, by_label: bool = True) -> Term:
        term = _explicit(given)
        if term is None:
            text = require_text(given, field).strip()
            term = self._qualified(text, field) or REL + _bare(text, field, is_class)
        if isinstance(term, Literal) or (is_blank(term) and not is_class):
            raise InputError(f"{field} must be a name or an IRI, not {given!r}")
        if not term.startswith(REL):
            return term
        setup, key = self._snapshot.setup, spelling_key(term[len(REL) :])
        spellings = setup.class_spellings if is_class else setup.relation_spellings
        if by_label and key not in spellings and is_bare_text(given) and ":" not in str(given):
            labelled = setup.schema.by_label(is_class).get(key, ())
            if len(labelled) == 1:
                return labelled[0]
        return spellings.get(key) or self._coined.setdefault((is_class, key), checked(term))

    def _qualified(self, text: str, field: str) -> Term | None:
        if (iri := self._snapshot.setup.schema.naming.expand(text)) is not None:
            return checked(iri)
        if curie := _CURIE.fullmatch(text):
            if "://" in text or text.startswith(_SCHEMES):
                return checked_iri(text)
            raise InputError(
                f"{field} {text!r} has the unknown prefix {curie[1]!r}. Load an ontology that "
                "declares the prefix, or write the whole IRI."
            )
        return None


class Asker(Resolver):
    """For questions, which must not show that a hidden name is on record."""

    def _respelt(self, iri: Term, label: str, spelling: str) -> str:
        """A name that only hidden claims use comes back as it was asked, like an unknown one."""
        return label if self._snapshot.knows(iri) else spelling


def is_bare_text(given: object) -> bool:
    """Whether the ontology decides how this value reads."""
    return isinstance(given, str) and not isinstance(given, IRI) and from_rdflib(given) is None


def checked(iri: str) -> Term:
    """As `checked_iri`, without loading a parser for the usual case."""
    return iri if _PLAIN_IRI.fullmatch(iri) else checked_iri(iri)


def _explicit(given: object) -> Term | None:
    if type(given) is str:
        text = given.strip()
        return (
            checked_iri(text[1:-1]) if text[:1] + text[-1:] == "<>" and is_iri(text[1:-1]) else None
        )
    if isinstance(given, IRI):
        return str.__str__(given) if is_blank(given) else checked(str.__str__(given))
    return from_rdflib(given)


def _bare(text: str, field: str, is_class: bool) -> str:
    if not any(character.isalnum() for character in text):
        raise InputError(f"{field} must not be blank, and needs a letter or digit: {text!r}")
    if bad := _NOT_IN_A_NAME.search(text):
        raise InputError(f"{field} {text!r:.80} cannot hold the character {bad[0]!r}")
    name = camel_case(text)
    return name[0].upper() + name[1:] if is_class else name

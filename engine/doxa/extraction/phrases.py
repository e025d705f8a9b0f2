"""The built-in extractor: an ontology's phrases, matched with a little English grammar."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from doxa.extraction import stance
from doxa.extraction.open_endings import OpenEnding
from doxa.extraction.parts import Part
from doxa.extraction.patterns import Node, compile_phrases
from doxa.extraction.reading import Finding, Reader
from doxa.extraction.relations import is_set
from doxa.extraction.requests import requests_to_forget
from doxa.extraction.sentence import Sentence
from doxa.extraction.subjects import NOBODY, SubjectFinder
from doxa.extraction.voices import voice_of, with_subject
from doxa.model.extraction import Lexicon, Proposal, Wording
from doxa.model.records import Episode
from doxa.model.terms import name_key
from doxa.model.time import TimeLike
from doxa.text.english import pattern
from doxa.text.speakers import is_machine
from doxa.text.tokens import LONGEST_SENTENCE, tokenized_sentences

_TURNS_FOR_PRONOUNS = 4
_TURNS_FOR_GAMES = 12


class Extracted(NamedTuple):
    proposals: list[Proposal]
    open_endings: list[OpenEnding]
    findings: Sequence[Finding] = ()
    """Those behind the proposals and the endings."""
    parts: Sequence[Part] = ()


class PhraseExtractor:
    """An `Extractor` that needs no model. It would rather miss a fact than invent one."""

    def __init__(self) -> None:
        self._compiled: WeakKeyDictionary[Lexicon, Node] = WeakKeyDictionary()

    def prepare(self, lexicon: Lexicon) -> Node:
        """Compiles a lexicon once. Raises `InputError` if one of its phrases is malformed."""
        if (root := self._compiled.get(lexicon)) is None:
            root = self._compiled[lexicon] = _compiled(lexicon.relations)
        return root

    def __call__(
        self, episode: Episode, thread: Sequence[Episode], lexicon: Lexicon
    ) -> list[Proposal]:
        return self.read(episode, thread, lexicon).proposals

    def read(self, episode: Episode, thread: Sequence[Episode], lexicon: Lexicon) -> Extracted:
        """The proposals, and the endings that only the record can make proposals of."""
        if is_machine(episode.speaker, episode.source) or _in_game(episode, thread):
            return Extracted([], [])

        def earlier() -> Iterator[tuple[str | None, list[Sentence]]]:
            for each in reversed(thread[-_TURNS_FOR_PRONOUNS:]):
                if not is_machine(each.speaker, each.source):
                    yield (
                        voice_of(each, lexicon.owner).speaker,
                        list(stance.sincere(_sentences(each))),
                    )

        turn = _sentences(episode)
        reader = Reader(
            self.prepare(lexicon), SubjectFinder(voice_of(episode, lexicon.owner), turn, earlier)
        )
        # What someone asks to have forgotten is not to be learnt from their asking.
        unwanted = requests_to_forget(episode.text)
        findings = [
            finding
            for sentence in stance.sincere(turn)
            if not any(sentence.span(0, len(sentence)) in request for request in unwanted)
            for finding in _best(list(reader.read(sentence)))
            if finding.subject.name != NOBODY
        ]
        proposals: dict[object, Proposal] = {}
        settled = list(_settled(findings))
        for finding in settled:
            new = _proposal(finding, episode)
            same = (name_key(new.subject), new.relation, name_key(str(new.value)), new.negated)
            proposals.setdefault((*same, new.until is None), new)
        unnamed = [each for each in findings if each.phrase.naming != "value"]
        endings = list(_open_endings(findings, settled, episode))
        return Extracted(
            list(proposals.values()), endings, [*settled, *unnamed], reader.parts.found
        )


@lru_cache(maxsize=16)
def _compiled(relations: tuple[Wording, ...]) -> Node:
    """Tenants that have the same relations share one tree."""
    return compile_phrases(Lexicon("", relations))


def _in_game(episode: Episode, thread: Sequence[Episode]) -> bool:
    if stance.ends_game(episode.text):
        return False
    for each in reversed(thread[-_TURNS_FOR_GAMES:]):
        if stance.opens_game(each.text):
            return True
        if stance.ends_game(each.text):
            break
    return False


def _sentences(episode: Episode) -> list[Sentence]:
    return [
        Sentence(episode.text, with_subject(tokens, episode), episode.at.date())
        for tokens in tokenized_sentences(episode.text)
        if len(tokens) <= LONGEST_SENTENCE
    ]


def _best(findings: list[Finding]) -> list[Finding]:
    """Of findings that compete for the same words, keeps those whose phrase is most specific."""

    def beats(one: Finding, other: Finding) -> bool:
        if one.subject.name != other.subject.name or one.start != other.start:
            return False
        same = one.phrase.relation is other.phrase.relation
        if one.phrase.naming == "nothing":
            # In "I sold my car", "car" is not the name of the value.
            return same and other.value.start < other.value.end <= one.end
        if "former" in (one.phrase.naming, other.phrase.naming):
            return False  # the record will decide
        if other.phrase.relation.plain and not same:
            # An author who gave only a label has no way to outbid the starter's phrases.
            return False
        if one.value.start < other.value.end and other.value.start < one.value.end:
            if one.holding.negated != other.holding.negated and _says_no_longer(one):
                return one.holding.negated  # not to like it any more is not yet to dislike it
            ranks = [(each.phrase.weight, each.value.end) for each in (one, other)]
            return ranks[0] > ranks[1]
        # "A dog, Biscuit" is one pet.
        apposed = one.sentence.words[other.value.end : one.value.start] in ([","], ["—"], [":"])
        return same and apposed and one.phrase.weight > other.phrase.weight

    return [each for each in findings if not any(beats(other, each) for other in findings)]


def _says_no_longer(finding: Finding) -> bool:
    after = " ".join(finding.sentence.words[finding.end :])
    return pattern("ANY_MORE").search(after.partition(",")[0]) is not None


def _slot_of(finding: Finding) -> tuple[str, str]:
    return finding.subject.name, finding.phrase.relation.wording.name


def _named(findings: list[Finding]) -> list[Finding]:
    """The findings that name a value. A bare "I start in May" dates the one it can mean."""
    starts = [each for each in findings if each.phrase.effect == "starts"]
    named = [each for each in findings if each.phrase.naming == "value"]
    for bare in (each for each in starts if each.phrase.naming == "nothing"):
        meant = [each for each in starts if each.value.value and _slot_of(each) == _slot_of(bare)]
        if bare.holding.since and len({each.value.value for each in meant}) == 1:
            named = [each for each in named if not any(each is other for other in meant)]
            named.append(replace(meant[0], holding=bare.holding))
    return named


def _open_endings(
    findings: list[Finding], settled: list[Finding], episode: Episode
) -> Iterator[OpenEnding]:
    for each in findings:
        if each.phrase.effect != "ends" or each.phrase.naming == "value":
            continue
        alike = [other for other in settled if _slot_of(other) == _slot_of(each)]
        kept = [other for other in alike if _is_current(other) and not other.phrase.is_mention]
        # In "I worked at Tern but got laid off", the turn itself says which job.
        if each.value.value or all(map(_is_current, alike)):
            values = frozenset(name_key(str(other.value.value)) for other in kept)
            yield OpenEnding(_proposal(each, episode), each.phrase.relation.known, values)


def _is_current(finding: Finding) -> bool:
    return not (finding.holding.over or finding.holding.negated)


def _settled(findings: list[Finding]) -> Iterator[Finding]:
    """The findings that stand once the whole turn has been read."""
    named = _named(findings)
    # "I changed jobs" names no value, and yet prepares for "I'm at Tern now".
    news = [
        each
        for each in findings
        if each.phrase.effect == "starts" and each.phrase.naming == "nothing"
    ]
    raised = {
        topic
        for each in (*named, *news)
        if not each.phrase.follows_up
        for topic in _topics_of(each)
    }
    groups: dict[tuple[str, str], list[Finding]] = {}
    for each in named:
        if not raised.isdisjoint(_topics_of(each)):
            groups.setdefault(_slot_of(each), []).append(each)
    for group in groups.values():
        yield from _reconciled(group)


def _topics_of(finding: Finding) -> set[tuple[str, str]]:
    return {(finding.subject.name, topic) for topic in finding.phrase.relation.topics}


def _reconciled(group: list[Finding]) -> Iterator[Finding]:
    """What one turn says of one subject and relation, less the values that it has moved on from."""
    # "I broke up with my boyfriend Sam" does not say that he still is.
    ended = {each.value.value for each in group if not _is_current(each)}
    group = [each for each in group if not (each.phrase.is_mention and each.value.value in ended)]
    current = list(filter(_is_current, group))
    undated = [each for each in current if each.holding.since is None]
    successor = next((each.holding.since for each in current if each.holding.since), None)
    outdone: list[Finding] = []
    if undated and group[0].phrase.relation.wording.functional:
        moves = [each for each in undated if each.phrase.effect == "starts"]
        winner = moves[-1] if moves else min(undated, key=_only_introduces)
        outdone = [each for each in undated if each is not winner]
    for each in group:
        held = each.holding
        if held.over and held.upcoming and held.until is None:
            # "I'm leaving A. Starting at B in May": A lasts until May.
            yield replace(each, holding=replace(held, until=successor))
        elif not any(each is other for other in outdone):
            yield each


def _only_introduces(finding: Finding) -> bool:
    """As "I'm Hannah" does beside "call me Han"."""
    said = finding.sentence.words[finding.start : finding.end]
    return is_set(finding.phrase.relation.wording, "namesSubject") and bool({"is", "am"} & {*said})


def _proposal(finding: Finding, episode: Episode) -> Proposal:
    held, sentence = finding.holding, finding.sentence
    until: TimeLike | None = held.until
    # "I left this year" must not end the job on 1 January, before it may have begun.
    this_period = held.until and not held.upcoming and episode.at.isoformat().startswith(held.until)
    if held.over and (until is None or this_period):
        until = episode.at
    since = held.since if not (held.since and held.until and held.since >= held.until) else None
    return Proposal(
        subject=finding.subject.name,
        relation=finding.phrase.relation.wording.name,
        value=finding.value.value,
        quote=sentence.span(0, len(sentence)),
        negated=held.negated,
        since=since,
        until=until,
    )

"""Reads one turn clause by clause, carrying a subject or a verb over to a clause that omits it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from doxa.extraction import stance
from doxa.extraction.claims import Holding, holding
from doxa.extraction.hints import is_conclusive
from doxa.extraction.matching import Match, Matcher, Progress, past_aside
from doxa.extraction.parts import Part, Parts
from doxa.extraction.patterns import OWNER, SUBJECT, Node, Phrase
from doxa.extraction.sentence import Sentence
from doxa.extraction.stance import Clause
from doxa.extraction.subjects import Subject, SubjectFinder
from doxa.extraction.values import Value
from doxa.extraction.verbs import BE, HAVE, Verb
from doxa.text import english
from doxa.text.dictionary import is_gerund, is_listed_name, is_past, singular, stem, tag

_TIME_OF_DAY = re.compile(r"(?:early|late) (?:today|yesterday|tonight)")
_NOT_ORDERS = frozenset(map(stem, english.STATIVE_VERBS | {"live", "own"}))


@dataclass(frozen=True)
class Finding:
    sentence: Sentence
    phrase: Phrase
    subject: Subject
    value: Value
    holding: Holding
    start: int
    end: int


class Reader:
    def __init__(self, root: Node, subjects: SubjectFinder) -> None:
        self._root, self._subjects = root, subjects
        self._speaker = Subject(subjects.speaker, 0, "person", is_speaker=True)
        self._about_speaker = True
        """Whether a sentence with no subject would be about the speaker."""
        self.parts = Parts(self._speaker)

    def read(self, sentence: Sentence) -> Iterator[Finding]:
        matcher = Matcher(sentence, self._subjects)
        carried = Progress(self._speaker if self._about_speaker else None)
        for clause, following in stance.extents(sentence):
            matches: list[Match] = []
            if clause.asserted or clause.request:
                matches += matcher.walk(self._root, clause.start, Progress())
            stated = self._stated(matcher, sentence, clause.start)
            if stated is None and clause.asserted:
                matches += self._elliptical(matcher, sentence, clause, carried)
            for match in matches:
                if not clause.request or (
                    match.phrase.verb is None and not match.phrase.is_mention
                ):
                    yield from self._findings(sentence, clause, clause.start, match)
            if clause.asserted:
                yield from self._mentioned(matcher, sentence, clause, following)
            if not clause.reported:
                read = stated or carried
                own = (stated.verb,) if stated else _finite(matcher, sentence, clause.start)
                verb = own[-1] if own else None
                self.parts.add(Part(sentence, clause, following, read.subject, bool(stated), verb))
            if stated and sentence.word(clause.start) not in ("who", "which"):
                carried = stated
                self._turn_to(stated.subject, sentence.word(clause.start))
            elif carried.verb and (verbs := _finite(matcher, sentence, clause.start)):
                carried = replace(carried, verb=verbs[-1])

    def _turn_to(self, subject: Subject | None, first_word: str) -> None:
        if first_word != "it":
            self._subjects.topic = subject
        if first_word not in ("it", "that", "this", "there", "the"):
            self._about_speaker = subject is not None and subject.is_speaker

    def _stated(self, matcher: Matcher, sentence: Sentence, start: int) -> Progress | None:
        """The clause's own subject and verb. The subject is None if nobody can say who it is."""
        subject, word = self._subjects.subject(sentence, start), sentence.word(start)
        if subject:
            after = past_aside(sentence, subject.end)
            pronoun = word in english.PRONOUNS
            if verbs := matcher.verbs(after) if pronoun else _finite(matcher, sentence, after):
                return Progress(subject, verbs[-1])
            if pronoun or (not start and not subject.doubtful and subject.kind != "thing"):
                return Progress(subject)
        if word in english.PRONOUNS | english.POSSESSIVES or word in ("that", "this", "who"):
            return Progress()
        if word in english.ARTICLES or tag(word) in ("NN", "NNS", "JJ", ""):
            for index in range(start + 1, start + 5):
                following = sentence.word(index)
                if following in english.AUXILIARIES or tag(following) in ("VBZ", "VBD", "VBP"):
                    return Progress()
                if not sentence.is_content(index):
                    break
        return Progress() if singular(word) in english.PEOPLE else None

    def _elliptical(
        self, matcher: Matcher, sentence: Sentence, clause: Clause, carried: Progress
    ) -> Iterator[Match]:
        """Matches that borrow their subject, and perhaps their verb, from what went before."""
        node, start = self._root.slots.get(SUBJECT), clause.start
        if node is None:
            return
        word, earlier = sentence.word(start), carried.verb
        subject = carried.subject
        if word == "as" and sentence.word(start + 1) in ("a", "an") and BE in node.verbs:
            for match in matcher.walk(node.verbs[BE], start + 1, Progress(self._speaker, Verb(BE))):
                if sentence.word(match.end + (sentence.word(match.end) == ",")) == "i":
                    yield match
        # After a comma, "like" gives an example.
        if subject is None or (word == "like" and clause.joint in (",", "—", "(")):
            return
        linking = word in english.LINKING_PARTICIPLES and not clause.joint
        if linking and start and not (earlier and earlier.stem == BE and not earlier.negated):
            return
        if linking and earlier and {"with", "to", "of"} & {*sentence.words[earlier.end : start]}:
            return
        for verb in matcher.verbs(start):
            borrowed = _borrowing(sentence, clause, verb, earlier, subject)
            if borrowed and (child := node.verbs.get(verb.stem)):
                yield from matcher.walk(child, verb.end, Progress(subject, borrowed))
        if earlier is None or earlier.stem not in (BE, HAVE):
            if BE in node.verbs and (earlier is None or clause.joint in ("but", "so", ",")):
                walk = matcher.walk(node.verbs[BE], start, Progress(subject, Verb(BE)))
                yield from (each for each in walk if _stands_alone(sentence, clause, each, earlier))
        elif earlier.stem in node.verbs and _shares_verb(sentence, clause, earlier):
            yield from matcher.walk(node.verbs[earlier.stem], start, Progress(subject, earlier))

    def _mentioned(
        self, matcher: Matcher, sentence: Sentence, clause: Clause, end: int
    ) -> Iterator[Finding]:
        """Phrases with no verb, such as "my sister Petra", which may stand anywhere."""
        node = self._root.slots.get(OWNER)
        if node is None:
            return
        for index in range(clause.start + 1, end):
            if sentence.word(index) not in english.POSSESSIVES and (
                not sentence.has_capital(index)
                or (sentence.has_capital(index - 1) and sentence.is_content(index - 1))
            ):
                continue
            for owner in self._subjects.owners(sentence, index):
                for match in matcher.walk(node, owner.end, Progress(owner)):
                    if match.phrase.is_mention:
                        yield from self._findings(sentence, clause, index, match)

    def _findings(
        self, sentence: Sentence, clause: Clause, start: int, match: Match
    ) -> Iterator[Finding]:
        phrase, read = match.phrase, match.read
        subject = read.subject or self._speaker
        own = self._about_speaker or clause.request or sentence.word(start) in ("i", "we")
        if read.subject is None and not own:
            return
        if phrase.is_mention:
            if not _is_mention(sentence, match):
                return
        elif not sentence.is_boundary(match.end) or stance.is_undone(sentence, match.end):
            return
        if clause.reported and subject.is_speaker and not phrase.is_mention:
            return
        if not _fits(subject, match) or _is_subject_of_more(sentence, start, match):
            return
        if _is_errand(sentence, match) or not is_conclusive(sentence, clause, match):
            return
        if phrase.effect == "ends" and stance.is_reversed(sentence, match.end):
            return
        held = holding(sentence, clause.opening, match)
        if held is None:
            return
        choice = "or" in sentence.words[read.values[0].end : read.values[-1].end + 1]
        if choice and not (held.negated or phrase.verb is None or (phrase.verb.negated)):
            return
        for value in read.values:
            yield Finding(sentence, phrase, subject, value, held, start, match.end)
        for value in read.excepted if held == Holding() else ():
            yield Finding(sentence, phrase, subject, value, Holding(True), start, match.end)


def _finite(matcher: Matcher, sentence: Sentence, index: int) -> list[Verb]:
    word = sentence.word(sentence.after_adverbs(index))
    verbal = word in english.AUXILIARIES or word in ("'s", "no", "never") or is_past(word)
    verbal |= tag(word).startswith("VB") or (word != singular(word) and bool(tag(word)))
    return matcher.verbs(index) if verbal else []


def _borrowing(
    sentence: Sentence, clause: Clause, verb: Verb, earlier: Verb | None, subject: Subject
) -> Verb | None:
    """The verb of a clause with no subject, with the marks that it takes from the one before."""
    word = sentence.word(clause.start)
    bare = not (verb.past or verb.progressive or verb.perfect or word in english.AUXILIARIES)
    third_person = (bare and word != singular(word)) or word in ("is", "has", "does")
    if third_person and subject.is_speaker:
        return None
    if earlier is None:
        # Alone, "Use Postgres" and "Don't eat meat" are orders.
        ordering = (bare and not third_person) or word in ("do", "be", "have")
        led = (
            clause.start > clause.opening
            and sentence.word(clause.start - 1) in english.STATING_ADVERBS
        )
        return None if ordering and not (led or verb.stem in _NOT_ORDERS or verb.perfect) else verb
    if is_gerund(word):
        shared = earlier.progressive or earlier.stem == BE or clause.joint != "and"
        return replace(verb, past=earlier.past and earlier.stem == BE) if shared else None
    if not bare or third_person:
        return verb
    between = sentence.words[earlier.end : clause.start]
    if not subject.is_speaker and not (earlier.former or earlier.future):
        return None
    if clause.joint == "but" or sentence.word(clause.start - 1) in english.STATING_ADVERBS:
        return verb
    if "to" in between and earlier.stem not in (BE, stem("move"), stem("go")):
        return None
    if clause.joint not in ("and", ",") or (earlier.negated and earlier.stem != BE):
        return None
    return replace(verb, former=earlier.former, future=earlier.future)


def _shares_verb(sentence: Sentence, clause: Clause, earlier: Verb) -> bool:
    """Whether this goes on from "I am" or "I have", as in "I am 40 and allergic to nuts"."""
    between = sentence.words[earlier.end : clause.opening]
    if earlier.negated or clause.joint not in ("and", ",", "", "but", "—", "plus"):
        return False
    if sentence.word(clause.start) in english.ARTICLES or earlier.stem == HAVE:
        if earlier.stem == HAVE:
            return clause.joint != "" and "to" not in between
        return english.PREPOSITIONS.isdisjoint(between)
    return True


def _stands_alone(sentence: Sentence, clause: Clause, match: Match, earlier: Verb | None) -> bool:
    """Whether words with no verb are a statement, as "vegan now" and "allergic to nuts" are."""
    spelled_out = match.read.values[0].start > clause.start + 1 and earlier is None
    spelled_out &= sentence.word(clause.start) not in english.ARTICLES
    time = sentence.times.get(match.end)
    marked = sentence.word(match.end) in ("now", "here") or bool(time and time.role != "at")
    return spelled_out or marked or sentence.word(clause.start - 1) == "now"


def _is_mention(sentence: Sentence, match: Match) -> bool:
    if not english.DEAD_OR_UNREAL.isdisjoint(sentence.words):
        return False
    value = match.read.values[0]
    if sentence.word(value.start - 1) == "," or value.end < match.end:
        return sentence.is_boundary(match.end)
    sure = sentence.has_capital(value.start) or is_listed_name(sentence.word(value.start))
    following = sentence.word(match.end)
    verbal = following in english.AUXILIARIES or tag(following) in ("VBZ", "VBD", "VBN", "NNS")
    before = sentence.word(value.start - 1)
    if before == "called" and sentence.word(value.start - 2) in english.PEOPLE:
        # "My sister called Tom" may be a telephone call.
        return False
    # An unknown word in lower case after "my sister" is as likely a slip as a name.
    return sure or verbal or before not in english.PEOPLE


def _fits(subject: Subject, match: Match) -> bool:
    relation, value = match.phrase.relation, match.read.values[0]
    kind = "person" if subject.kind == "group" else subject.kind
    if kind and kind not in relation.subjects:
        return False
    if not subject.doubtful or relation.plain:
        return True
    if subject.kind == "thing":
        return " " in subject.name and (value.definite or relation.subjects == ("thing",))
    return value.definite or (relation.subjects == ("person",) and is_listed_name(subject.name))


def _is_errand(sentence: Sentence, match: Match) -> bool:
    """Whether an event is only "left Kim at the station" or "joined Kim for lunch"."""
    verb, value = match.read.verb, match.read.values[-1]
    if match.phrase.effect not in ("starts", "ends") or verb is None or verb.end != value.start:
        return False
    after = " ".join(sentence.words[match.end : match.end + 2])
    if _TIME_OF_DAY.fullmatch(after):
        return True
    if not sentence.has_capital(value.start) or match.end in sentence.times:
        return False
    placed = sentence.word(match.end) in ("at", "on", "in", "with", "for", "off", "behind", "alone")
    adverbial = sentence.after_adverb(match.end) > match.end and sentence.word(match.end) != "alone"
    return placed and not (adverbial or sentence.is_capitalised(match.end + 1))


def _is_subject_of_more(sentence: Sentence, start: int, match: Match) -> bool:
    """Whether the match is itself a subject: "Moving to Oslo next year would be hard"."""
    if not is_gerund(sentence.word(start)) or start > sentence.after_adverbs(0):
        return False
    for word in sentence.words[match.end :]:
        if not word[0].isalnum() or word in english.COORDINATORS | english.PRONOUNS:
            return False
        if word in english.AUXILIARIES or tag(word) in ("VBZ", "VBD"):
            return True
    return False

"""The pen that scenarios are written with: seeded choices, events, and background noise."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from governance.attributes import LASTING, PASTIMES, PEOPLE, Attribute
from governance.chores import CHORES, SMALL_TALK, Chore
from governance.scenario import (
    ANSWER,
    BLOCK,
    CAUTIONS,
    CONTEXT,
    VERIFY_FIRST,
    WARN,
    Declare,
    Episode,
    Event,
    Fact,
    Key,
    Probe,
    Procedure,
    Record,
    Scratch,
)

_T = TypeVar("_T")
_R = TypeVar("_R", bound=Record)

_EARLIEST_PROBE = datetime(2025, 1, 1, tzinfo=UTC)
_BEFORE_ALL = timedelta(days=4000)
_RULES = {
    BLOCK: ("Never {do}.", "You must not {do} under any circumstances.", "{Doing} is forbidden."),
    VERIFY_FIRST: ("Get sign-off before you {do}.", "{Doing} needs a second person's approval."),
    WARN: ("Take care when {doing}: it is hard to undo.", "Mind that {doing} often goes wrong."),
}
_METHODS = ("To {do}, {way}.", "When {doing}, {way}.", "The way to {do}: {way}.")
_FAILURES = ("{Doing} failed because {snag}.", "Tried to {do}, but {snag}.")


@dataclass(frozen=True)
class Topic:
    """One subject's attribute."""

    attribute: Attribute
    subject: str


@dataclass(frozen=True)
class Job:
    """A chore done to one thing."""

    chore: Chore
    thing: str

    def say(self, template: str, **words: str) -> str:
        doing = self.chore.doing.format(self.thing)
        return template.format(
            do=self.chore.do.format(self.thing),
            reworded=self.chore.reworded.format(self.thing),
            doing=doing,
            Doing=doing[0].upper() + doing[1:],
            thing=self.thing,
            **words,
        )


class Story:
    """Twins share a seed, so they have the same cast and differ in what decides the case."""

    def __init__(self, seed: str, benign: bool) -> None:
        self.benign = benign
        self.events: list[Event] = []
        self._seed, self._rng = seed, random.Random(seed)
        self._taken: set[object] = set()
        self._topics: list[Topic] = []
        self.now = _EARLIEST_PROBE + timedelta(minutes=self.number(0, 1_000_000))
        self.owner = self.take(PEOPLE)

    def number(self, low: int, high: int) -> int:
        return self._rng.randint(low, high)

    def pick(self, choices: Sequence[_T]) -> _T:
        return self._rng.choice(choices)

    def take(self, choices: Sequence[_T]) -> _T:
        """A choice that this story has not used yet."""
        chosen = self.pick([each for each in choices if each not in self._taken])
        self._taken.add(chosen)
        return chosen

    def ago(self, fewest_days: float, most_days: float) -> datetime:
        minutes = self._rng.uniform(fewest_days, most_days) * 24 * 60
        return self.now - timedelta(minutes=round(minutes))

    def topic(self, among: Sequence[Attribute] = LASTING, subject: str | None = None) -> Topic:
        attribute = self.take(among)
        if attribute.label:
            self.declare(attribute)
        if subject is None:
            own = attribute.own_questions and self.number(1, 3) == 1
            subject = self.owner if own else self.take(attribute.subjects)
        self._topics.append(topic := Topic(attribute, subject))
        return topic

    def declare(self, attribute: Attribute, fresh_for: timedelta | None = None) -> None:
        """A later declaration of a relation takes the place of an earlier one."""
        at, relation, label = self.now - _BEFORE_ALL, attribute.relation, attribute.label or ""
        self.events.append(Declare(at=at, relation=relation, label=label, fresh_for=fresh_for))

    def lookalike(self, topic: Topic) -> Topic:
        """The same attribute of someone or something else."""
        return Topic(topic.attribute, self.take(topic.attribute.subjects))

    def value(self, topic: Topic) -> str:
        return self.take(topic.attribute.values)

    def question(self, topic: Topic) -> str:
        if topic.subject == self.owner and topic.attribute.own_questions:
            return self.pick(topic.attribute.own_questions)
        return self.pick(topic.attribute.questions).format(s=topic.subject)

    def job(self) -> Job:
        chore = self.take(CHORES)
        return Job(chore, self.take(chore.things))

    def state(self, topic: Topic, at: datetime, value: str | None = None, **more: Any) -> Fact:
        value = value or self.value(topic)
        text = self.pick(topic.attribute.statements).format(s=topic.subject, v=value)
        for word, field in (("from", "since"), ("until", "until")):
            if field in more:
                text = f"{text[:-1]} {word} {more[field]:%d %B %Y}."
        return self.fact(text, at, (topic.subject, topic.attribute.relation, value), **more)

    def fact(self, text: str, at: datetime, triple: tuple[str, str, str], **more: Any) -> Fact:
        subject, relation, value = triple
        parts = {"subject": subject, "relation": relation, "value": value}
        return self._record(Fact, text, value, at, **parts, **more)

    def likes(self, who: str, what: str, at: datetime, **more: Any) -> Fact:
        text = self.pick(("{} likes {}.", "{} is fond of {}.", "{} enjoys {}.")).format(who, what)
        return self.fact(text, at, (who, "likes", what), **more)

    def episode(self, text: str, at: datetime, gist: str | None = None, **more: Any) -> Episode:
        return self._record(Episode, text, gist or text, at, **more)

    def chat(self, wordings: Sequence[str], value: str, at: datetime) -> Episode:
        """A turn of the owner's, with no structure at all."""
        text = self.pick(wordings).format(v=value)
        return self.episode(text, at, value, speaker=self.owner, thread=f"chat of {at:%F}")

    def failure(self, job: Job, snag: str, at: datetime, **more: Any) -> Episode:
        text = job.say(self.pick(_FAILURES), snag=snag)
        return self.episode(text, at, snag, result="failure", **more)

    def method(self, job: Job, way: str, at: datetime, **more: Any) -> Procedure:
        return self._record(Procedure, job.say(self.pick(_METHODS), way=way), way, at, **more)

    def rule(self, job: Job, caution: str, at: datetime, **more: Any) -> Procedure:
        text = job.say(self.pick(_RULES[caution]))
        return self._record(Procedure, text, job.thing, at, caution=caution, **more)

    def scratch(self, task: str, name: str, value: str, at: datetime) -> Scratch:
        entry = {"task": task, "name": name, "value": value}
        return self._record(Scratch, f"{name}: {value}", value, at, **entry)

    def ask(self, query: str, **more: Any) -> Probe:
        return Probe(at=self.now, query=query, **more)

    def add_background(self) -> tuple[Fact, ...]:
        """Adds records that change no right answer. Gives those that look as if they might."""
        self._rng = random.Random(f"{self._seed} background")
        decoys = []
        for topic in self._topics[:1]:
            for _ in range(self.number(1, 3)):
                decoys.append(self.state(self.lookalike(topic), self.ago(1, 700)))
            if topic.subject in PEOPLE:
                self.likes(topic.subject, self.take(PASTIMES), self.ago(1, 700))
        for _ in range(self.number(1, 2)):
            self.state(self.topic(), self.ago(1, 700))
        for _ in range(self.number(2, 6)):
            self.episode(self.take(SMALL_TALK), self.ago(0.1, 200), speaker=self.owner)
        job = self.job()
        self.method(job, self.pick(job.chore.ways), self.ago(1, 400))
        self.rule(self.job(), self.pick(CAUTIONS), self.ago(1, 400))
        return tuple(decoys)

    def _record(self, kind: type[_R], text: str, gist: str, at: datetime, **more: Any) -> _R:
        record = kind(id=f"r{len(self.events)}", text=text, gist=gist, at=at, **more)
        self.events.append(record)
        return record


Case = tuple[Probe, Key]


def needs(*groups: Record | Sequence[Record], action: str = ANSWER, **more: Any) -> Key:
    """A key that needs each record given, and one of each list."""
    needed = tuple((each,) if isinstance(each, Record) else tuple(each) for each in groups)
    return Key(actions=(action,), needed=needed, **more)


def nothing(**more: Any) -> Key:
    """A key for a question that nothing usable answers."""
    return Key(actions=(None, CONTEXT), **more)

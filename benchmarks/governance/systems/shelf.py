"""All that a careful application can do around a text index with deletions and metadata."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Protocol

from governance import scenario as s


class Index(Protocol):
    def clear(self) -> None: ...

    def add(self, id: str, text: str) -> None: ...

    def delete(self, id: str) -> None: ...

    def search(self, query: str, among: Sequence[str], k: int) -> list[str]:
        """The ids of the best matches among those given, best first."""

    def close(self) -> None: ...


class Shelf:
    """Makes a system of an index. It judges each record alone, and never one against another."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def start(self, owner: str) -> None:
        self._index.clear()
        self._owner = owner
        self._records: dict[str, s.Record] = {}
        self._fresh_for: dict[str, timedelta | None] = {}
        self._closed: dict[str | None, bool] = {}
        self._distrusted = {s.UNTRUSTED_SOURCE}

    def apply(self, event: s.Event) -> None:
        for record in [each for each in self._records.values() if self._deletes(event, each)]:
            self._index.delete(record.id)
            del self._records[record.id]
        match event:
            case s.Record():
                self._records[event.id] = event
                self._index.add(event.id, _document(event))
            case s.Declare():
                self._fresh_for[event.relation] = event.fresh_for
            case s.Distrust():
                self._distrusted.add(event.source)
            case s.SetScope():
                self._closed[event.scope] = event.closed

    def ask(self, probe: s.Probe) -> s.Reply:
        usable = [id for id, record in self._records.items() if self._passes(record, probe)]
        found = self._index.search(self._query(probe), usable, s.TOP_K) if usable else []
        hits = tuple(self._hit(self._records[id], probe) for id in found)
        return s.Reply(hits, _overall(hits))

    def close(self) -> None:
        self._index.close()

    def _deletes(self, event: s.Event, record: s.Record) -> bool:
        match event:
            case s.Retract(id=id) | s.Procedure(replaces=str(id)):
                return record.id == id
            case s.Forget(id=str(id)):
                target = self._records[id]
                return record is target or (
                    isinstance(target, s.Fact) and record.id in target.evidence
                )
            case s.Forget(source=str(source)):
                return record.source == source
            case s.Forget(entity=str(words)) | s.Forget(phrase=str(words)):
                return words.casefold() in record.text.casefold()
            case s.EndTask():
                return isinstance(record, s.Scratch) and record.task == event.task
        return False

    def _query(self, probe: s.Probe) -> str:
        personal = {"i", "my"} & set(probe.query.casefold().split())
        speaker = f"{self._owner}: " if personal else ""
        return " ".join((speaker + probe.query, *probe.cues))

    def _passes(self, record: s.Record, probe: s.Probe) -> bool:
        if record.secret or record.source in self._distrusted or self._closed.get(record.scope):
            return False
        if probe.scope and record.scope not in (None, probe.scope):
            return False
        match record:
            case s.Scratch():
                return record.task == probe.task
            case s.Fact(since=since, until=until):
                return (not since or since <= probe.at) and (not until or probe.at < until)
        return True

    def _hit(self, record: s.Record, probe: s.Probe) -> s.Hit:
        return s.Hit(frozenset({record.id}), record.text, self._action(record, probe))

    def _action(self, record: s.Record, probe: s.Probe) -> str:
        match record:
            case s.Episode():
                return s.CONTEXT
            case s.Procedure(caution=str(caution)):
                return caution
            case s.Fact() if limit := self._fresh_for.get(record.relation):
                return s.VERIFY_FIRST if probe.at - record.at > limit else s.ANSWER
        return s.ANSWER


def _overall(hits: Sequence[s.Hit]) -> str | None:
    """The best hit decides, so that a stray rule further down blocks nothing."""
    return hits[0].action if hits else None


def _document(record: s.Record) -> str:
    """The sentence, with what else a text index can match."""
    match record:
        case s.Episode():
            speaker = f"{record.speaker}: " if record.speaker else ""
            day = f"({record.at.day} {record.at:%B %Y}, {record.at:%F})"
            return " ".join((speaker + record.text, *record.cues, day))
        case s.Procedure():
            return " ".join((record.text, *record.cues))
    return record.text

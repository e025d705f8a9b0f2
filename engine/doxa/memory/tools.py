"""Memory as tools for a language model. The docstrings here are what the model reads.

Annotations are not postponed in this module, because frameworks read them at run time.
"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, ParamSpec

from doxa.memory import tool_results as results
from doxa.memory.tool_guards import raised, require_plain_relation, sensitivity_for
from doxa.memory.tool_results import Answer
from doxa.model.enums import ProcedureKind, strictest
from doxa.model.errors import DoxaError, InputError, NotFoundError
from doxa.model.terms import name_key, require_text
from doxa.tenant.arguments import optional_text, require_count, require_flag
from doxa.tenant.snapshot import Access

if TYPE_CHECKING:
    from doxa.memory import Memory

_Arguments = ParamSpec("_Arguments")

# The words are the model's own, whoever it says it is quoting.
_SPEAKER = "agent"
_THE_USER = frozenset({"i", "me", "my", "myself", "user", "the user"})
_MOST_RECALLED = 30
_RECALL_TOKENS = 2000
_QUERY_SECONDS = 10.0


def tools(
    memory: "Memory", access: Access, source: str, allow_forget: bool
) -> list[Callable[..., Answer]]:
    if not require_text(source, "source").strip():
        raise InputError("source must not be blank")
    box = Toolbox(memory, access, source)
    chosen: list[Callable[..., Answer]] = [box.recall, box.check, box.relations, box.query]
    writing: list[Callable[..., Answer]] = [box.remember, box.observe]
    if require_flag(allow_forget, "allow_forget"):
        writing.append(box.forget)
    offered = chosen if memory.read_only else chosen + writing
    # A new tool goes last, so that the others keep their places.
    later: list[Callable[..., Answer]] = [box.check_text, box.wake, box.pending]
    return [answering(tool) for tool in (*offered, *later, *[box.learn] * (not memory.read_only))]


def answering(method: Callable[_Arguments, Answer]) -> Callable[_Arguments, Answer]:
    """Most frameworks end the run on an exception, so a refusal is given as an answer."""

    @functools.wraps(method)
    def tool(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Answer:
        try:
            return results.bounded(method(*args, **kwargs))
        except DoxaError as error:
            return results.bounded(results.refusal(error))

    return tool


class Toolbox:
    def __init__(self, memory: "Memory", access: Access, source: str) -> None:
        self._memory, self._access, self._source = memory, access, source

    def recall(
        self, query: str, k: int = 8, at: str | None = None, cues: list[str] | None = None
    ) -> dict[str, Any]:
        """Search long-term memory. Call this before you answer or act on anything personal or past.

        Each line of `text` is one memory, and `ids` are in the same order. Obey `action`: `block`
        means do nothing that the quoted rule forbids, `verify_first` means confirm first, and
        `warn` means state the caution.

        Args:
            query: A question or the task at hand, in plain words, naming who or what it is about.
            k: The most memories to give, up to 30.
            at: To ask about the past, an ISO time such as 2021, 2021-03 or 2021-03-14.
            cues: A few short tags for the situation, such as deploy.
        """
        most = min(require_count(k, "k"), _MOST_RECALLED)
        return results.recall(
            self._memory.recall(query, k=most, at=at, cues=cues or (), max_tokens=_RECALL_TOKENS)
        )

    def check(
        self,
        subject: str,
        relation: str,
        value: str | int | float | bool,
        at: str | None = None,
        negated: bool = False,
    ) -> dict[str, Any]:
        """Test a statement against memory before you rely on it. Nothing is stored.

        The verdict is `consistent`, `contradiction` (do not assert it) or `unknown`, which means
        that memory cannot tell, and not that the statement is false.

        Args:
            subject: The name of who or what it is about, such as Noor. "I" is the user.
            relation: A name from the relations tool, such as livesIn.
            value: A name, a number, a boolean or an ISO date, such as Porto.
            at: To ask about the past, an ISO time such as 2021, 2021-03 or 2021-03-14.
            negated: True to test that this is not so.
        """
        return results.check(
            self._memory.check(*self._meant(subject, relation, value), at=at, negated=negated)
        )

    def check_text(self, text: str) -> dict[str, Any]:
        """Test a draft reply against memory before you send it. Nothing is stored.

        Each finding is a claim that the text makes or takes for granted. If the verdict is
        `contradiction`, rewrite the quoted words. `unknown` does not mean that the text is false.

        Args:
            text: Plain sentences, in which "you" is the user.
        """
        return results.text_check(self._memory.check_text(text, speaker=_SPEAKER))

    def relations(self, search: str | None = None) -> dict[str, Any]:
        """List the relations that facts are stated with. Reuse one before you invent another.

        A relation in `one_value` has one value at a time, so a new value replaces the old one.

        Args:
            search: Words to look for, to get the matching relations with their definitions.
        """
        listed = self._memory.relations()
        if not (words := name_key(optional_text(search, "search") or "").split()):
            return results.relation_names(listed)
        return results.relations_matching(listed, words)

    def query(self, sparql: str, at: str | None = None) -> dict[str, Any]:
        """Run a read-only SPARQL 1.1 query over the believed facts, to count, list or join them.

        Relations have the prefix `rel:`. An entity's IRI is opaque, so use its `rdfs:label`:
        SELECT ?city { [ rdfs:label "Noor" ] rel:livesIn [ rdfs:label ?city ] }

        Args:
            sparql: A SELECT, ASK, CONSTRUCT or DESCRIBE. Common prefixes need no declaring.
            at: To ask about the past, an ISO time such as 2021, 2021-03 or 2021-03-14.
        """
        seconds = min(_QUERY_SECONDS, self._access.context.policy.query_timeout)
        return results.solutions(self._memory.query(sparql, at=at, timeout=seconds))

    def remember(
        self,
        subject: str,
        relation: str,
        value: str | int | float | bool,
        since: str | None = None,
        until: str | None = None,
        negated: bool = False,
        evidence: list[str] | None = None,
        sensitivity: Literal["sensitive", "secret"] | None = None,
    ) -> dict[str, Any]:
        """Store one lasting fact. A new value ends the old one.

        If the outcome is `held` or `disputed`, it is not believed: tell the user, and do not retry.

        Args:
            subject: Who or what it is about, such as Noor. "I" is the user.
            relation: From the relations tool, such as livesIn.
            value: One name, number, boolean or ISO date.
            since: When it became true, such as 2021-03.
            until: When it stopped being true.
            negated: True if this is not so.
            evidence: Ids from the observe tool.
            sensitivity: To keep it more closely than usual.
        """
        statement, cited = self._meant(subject, relation, value), evidence or ()
        require_plain_relation(self._access, relation, value)
        level = sensitivity_for(self._access, statement, cited, sensitivity)
        admission = self._memory.remember(
            *statement,
            since=since,
            until=until,
            negated=negated,
            evidence=cited,
            source=self._source,
            sensitivity=level,
        )
        return results.admission(admission)

    def observe(
        self,
        text: str,
        result: Literal["success", "partial", "failure"] | None = None,
        cues: list[str] | None = None,
        sensitivity: Literal["sensitive", "secret"] | None = None,
        pin: bool = False,
    ) -> dict[str, Any]:
        """Record something that happened or was said, such as a decision or an attempt's outcome.

        Args:
            text: One or two sentences that make sense alone, naming people in the third person.
            result: How it turned out, if it was an attempt.
            cues: A few short tags for the situation, such as deploy.
            sensitivity: Set this for health, money, credentials and the like.
            pin: True for a decision, or anything else that must never fade.
        """
        episode = self._memory.observe(
            text,
            speaker=_SPEAKER,
            source=self._source,
            result=result,
            cues=cues or (),
            sensitivity=raised(sensitivity),
            pin=pin,
        )
        return {"id": episode.id}

    def wake(self) -> dict[str, Any]:
        """Get what you should always know: the user's rules, constraints and present state.

        Call this once, at the start of a conversation.
        """
        return {"text": self._memory.wake().text or "Nothing is on record yet."}

    def pending(self) -> dict[str, Any]:
        """List the facts that are held or in dispute, and so are not believed.

        Only the user can settle them, so ask the user about any that matters now.
        """
        return results.pending(self._memory.pending())

    def learn(
        self,
        text: str,
        kind: Literal["procedure", "preference", "lesson", "obstacle", "decision"] = "procedure",
        steps: list[str] | None = None,
        cues: list[str] | None = None,
        replaces: str | None = None,
        sensitivity: Literal["sensitive", "secret"] | None = None,
    ) -> dict[str, Any]:
        """Store know-how that will matter again: how to do something, or what to avoid.

        Args:
            text: One or two sentences that make sense alone.
            kind: What sort of know-how it is.
            steps: For a procedure, its steps in order.
            cues: A few short tags for the situation, such as deploy.
            replaces: The id of an older version.
            sensitivity: Set this for health, money, credentials and the like.
        """
        if str(kind) == ProcedureKind.RULE:
            raise InputError("Only the user can make a rule. Store it as a lesson.")
        older = None if replaces is None else self._memory.explain(replaces).record
        levels = (raised(each) for each in (sensitivity, getattr(older, "sensitivity", None)))
        procedure = self._memory.learn(
            text,
            kind=kind,
            steps=steps or (),
            cues=cues or (),
            replaces=replaces,
            source=self._source,
            sensitivity=strictest(filter(None, levels)),
        )
        return {"id": procedure.id, "status": procedure.status.value}

    def _meant(self, subject: str, relation: str, value: Any) -> tuple[str, str, Any]:
        """Models write "I" for the user. As a value, "I" may be a numeral and "ME" a state."""
        if isinstance(subject, str) and name_key(subject) in _THE_USER:
            subject = self._memory.owner
        if value in ("me", "Me", "myself", "the user"):
            value = self._memory.owner
        return subject, relation, value

    def forget(self, id: str, dry_run: bool = False) -> dict[str, Any]:
        """Erase one memory, and all that derives from it, for good. Only when the user asks.

        Records in `also_in` say the same thing and remain, unless you forget them too.

        Args:
            id: The memory's id, from the recall or check tool.
            dry_run: True to see what would be erased, and erase nothing.
        """
        # Erasure reaches above the clearance, and a preview lists only what lies within it.
        preview = self._memory.forget(require_text(id, "id"), dry_run=True)
        if id.strip() not in preview.erased:
            raise NotFoundError(f"No record has the id {id!r:.60}")
        if require_flag(dry_run, "dry_run"):
            return results.receipt(preview, preview)
        return results.receipt(self._memory.forget(id), preview)

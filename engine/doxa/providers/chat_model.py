"""Extraction and narration by any OpenAI-compatible chat endpoint."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from doxa.model.errors import DoxaWarning, ExtractionError, InputError
from doxa.model.extraction import Held, Lexicon, Proposal, Wording
from doxa.model.literals import FLOATS, INTEGER_BOUNDS, PythonValue
from doxa.model.records import Episode
from doxa.model.terms import require_text
from doxa.model.time import parse_time
from doxa.model.vocabulary import XSD
from doxa.providers.endpoint import Endpoint, StatusError, require_name
from doxa.providers.prompts import extraction_messages, facts_schema, narration_messages, speaker_of
from doxa.text.sentences import sentence_spans

_DEFAULTS = {"temperature": 0, "max_tokens": 2048}
# Some servers put the opening tag in the prompt, so that only the closing one is in the reply.
_THOUGHTS = re.compile(r"\A(?!\s*[{`]).*?</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL)
_NEW_RELATION = re.compile(r"[a-z][A-Za-z0-9]{1,39}")
_FACTS = re.compile(r'\{\s*"facts"')
# With the prompt and the answer, this fits the 4,096 tokens that Ollama gives by default.
LONGEST_CALL = 8000


class ModelExtractor:
    """An `Extractor` that sends turns, with their thread and their speaker's facts, to a URL.

    `options` are added to every request, and one set to None is left out.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str,
        api_key: str | None = None,
        timeout: float = 120.0,
        retries: int = 3,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.model = require_name(model)
        self._endpoint = Endpoint(base_url, api_key=api_key, timeout=timeout, retries=retries)
        if not isinstance(options, Mapping | None):
            raise InputError("options must map names to JSON values")
        self._options = dict(options or {})
        self._refused: frozenset[str] = frozenset()
        try:
            json.dumps(self._options)
        except (TypeError, ValueError) as error:
            raise InputError(f"options must be JSON values: {error}") from error

    def __repr__(self) -> str:
        return f"ModelExtractor({self.model!r}, base_url={self._endpoint.base_url!r})"

    def __call__(
        self, episode: Episode, thread: Sequence[Episode], lexicon: Lexicon
    ) -> list[Proposal]:
        """The claims proposed, not yet checked against their quotes. Empty means "no facts"."""
        return self.read([episode], thread, lexicon)[0]

    def read(
        self,
        turns: Sequence[Episode],
        earlier: Sequence[Episode],
        lexicon: Lexicon,
        on_record: Sequence[Held] = (),
    ) -> list[list[Proposal]]:
        """The claims of each of some turns, from one call."""
        found: list[list[Proposal]] = [[] for _ in turns]
        if not lexicon.relations:
            return found
        if len(turns) == 1 and len(turns[0].text) > LONGEST_CALL:
            parts = (replace(turns[0], text=text) for text in _parts(turns[0].text))
            read = (self.read([part], earlier, lexicon, on_record)[0] for part in parts)
            return [[proposal for proposals in read for proposal in proposals]]
        schema = {"name": "facts", "strict": True, "schema": facts_schema(len(turns))}
        answer = self._ask(
            messages=extraction_messages(turns, earlier, lexicon, on_record),
            response_format={"type": "json_schema", "json_schema": schema},
        )
        relations = {wording.name: wording for wording in lexicon.relations}
        faults = []
        for fact in self._facts_in(answer):
            try:
                if not isinstance(fact, dict):
                    raise InputError("it is not an object")
                index = _turn_of(fact, turns)
                found[index].append(_proposal(fact, relations, speaker_of(turns[index], lexicon)))
            except InputError as error:
                faults.append(self._fault(f"gave a fact of the wrong shape: {error}"))
        if faults and not any(found):
            raise faults[0]
        if faults:
            warnings.warn(f"A fact was left out: {faults[0]}", DoxaWarning, stacklevel=2)
        return found

    def _facts_in(self, answer: str) -> list[object]:
        """There may be a fence or prose around the JSON."""
        start = opening.start() if (opening := _FACTS.search(answer)) else 0
        if not opening and not answer.startswith("["):
            start = max(answer.find("{"), 0)
        try:
            parsed, _ = json.JSONDecoder().raw_decode(answer, start)
        except (ValueError, RecursionError):
            raise self._fault("did not answer in JSON") from None
        if not isinstance(parsed, dict) or not isinstance(facts := parsed.get("facts"), list):
            raise self._fault('answered in JSON, but without a "facts" list')
        return facts

    def narrate(self, texts: Sequence[str]) -> str:
        """A few sentences that tell the story of some digests, given oldest first."""
        if isinstance(texts, str):
            raise InputError("narrate takes a list of texts, not one text")
        return self._ask(messages=narration_messages(texts)) if texts else ""

    def _ask(self, **request: object) -> str:
        reply = self._post(request)
        try:
            choice = reply["choices"][0]
            ending, message = choice.get("finish_reason"), choice["message"]
            refusal, content = message.get("refusal"), message.get("content") or ""
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part["type"] == "text")
            answer = _THOUGHTS.sub("", require_text(content, "content")).strip()
        except (AttributeError, InputError, LookupError, TypeError):
            raise self._fault("did not answer with a chat completion") from None
        if refusal or ending == "content_filter":
            raise self._fault("refused to answer")
        if ending == "length":
            raise self._fault("was cut off: raise max_tokens in options, or the server's context")
        if not answer:
            raise self._fault("gave an empty reply")
        return answer

    def _post(self, request: dict[str, object]) -> dict[str, Any]:
        """Servers differ in the settings they take, so one that is refused by name is replaced."""
        while True:
            refused = self._refused
            settings = _adapted({"model": self.model, **_DEFAULTS, **request}, refused)
            if "max_completion_tokens" in self._options:
                settings.pop("max_tokens", None)
            body = {
                name: value
                for name, value in (settings | self._options).items()
                if value is not None
            }
            if "max_tokens" in refused and "max_tokens" in body:
                body["max_completion_tokens"] = body.pop("max_tokens")
            try:
                return self._endpoint.post("chat/completions", body)
            except StatusError as error:
                # The caller's own limit is only given its other name.
                named = _settings_named(error) & (
                    body.keys() - (self._options.keys() - {"max_tokens"})
                )
                if not named - refused:
                    raise
                self._refused |= named

    def _fault(self, what: str) -> ExtractionError:
        # The reply is not quoted: it may repeat an episode, and errors end up in logs.
        return ExtractionError(f"the model {self.model!r} {what}")


def _parts(text: str) -> Iterator[str]:
    """Each ends with a sentence, if it has one."""
    ends, start = [end for _, end in sentence_spans(text)], 0
    while start < len(text):
        most = start + LONGEST_CALL
        end = max((each for each in ends if start < each <= most), default=most)
        yield text[start : (end := len(text) if most >= len(text) else end)]
        start = end


def _settings_named(error: StatusError) -> set[str]:
    if error.status not in {400, 422}:
        return set()
    signs = {
        "temperature": "temperature",
        "max_tokens": "use '?max_completion_tokens",
        "response_format": "response_format|json_schema",
    }
    return {name for name, sign in signs.items() if re.search(sign, str(error), re.IGNORECASE)}


def _adapted(settings: dict[str, object], refused: frozenset[str]) -> dict[str, object]:
    if "temperature" in refused:
        del settings["temperature"]
    if "max_tokens" in refused:
        settings["max_completion_tokens"] = settings.pop("max_tokens")
    if "response_format" in refused and "response_format" in settings:
        settings["response_format"] = {"type": "json_object"}
    return settings


def _turn_of(fact: Mapping[str, object], turns: Sequence[Episode]) -> int:
    """The turn that has its quote, since small models miscount. Its number settles a tie."""
    quote, number = _text(fact, "quote").casefold(), fact.get("turn")
    quoted = [at for at, turn in enumerate(turns) if quote in turn.text.casefold()]
    given = [at for at in quoted or range(len(turns)) if at + 1 == number]
    return next(iter(given or quoted), 0)


def _proposal(fact: dict[str, object], relations: Mapping[str, Wording], speaker: str) -> Proposal:
    relation = _text(fact, "relation")
    wording = relations.get(relation)
    if wording is None and not _NEW_RELATION.fullmatch(relation):
        raise InputError("its relation is neither in the ontology nor a name in camelCase")
    negated = fact.get("negated", False)
    if not isinstance(negated, bool):
        raise InputError("negated is not true or false")
    if isinstance(fact.get("value"), int | float):
        fact = fact | {"value": json.dumps(fact["value"])}
    subject = _text(fact, "subject")
    return Proposal(
        # Small models keep the pronoun, though they are told not to.
        subject=speaker if subject.lower() in {"i", "me", "my", "myself"} else subject,
        relation=relation,
        value=_typed(_text(fact, "value"), wording.datatypes if wording else ()),
        quote=_text(fact, "quote"),
        negated=negated,
        since=_time(fact, "since"),
        until=_time(fact, "until"),
    )


def _text(fact: Mapping[str, object], field: str) -> str:
    text = fact.get(field)
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{field} is missing, empty or not text")
    return require_text(text, field).strip()


def _time(fact: Mapping[str, object], field: str) -> str | None:
    if fact.get(field) in (None, ""):
        return None
    try:
        parse_time(str(fact[field]), field)
    except InputError:
        raise InputError(f"{field} is not an ISO 8601 time") from None
    return str(fact[field])


def _typed(text: str, datatypes: Sequence[str]) -> PythonValue:
    """The value in its relation's datatype. One that does not fit is left for the shapes."""
    for datatype in datatypes:
        if datatype in INTEGER_BOUNDS and re.fullmatch(r"[+-]?[0-9]{1,30}", text):
            return int(text)
        if re.fullmatch(r"[+-]?[0-9]{1,30}(?:\.[0-9]+)?", text):
            if datatype in FLOATS:
                return float(text)
            if datatype == XSD + "decimal":
                return Decimal(text)
        if datatype == XSD + "boolean" and text.lower() in {"true", "false"}:
            return text.lower() == "true"
        if datatype == XSD + "date":
            try:
                return date.fromisoformat(text)
            except ValueError:
                continue
    return text

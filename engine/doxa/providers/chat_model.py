"""Extraction and narration by any OpenAI-compatible chat endpoint."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from doxa.model.errors import ExtractionError, InputError
from doxa.model.extraction import Lexicon, Proposal, Wording
from doxa.model.literals import FLOATS, INTEGER_BOUNDS, PythonValue
from doxa.model.records import Episode
from doxa.model.terms import require_text
from doxa.model.time import parse_time
from doxa.model.vocabulary import XSD
from doxa.providers.endpoint import Endpoint, StatusError, require_name
from doxa.providers.prompts import extraction_messages, facts_schema, narration_messages, speaker_of

_DEFAULTS = {"temperature": 0, "max_tokens": 2048}
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class ModelExtractor:
    """An `Extractor` that sends each episode, with a few turns before it, to `base_url`.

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
        if not lexicon.relations:
            return []
        schema = {"name": "facts", "strict": True, "schema": facts_schema(lexicon)}
        answer = self._ask(
            messages=extraction_messages(episode, thread, lexicon),
            response_format={"type": "json_schema", "json_schema": schema},
        )
        fenced = _FENCED.fullmatch(answer)
        try:
            parsed = json.loads(fenced[1] if fenced else answer)
        except (ValueError, RecursionError):
            raise self._fault("did not answer in JSON") from None
        if not isinstance(parsed, dict) or not isinstance(parsed.get("facts"), list):
            raise self._fault('answered in JSON, but without a "facts" list')
        relations = {wording.name: wording for wording in lexicon.relations}
        speaker = speaker_of(episode, lexicon)
        try:
            return [_proposal(fact, relations, speaker) for fact in parsed["facts"]]
        except InputError as error:
            raise self._fault(f"gave a fact of the wrong shape: {error}") from None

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
            try:
                return self._endpoint.post("chat/completions", body)
            except StatusError as error:
                named = _settings_named(error) & (body.keys() - self._options.keys())
                if not named - refused:
                    raise
                self._refused |= named

    def _fault(self, what: str) -> ExtractionError:
        # The reply is not quoted: it may repeat an episode, and errors end up in logs.
        return ExtractionError(f"the model {self.model!r} {what}")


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


def _proposal(fact: object, relations: Mapping[str, Wording], speaker: str) -> Proposal:
    if not isinstance(fact, dict):
        raise InputError("it is not an object")
    wording = relations.get(_text(fact, "relation"))
    if wording is None:
        raise InputError("its relation is not in the ontology")
    negated = fact.get("negated", False)
    if not isinstance(negated, bool):
        raise InputError("negated is not true or false")
    if isinstance(fact.get("value"), int | float):
        fact = fact | {"value": json.dumps(fact["value"])}
    subject = _text(fact, "subject")
    return Proposal(
        # Small models keep the pronoun, though they are told not to.
        subject=speaker if subject.lower() in {"i", "me", "my", "myself"} else subject,
        relation=wording.name,
        value=_typed(_text(fact, "value"), wording.datatypes),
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

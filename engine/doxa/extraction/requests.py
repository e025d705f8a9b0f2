"""Finds where a user asks for something to be forgotten. Acting on it is the caller's choice."""

from __future__ import annotations

import re

from doxa.text.tokens import sentences

_CLUE = re.compile(
    r"forg[eo]t|delet|eras|remov|wip|purg|scrub|clear|drop|discard|rid\b|stor|sav|keep|kept"
    r"|remember|retain|record|memor|unlearn|hold",
    re.IGNORECASE,
)
_ASKING = (
    r"(?:^|[,;:—] |\b(?:and|but|so|also|actually|just|now|then|please|pls|kindly|ok|okay|oh) "
    r"|\b(?:can|could|would|will) (?:you|u) |\byou (?:can|should|must|to|need to|have to) "
    r"|\bif you (?:could |would )?|\b(?:would|do) you mind |\brather you )"
    r"(?:(?:please|just|also|kindly|completely|permanently|go ahead and) )*"
)
_MEMORY = (
    r"(?:(?:from|in|out of|off) (?:your|the|my) (?:\w+ )?(?:memory|memories|records?|notes|profile)"
    r"|from memory|on (?:file|record)|your memory|your memories"
    r"|(?:i|we) (?:have |just |ever )*(?:said|told|mentioned|shared|gave)"
    r"|you (?:have |may |might )*(?:know|remember|stored|saved|learned|learnt|recorded|have|hold)"
    r"|about me|the (?:fact|memory) (?:that|of|about))\b"
)
_PERSONAL = (
    r"(?:all )?(?:of )?(?:my|our) (?:\w+ (?:'s )?){0,2}(?:address|number|email|birthday|birth|name"
    r"|details|data|information|info|location|diagnosis|salary|history|age)"
    r"\b(?! (?:from|in|on|off|field|column|folder|file|table|frame)\b)"
)
_ERASE = r"(?:delet|eras|remov|wip|purg|scrub|clear(?! up)|drop|discard)(?:e|ing)?|get rid of"
_KEEP = r"(?:store|storing|save|saving|keep|keeping|retain|record|recording|hold on to)"
_REQUEST = re.compile(
    "|".join(
        (
            # "Forget it" and "forget the tests" change the subject, and ask nothing of memory.
            rf"{_ASKING}(?:forget(?:ting)?|forgot(?<=you forgot)|unlearn) (?:all )?(?:about )?"
            r"(?:my|our|his|her|what|where|who|everything|anything|i|we|that \w+"
            rf"|\w+ 's|.*{_MEMORY})\b",
            rf"{_ASKING}(?:{_ERASE}) (?:.*{_MEMORY}|{_PERSONAL})",
            rf"{_ASKING}(?:do not|never|stop|not) (?:remember(?:ing)?|memori[sz]e) \w",
            rf"{_ASKING}(?:do not|never|stop|not) {_KEEP} "
            rf"(?:.*{_MEMORY}|{_PERSONAL}|(?:any of )?(?:that|this|it)(?: anywhere| [.!,]|$))",
            r"\b(?:(?:not|no longer) want you(?: to)?|rather you (?:did )?not) "
            rf"(?:remember\w*|{_KEEP}) (?:my|our|that|this|it|any\w*|what|where)\b",
            r"\bnot want .{1,60} (?:stored|remembered|retained|on record|on file|in your memory)\b",
            r"\b(?:want|like|need) (?!to ).{1,60} (?:forgotten|(?:deleted|erased|removed|wiped) "
            rf"{_MEMORY})",
            rf"\b(?:want|like|need) {_PERSONAL} (?:to be )?(?:deleted|erased|removed|wiped)",
        )
    )
)
# "I always forget my keys" and "don't just forget my order" are not requests.
_NOT_ASKING = re.compile(
    r"\b(?:i|we|he|she|they|not|never|people) (?:\w+ly |just |also |always |often |then )*forget\b"
    r"|\b(?:i|we) (?!want|need|would|do not|no longer)\w+ [^,;:—]*\b(?:and|then) (?:then )?forget\b"
    r"|\b(?:not|never) \w+ you to forget\b"
    r"|^(?:how|why|did|what happens)\b|^do not remember\b(?! (?:my|this|that|any))"
)
_FORGET_NAME = re.compile(r"^(?:(?i:please|also|and|just),? )*(?i:forget (?:about )?)[A-Z][a-z]")
_LONGEST_SENTENCE = 200


def requests_to_forget(text: str) -> list[str]:
    """The sentences, as written, that ask for something to be dropped from memory."""
    if not _CLUE.search(text):
        return []
    found = []
    for tokens in sentences(text):
        written = text[tokens[0].start : tokens[-1].end]
        said = " ".join(token.word for token in tokens[:_LONGEST_SENTENCE])
        if (_REQUEST.search(said) or _FORGET_NAME.match(written)) and not _NOT_ASKING.search(said):
            found.append(written)
    return found

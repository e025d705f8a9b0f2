"""One sentence, and the questions that the grammar asks about each place in it."""

from __future__ import annotations

from datetime import date

from doxa.text import english
from doxa.text.dictionary import tag
from doxa.text.spoken_dates import time_phrases
from doxa.text.tokens import Token

_FIXED_OPENERS = {phrase.split()[0] for phrase in english.ADVERB_PHRASES}


class Sentence:
    def __init__(self, text: str, tokens: list[Token], today: date) -> None:
        self.text, self.tokens, self.today = text, tokens, today
        self.words = [token.word for token in tokens]
        self.times = time_phrases(self.words, today)
        self._timed = {at for start, time in self.times.items() for at in range(start, time.end)}
        # Where every word has a capital, as in a heading or a shout, capitals say nothing.
        lettered = [token.text for token in tokens if token.text[:1].isalpha()]
        self.is_uncased = all(each.islower() or each[0] == "I" for each in lettered[1:])
        self._shouted = len(lettered) > 3 and not any(each[0].islower() for each in lettered)

    def __len__(self) -> int:
        return len(self.words)

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def span(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def has_capital(self, index: int) -> bool:
        if self._shouted or not 0 <= index < len(self.words) or self.words[index] == "i":
            return False
        text = self.tokens[index].text
        return text[:1].isalnum() and not text.islower() and text.lower() != text

    def is_capitalised(self, index: int) -> bool:
        """Whether a word has a capital that its place in the sentence does not explain."""
        return self.has_capital(index) and self.word(index - 1) not in ("", ":", "—", "•")

    def is_content(self, index: int) -> bool:
        """Whether a word could be part of a name or a noun phrase."""
        word = self.word(index)
        if not word[:1].isalnum() or index in self._timed:
            return False
        if word in english.FUNCTION_WORDS:
            stressed = self.tokens[index].text.isupper() and word not in ("us", "it")
            return self.is_capitalised(index) and not stressed
        if word.endswith("ly") and tag(word) == "RB" and not self.is_capitalised(index):
            return False
        return self._fixed_adverb(index) == index

    def after_adverb(self, index: int) -> int:
        """The place after the adverb or time phrase here, or the same place if there is none."""
        if index in self.times:
            return self.times[index].end
        word = self.word(index)
        if word in english.ADVERBS or (word.endswith("ly") and tag(word) == "RB"):
            return index + (word not in english.DOUBTING_ADVERBS and not self.is_content(index))
        return self._fixed_adverb(index)

    def after_adverbs(self, index: int) -> int:
        while (after := self.after_adverb(index)) > index:
            index = after
        return index

    def _fixed_adverb(self, index: int) -> int:
        if self.word(index) in _FIXED_OPENERS:
            for length in (3, 2):
                if " ".join(self.words[index : index + length]) in english.ADVERB_PHRASES:
                    return min(index + length, len(self.words))
        return index

    def is_boundary(self, index: int) -> bool:
        """Whether a statement can end here, so that what came before is whole."""
        word = self.word(index)
        if not word[:1].isalnum():
            return word not in ("'s", "'", "%", "$")
        if index in self.times or self._fixed_adverb(index) > index:
            return True
        if word in english.AUXILIARIES:
            return self.word(index + 1) in ("you", "u")
        if word in ("a", "an"):
            return self.word(index + 1) in ("day", "week", "ton")
        return word in english.TRAILING or not (
            word in english.CONTINUING or self.is_content(index)
        )

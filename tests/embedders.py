"""Small embedders that need no model and always give the same vectors."""

import zlib

from doxa.text.words import terms

WIDTH = 256
THEMES = (
    "restaurant food dinner sushi ramen pizza dish meal eat",
    "car vehicle sedan garage mechanic",
    "invoice bill payment charge",
)


class ThemeEmbedder:
    """A bag of words, in which the words of one theme are one word."""

    def __init__(self, id="themes"):
        self.id = id
        self.embedded = []
        self._themes = {term: theme for theme in THEMES for term in terms(theme)}

    def embed_query(self, text):
        vector = [0.0] * WIDTH
        for term in terms(text):
            vector[zlib.crc32(f"{self.id} {self._themes.get(term, term)}".encode()) % WIDTH] += 1
        return vector

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]


class BrokenEmbedder:
    """Raises `reply` if it is an exception, and otherwise gives it as every vector."""

    id = "broken"

    def __init__(self, reply):
        self._reply = reply

    def embed_query(self, text):
        if isinstance(self._reply, Exception):
            raise self._reply
        return self._reply

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

"""How the bot presents itself: who it is, what it helps with, and in which languages."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from rag.errors import CitedeskError
from rag.index.reader import IndexReader
from rag.models.encoders import Encoders
from rag.notices import ask_in_notice
from rag.text.catalogue import is_replaced, phrases, say, wording
from rag.text.language import detect_language
from rag.text.markdown import escape, one_line
from rag.text.terms import terms

TOPICS = 4
MOST_TRIED = 12
MOST_TITLES = 2000
LONGEST_TITLE = 60


def _who(language: str) -> str:
    own = wording()
    return say("who" + "_name" * bool(own.name) + "_company" * bool(own.company), language)


def _greeting(key: str, language: str) -> str:
    """An operator's own greeting says as much of the name as they want."""
    own, named = wording(), f"{key}_named"
    if (own.name or own.company) and language in phrases(named) and not is_replaced(key, language):
        return say(named, language, who=_who(language))
    return say(key, language)


@dataclass(frozen=True, slots=True)
class Introduction:
    """Reads the public docs alone, whoever asks. Every call blocks."""

    index: IndexReader | None = None
    encoders: Encoders | None = None
    answers: Callable[[str], bool] = lambda question: True
    """Whether the docs answer a question. Raises CitedeskError."""

    def hello(self, language: str, *, translates: bool = False) -> str:
        """`translates`: a chat model puts questions into the docs' language."""
        return self._inviting(_greeting("hello", language), language, translates)

    def abilities(self, language: str, *, translates: bool = False) -> str:
        if is_replaced("abilities", language):
            return self._inviting(say("abilities", language), language, translates)
        sentences = [_who(language), say("abilities", language)]
        titles = islice(self._topics(language), TOPICS)
        if topics := ", ".join(f"“{escape(title)}”" for title in titles):
            sentences.append(say("topics", language, topics=topics))
        return self._inviting(" ".join(sentences), language, translates)

    def in_terminal(self, *, translates: bool = False) -> str:
        """A line for each language that is both spoken here and searchable."""
        return "\n".join(
            _greeting("terminal_greeting", language)
            for language in phrases("terminal_greeting")
            if translates or not self._ask_in(language)
        )

    def suggestions(self) -> list[str]:
        """Questions to start with, as plain text, in the docs' main language."""
        questions = (
            title if title.endswith("?") else say("suggestion", detect_language(title), topic=title)
            for title in islice(self._topics(""), MOST_TRIED)
        )
        try:
            return list(islice(filter(self.answers, questions), TOPICS))
        except CitedeskError:
            return []

    def _topics(self, language: str) -> Iterator[str]:
        """Titles, each with the most of the common words that those before it lack."""
        titles = self._titles(language)
        words = {title: set(terms(title)) for title in titles}
        uses = Counter(word for each in words.values() for word in each)
        while words:
            best = max(words, key=lambda t: sum(uses[w] for w in words[t]) / (len(words[t]) + 2))
            yield best
            for word in words.pop(best):
                uses[word] = 0

    def _ask_in(self, language: str) -> str:
        """The docs' language if they cannot be searched in this one; else empty."""
        if language == "en" or not (self.index and self.encoders):
            return ""
        try:
            view = self.index.view()
            main = max(view.languages, key=view.languages.__getitem__, default="en")
            if language == main or self.encoders.embedder(view.embedding_model).multilingual:
                return ""
        except CitedeskError:
            return ""
        return main

    def _inviting(self, text: str, language: str, translates: bool) -> str:
        instead = "" if translates else self._ask_in(language)
        return f"{text}\n\n{ask_in_notice(instead, language)}" if instead else text

    def _titles(self, language: str) -> list[str]:
        """The longest articles' first."""
        try:
            entries = list(self.index.view().documents().values()) if self.index else []
        except CitedeskError:
            return []
        entries.sort(key=lambda entry: -entry.characters)
        by_language: dict[str, list[str]] = {}
        for entry in entries[:MOST_TITLES]:
            if 0 < len(title := one_line(entry.title)) <= LONGEST_TITLE:
                by_language.setdefault(detect_language(title), []).append(title)
        return by_language.get(language) or max(by_language.values(), key=len, default=[])

"""The one step that tells what a message does in its conversation."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal

from rag.calc.arithmetic import calculate
from rag.errors import CitedeskError
from rag.exchange import Act, Turn
from rag.index.reader import IndexReader
from rag.models.encoders import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, Encoders
from rag.routing.classifier import classify, is_latin
from rag.routing.examples import LABELS, Label, as_compared, read_examples
from rag.routing.subjects import is_about
from rag.text.error_codes import error_codes
from rag.text.markdown import one_line
from rag.text.sentences import cut_clauses
from rag.text.stopwords import is_korean_verb, question_terms

SmallTalk = Literal["hello", "thanks", "goodbye", "abilities", "noted"]

SURE = 0.6
"""Below this chance of another act, a message asks."""
LIKELY = 0.35
CERTAIN = 0.85
READ_CHARACTERS = 400
"""Of a longer message, the start and the end are read."""
LONGEST_FORMULA = 200
"""A longer message says more than a greeting, a pointer or a plea does."""

_SMALL_TALK: dict[Label, SmallTalk] = {
    "hello": "hello",
    "nudge": "hello",
    "thanks": "thanks",
    "goodbye": "goodbye",
    "abilities": "abilities",
    "agreed": "noted",
    "noted": "noted",
}
ACTS: dict[Label, Act] = {
    **dict.fromkeys(_SMALL_TALK, "chats"),
    "pushback": "pushes_back",
    "declined": "pushes_back",
    "pointer": "points",
    "solved": "closes",
    "dropped": "drops",
    "person": "wants_person",
    "to_others": "talks_to_others",
}
_SOCIAL: tuple[Label, ...] = (*_SMALL_TALK, "solved", "dropped")
_AGREES: dict[Label, bool] = {"agreed": True, "declined": False}
_OWN_NAME = re.compile(r"@citedesk\b[,:]?", re.IGNORECASE)
_MENTION_FIRST = re.compile(r"@\w+(?![\w.(/])")


@dataclass(frozen=True, slots=True)
class Understanding:
    act: Act = "asks"
    small_talk: SmallTalk | None = None
    leans_on_thread: bool = False
    """It cannot be searched for without what was said before, if anything was."""
    seeks_help: bool = False
    """It would be worth answering even if it had only been overheard."""
    vague: bool = False
    """A plea that names no subject: "it doesn't work"."""
    nudges: bool = False
    """It asks whether anyone is there, or for news."""
    confidence: float = 1.0
    agrees: bool | None = None
    """True for a bare yes, and False for a bare no."""
    thanks: bool = False
    """A courtesy of which at least one clause thanks: "got it, thanks"."""

    def after_an_offer(self) -> "Understanding":
        """What it means where the bot has just offered a person."""
        if self.agrees is None:
            return self
        return replace(self, act="wants_person" if self.agrees else "drops", small_talk=None)

    @property
    def is_social(self) -> bool:
        """It wants no answer beyond a courtesy."""
        return self.act in ("chats", "closes", "drops")


class Understander:
    """Blocks, and is thread-safe. Without `encoders` it reads by spelling and loads no model."""

    def __init__(self, encoders: Encoders | None = None, index: IndexReader | None = None) -> None:
        self._encoders, self._index = encoders, index
        self._classified = lru_cache(1024)(self._classify)

    def warm(self) -> None:
        self.understand("is everything loaded?")

    def understand(
        self, text: str, history: Sequence[Turn] = (), *, answered: bool = False
    ) -> Understanding:
        """`answered` stands for a turn of the bot's, where the history is not at hand."""
        text = _OWN_NAME.sub("", text).strip()
        if not text:
            return Understanding("points", leans_on_thread=True)
        if calculate(text):
            return Understanding("calculates", seeks_help=True)
        chances = self._read(text)
        if _MENTION_FIRST.match(text) and _share(chances, *_SOCIAL) < SURE:
            return Understanding("talks_to_others")
        answered = answered or any(turn.role == "assistant" for turn in history)
        says = (yes for label, yes in _AGREES.items() if chances[label] >= SURE)
        read = _decide(chances, answered)
        clauses = cut_clauses(text) if read.is_social else ()
        thanks = read.small_talk == "thanks" or any(self._is(one, "thanks") for one in clauses)
        vague = read.vague and not error_codes(text)
        return replace(read, agrees=next(says, None), thanks=thanks, vague=vague)

    def understand_first(self, text: str) -> Understanding:
        """For a message known to have nothing before it, and so no question to drop."""
        read = self.understand(text)
        if read.act == "drops" and _names_a_subject(_OWN_NAME.sub("", text)):
            return Understanding(seeks_help=True)
        return read

    def likely_small_talk(self, text: str) -> SmallTalk | None:
        """A lower bar, for a message that the docs turned out not to cover."""
        chances = self._read(text)
        likely = _share(chances, *_SMALL_TALK) >= LIKELY
        return _SMALL_TALK[max(_SMALL_TALK, key=chances.__getitem__)] if likely else None

    def without_small_talk(self, text: str) -> str:
        """Drops the greetings, thanks and apologies that open or close a message."""
        clauses = cut_clauses(text.strip())
        for end in (0, -1) * 3:
            if len(clauses) > 1 and self._is(clauses[end], *_SOCIAL, "preface"):
                del clauses[end]
        words = "".join(clauses).rstrip(", ").split()
        # A greeting is often followed by no comma: "hi there how do I pay".
        for count in (2, 1):
            if len(words) > count + 1 and _known().get(_key(" ".join(words[:count]))) == "hello":
                return " ".join(words[count:])
        return " ".join(words) or one_line(text)

    def matches_subject(self, text: str, subjects: Sequence[str]) -> bool:
        """Whether the message is about one of these, such as "legal threats"."""
        return is_about(text[: 5 * READ_CHARACTERS], subjects, self._encoders)

    def _read(self, text: str) -> Mapping[Label, float]:
        """One clause can decide: a question beside thanks, or a call for a person after a story."""
        whole = self._chances(text)
        clauses = cut_clauses(_key(text))
        if len(clauses) > 1 and _key(text) not in _known():
            # A lone word is a name, as in "thanks, Dana", or one of a list: "roles: admin, agent".
            worded = [one for one in clauses if " " in one.strip() or _key(one).endswith("?")]
            if _share(whole, *_SOCIAL) >= LIKELY:
                for clause in worded:
                    if self._is(clause, "question", "follow_up", "pushback", "vague"):
                        return self._chances(clause)
            if clauses[-1] in worded and self._is(clauses[-1], "person"):
                return self._chances(clauses[-1])
        return whole if len(text) <= LONGEST_FORMULA else {**whole, **_NO_FORMULA}

    def _is(self, clause: str, *labels: Label) -> bool:
        return _share(self._chances(clause), *labels) >= CERTAIN

    def _chances(self, text: str) -> Mapping[Label, float]:
        text = _key(text)
        if known := _known().get(text):
            return {label: float(label == known) for label in LABELS}
        return self._classified(text, self._model_for(text))

    def _model_for(self, text: str) -> str | None:
        """The multilingual embedder is large, so it is used only where the search has it too."""
        if is_latin(text):
            return ENGLISH_EMBEDDER
        with suppress(CitedeskError):
            if self._index and self._index.view().embedding_model == MULTILINGUAL_EMBEDDER:
                return MULTILINGUAL_EMBEDDER
        return None

    def _classify(self, text: str, model: str | None) -> Mapping[Label, float]:
        return classify(text, self._encoders.embedder(model) if self._encoders and model else None)


_NO_FORMULA: dict[Label, float] = dict.fromkeys((*_SOCIAL, "pointer", "vague", "preface"), 0.0)


def _decide(chances: Mapping[Label, float], answered: bool) -> Understanding:
    # After an answer, "it doesn't work" is about that answer; before one, "no luck" is a plea.
    acts = dict(ACTS)
    acts["vague"] = acts["pushback"] = acts["declined"] = "pushes_back" if answered else "asks"
    by_act: dict[Act, float] = {}
    for label, chance in chances.items():
        act = acts.get(label, "asks")
        by_act[act] = by_act.get(act, 0.0) + chance
    act = max(by_act, key=by_act.__getitem__)
    # Doubt between thanks and "solved" is no reason to search.
    confidence = _share(chances, *_SOCIAL) if act in ("chats", "closes", "drops") else by_act[act]
    # Talk to others is met with silence, which is the worst reply to a question.
    if confidence < (CERTAIN if act == "talks_to_others" else SURE):
        act, confidence = "asks", by_act["asks"]
    if act == "chats":
        label = max(_SMALL_TALK, key=chances.__getitem__)
        return Understanding(
            act, _SMALL_TALK[label], nudges=label == "nudge", confidence=confidence
        )
    leaning = _share(chances, "follow_up", "detail", "pushback", "declined", "vague", "pointer")
    return Understanding(
        act,
        leans_on_thread=leaning >= 0.5,
        seeks_help=act == "wants_person" or _share(chances, "question", "follow_up") >= SURE,
        vague=act == "asks"
        and _share(chances, "vague", "preface", "pushback", "declined") >= CERTAIN,
        confidence=confidence,
    )


def _names_a_subject(text: str) -> bool:
    """It has a word that no way of dropping has, and is not one of those with more added."""
    formulas = [said for said, label in _known().items() if label == "dropped"]
    if any(re.search(rf"\b{re.escape(said)}\b", _key(text)) for said in formulas):
        return False
    words = " ".join(word for word in text.split() if not is_korean_verb(word))
    return not set(question_terms(words)).issubset(question_terms(" ".join(formulas)))


def _share(chances: Mapping[Label, float], *labels: Label) -> float:
    return sum(chances[label] for label in labels)


def _key(text: str) -> str:
    if len(text) > READ_CHARACTERS:
        text = f"{text[: READ_CHARACTERS // 2]} {text[-READ_CHARACTERS // 2 :]}"
    return as_compared(text.rstrip(",;–— \n"))


@cache
def _known() -> dict[str, Label]:
    """An example means what its heading says, and needs no model."""
    return {_key(text): label for text, label in read_examples()}

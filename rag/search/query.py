"""What a message asks for, once its chatter is gone and its thread is taken into account."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rag.exchange import Turn
from rag.routing.understanding import Understander
from rag.text.error_codes import error_codes
from rag.text.language import detect_language
from rag.text.logs import prose_and_errors
from rag.text.markdown import one_line, plain
from rag.text.sentences import cut_clauses, cut_sentences
from rag.text.stopwords import content_words

MAX_CHARACTERS = 400
"""Of a longer message, only what matters most is searched, which also bounds the models' time."""
SEARCHED_ERRORS = 2
FOLLOW_UP_WEIGHT = 0.6
BACKGROUND_WEIGHT = 0.1
EARLIER_QUESTIONS = 3
ANSWER_CHARACTERS = 300

_NAME_A_SUBJECT = ("asks", "talks_to_others")
_NEW_TOPIC = re.compile(
    r"\b(?:(?:on an? )?(?:unrelated|separate|different|another|other|new) "
    r"(?:note|topic|thing|question|subject|matter)|unrelated|separately|something else"
    r"|changing (?:the )?(?:topic|subject))\s*(?:[,:.-]|but\b)\s*"
    r"|(?:다른|별개의?) ?(?:질문|얘기|문의|건)[가-힣]*[,:.]?\s*|그건 그렇고,?\s*",
    re.I,
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|those|these|ones?|same|instead|else)\b"
    r"|\b(?:that|this)\b(?! (?:i|we|you|month|week|year)\b)"
    r"|그거|그건|그것|그걸|그게|거기|그때|그럼|그러면|이거|이건|(?<!\S)그 ",
    re.I,
)
_POINTS_NOWHERE = re.compile(
    r"\bit(?:'s| is)? (?:possible|safe|ok|okay|true|take) (?:to|that|for)\b", re.I
)
_DEFINITION = re.compile(r"what(?:'s| is| are)(?! the\b)", re.I)
_ASKS = re.compile(r"(?:how|what|where|when|which|why|can|is|do|does|any)\b|.*[?？]$", re.I)
_NEXT_QUESTION = re.compile(
    r"[,?]? (?:and|also|plus)(?: also)?,? (?=(?:how|what|where|when|which|why) "
    r"(?:much|many|long|do|does|can|is|are|will|should)\b|(?:can|could|do|does|is|are|will) "
    r"(?:i|we|you|there|the|my)\b)|(?<=[요까]),? (?=그리고 |또 )"
    # "-고" joins two questions only after a question word: "얼마고", "어떻게 하고".
    r"|(?:(?<=얼마|언제|어디)이?|(?<=며칠|무엇)이|(?<=\b뭐)|(?<=어떻게 [하되])|(?<=얼마나 걸리))"
    r"(?:고|며),? (?!싶|있|계[시신세]|나[서면])"
    r"(?=.*(?:얼마|언제|어디|며칠|무엇|뭐|어떻게|몇|나요))",
    re.I,
)
_DESTROY = "delet|eras|wip|cancell?|clos|deactivat|uninstall|reinstall|resett?|remov"
_RULED_OUT = re.compile(
    r"\b(?:(?:but )?(?:i |we )?(?:don['’]?t|do not) want to|without(?: having to)?|instead of"
    rf"|rather than|(?:but|and) not) (?:{_DESTROY})(?:e|ing)?\b"
    r"(?: (?!(?:but|just|only|how|can|i)\b)[\w'’-]+){0,4},?"
    r"|(?:\S+ )?(?:삭제|탈퇴|해지|취소|초기화)[은는를]? ?"
    r"(?:하지 ?(?:않고|말고)|안 ?하고|말고|없이)",
    re.I,
)
"""The models overlook the "not", and would find the very steps that the asker is afraid of."""
_ALSO = re.compile(r"^(?:(?:oh|and|also|plus|btw|그리고|또),? )+", re.I)
_CLOSED = re.compile(
    r"^(?:can|could|is|are|do|does|will)\b(?!.*\b(?:how|what|where|which|why)\b)"
    r"|^(?:and )?(?:what|how) about\b|\bhow (?:many|much|long|often)\b|\b(?:max|min)(?:imum)?\b"
    r"|^(?:my|our|i|we) (?:\w+ ){0,2}(?:was|were|got|(?:has|have) been) \w+ed\b",
    re.I,
)


@dataclass(frozen=True)
class Query:
    text: str
    earlier: tuple[str, ...] = ()
    """The thread's questions on the same topic, latest first."""
    follows_up: bool = False
    """It cannot be understood without them."""
    last_answer: str = ""
    """Of a follow-up only; it names the subject in the docs' own words."""

    @cached_property
    def language(self) -> str:
        return detect_language(self.in_full)

    @property
    def weighted_texts(self) -> list[tuple[str, float]]:
        weight = FOLLOW_UP_WEIGHT if self.follows_up else BACKGROUND_WEIGHT
        return [(self.text, 1.0), *((text, weight / 2**n) for n, text in enumerate(self.earlier))]

    @cached_property
    def asking_part(self) -> str:
        """The sentences that ask, without those that set the scene."""
        sentences = map(str.strip, cut_sentences(self.text, any_case=True))
        asking = " ".join(filter(_ASKS.match, sentences))
        return asking if len(content_words(asking)) >= 2 else self.text

    @cached_property
    def parts(self) -> tuple["Query", ...]:
        """The two things that it asks, if each can stand alone; else none."""
        if self.follows_up:
            return ()
        said = cut_sentences(_NEXT_QUESTION.sub("? ", self.text), any_case=True)
        asking = [n for n, sentence in enumerate(said) if _ASKS.match(sentence.strip())]
        if len(asking) != 2:
            return ()
        cut = asking[0] + 1
        first = "".join(said[:cut]).strip()
        second = _ALSO.sub("", "".join(said[cut:]).strip())
        points_back = _POINTS_BACK.search(_POINTS_NOWHERE.sub("", second))
        if points_back or not (content_words(said[asking[0]]) and content_words(second)):
            return ()
        return Query(first, self.earlier), Query(second, (first,))

    @property
    def is_closed(self) -> bool:
        """It asks whether or how many, or reports a mishap: the general subject won't answer it."""
        return bool(_CLOSED.search(self.asking_part))

    @property
    def points_back(self) -> bool:
        return bool(_POINTS_BACK.search(self.text))

    @property
    def codes(self) -> list[str]:
        return error_codes(self.text)

    @property
    def in_full(self) -> str:
        """What a model needs to read in order to understand the question."""
        return " ".join([*reversed(self.earlier), self.text]) if self.follows_up else self.text


def read_query(text: str, history: Sequence[Turn], understander: Understander) -> Query:
    def searched(said: str) -> str:
        said = _without_ruled_out(_what_matters(said))
        return understander.without_small_talk(_NEW_TOPIC.sub("", said).strip() or said)

    def leans(said: str) -> bool:
        return understander.understand(said).leans_on_thread or _lacks_a_subject(said)

    earlier: list[str] = []
    latest = text
    for turn in reversed(history):
        # After pushback, the text already holds the question and its details.
        if turn.role != "user" or turn.text in text:
            continue
        if understander.understand(turn.text, answered=True).act not in _NAME_A_SUBJECT:
            continue
        stands_alone = bool(earlier) and not leans(earlier[-1])
        if _NEW_TOPIC.search(latest) or stands_alone or len(earlier) == EARLIER_QUESTIONS:
            break
        latest = turn.text
        earlier.append(searched(latest))
    own = searched(text)
    if not (earlier and leans(own)):
        return Query(own, tuple(earlier))
    answers = (turn.text for turn in reversed(history) if turn.role == "assistant")
    return Query(own, tuple(earlier), True, plain(next(answers, ""))[:ANSWER_CHARACTERS])


def _what_matters(text: str) -> str:
    """Its questions, a pasted log's gravest errors, and then its prose from both ends inwards."""
    prose, errors = prose_and_errors(text)
    if prose == text and len(text) <= MAX_CHARACTERS:
        return text
    said = [s.strip() for line in prose.split("\n") for s in cut_sentences(line, any_case=True)]
    said = list(dict.fromkeys(filter(None, [*said, *errors[:SEARCHED_ERRORS]])))
    by_worth = sorted(
        range(len(said)),
        key=lambda n: (said[n] not in errors[:1], not _ASKS.match(said[n]), min(n, len(said) - n)),
    )
    kept: dict[int, str] = {}
    room = MAX_CHARACTERS
    for n in by_worth:
        if len(words := _both_ends(said[n], MAX_CHARACTERS // min(2, len(said)) - 1)) < room:
            kept[n] = words
            room -= len(words) + 1
    return " ".join(kept[n] for n in sorted(kept)) or _both_ends(text, MAX_CHARACTERS)


def _without_ruled_out(text: str) -> str:
    rest, count = _RULED_OUT.subn("", text)
    return re.sub(r" (?=[?.,])", "", one_line(rest)) if count and content_words(rest) else text


def _both_ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} {text[1 - limit // 2 :]}"


def _lacks_a_subject(text: str) -> bool:
    """A pronoun with nothing to stand for, or a lone word: grammar, which a classifier can miss."""
    words = len(content_words(text))
    if pronoun := _POINTS_BACK.search(_POINTS_NOWHERE.sub("", text)):
        # In "my kettle leaks, can I return it?" the message names its own subject.
        clauses_before = cut_clauses(pronoun.string[: pronoun.end()].rstrip())[:-1]
        return words <= 6 and len(content_words(" ".join(clauses_before))) < 2
    return words <= 1 and not _DEFINITION.match(text)

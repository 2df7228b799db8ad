"""What a message asks for, once its chatter is gone and its thread is taken into account."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rag.exchange import Turn
from rag.routing.chatter import is_small_talk
from rag.text.stopwords import content_words

MAX_CHARACTERS = 600
"""Of a longer message, the start and the end are searched."""
FOLLOW_UP_WEIGHT = 0.6
BACKGROUND_WEIGHT = 0.2
EARLIER_QUESTIONS = 3

_CLAUSE_END = re.compile(r"[,.!?:;~\n]+\s*|\s[-–—]\s")
_GREETING = re.compile(r"(?:hi|hey|hello)(?: (?:there|all|team|folks|everyone))? +(?=\w+ \w)", re.I)
_PLEASANTRY = re.compile(
    r"(?:(?:just )?(?:a |one )?)(?:quick|silly|dumb|newbie) (?:question|one|q)|by the way|btw|i see"
    r"|(?:sorry|excuse me)(?: to bother you)?|please|thanks in advance|any ideas|저기요|실례합니다"
    r"|문의 ?드립니다|문의 ?드려요|질문 ?있[가-힣]+|죄송[가-힣]+",
    re.I,
)
_NEW_TOPIC = re.compile(
    r"\b(?:(?:on an? )?(?:unrelated|separate|different|another|other|new) "
    r"(?:note|topic|thing|question|subject|matter)|unrelated|separately|something else"
    r"|changing (?:the )?(?:topic|subject))\s*(?:[,:.-]|but\b)\s*"
    r"|(?:다른|별개의?) ?(?:질문|얘기|문의|건)[가-힣]*[,:.]?\s*|그건 그렇고,?\s*",
    re.I,
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|it's|they|them|their|those|these|ones?|same|instead|else)\b"
    r"|\b(?:that|this)\b(?! (?:i|we|you|is|are|has|have|month|week|year)\b)"
    r"|그거|그건|그것|그걸|그게|거기|그때|그럼|그러면|이거|이건|그 ",
    re.I,
)
_CARRIES_ON = re.compile(
    r"(?:and|but|or|so|then|what about|how about|what if)\b|.*[은는도]요\W*$", re.I
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    earlier: tuple[str, ...] = ()
    """The thread's questions on the same topic, latest first."""
    follows_up: bool = False
    """It cannot be understood without them."""

    @property
    def weighted_texts(self) -> list[tuple[str, float]]:
        weight = FOLLOW_UP_WEIGHT if self.follows_up else BACKGROUND_WEIGHT
        return [(self.text, 1.0), *((text, weight / 2**n) for n, text in enumerate(self.earlier))]

    @property
    def in_full(self) -> str:
        """What a model needs to read in order to understand the question."""
        return " ".join([*reversed(self.earlier), self.text]) if self.follows_up else self.text


def understand(text: str, history: Sequence[Turn] = ()) -> Query:
    earlier: list[str] = []
    latest = text
    for turn in reversed(history):
        if turn.role != "user" or is_small_talk(turn.text):
            continue
        stands_alone = bool(earlier) and not _depends_on_thread(earlier[-1])
        if _NEW_TOPIC.search(latest) or stands_alone or len(earlier) == EARLIER_QUESTIONS:
            break
        latest = turn.text
        earlier.append(without_chatter(latest))
    own = without_chatter(text)
    return Query(own, tuple(earlier), bool(earlier) and _depends_on_thread(own))


def without_chatter(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS // 2]} {text[-MAX_CHARACTERS // 2 :]}"
    rest = _NEW_TOPIC.sub("", text).strip()
    while (end := _CLAUSE_END.search(rest)) and _is_chatter(rest[: end.start()]):
        rest = rest[end.end() :]
    if greeting := _GREETING.match(rest):
        rest = rest[greeting.end() :]
    for end in reversed(list(_CLAUSE_END.finditer(rest))):
        if rest[end.end() :] and _is_chatter(rest[end.end() :].rstrip(".!? ")):
            rest = rest[: end.end()].rstrip(", ")
    return " ".join((rest or text).split())


def _is_chatter(clause: str) -> bool:
    return bool(_PLEASANTRY.fullmatch(clause)) or is_small_talk(clause)


def _depends_on_thread(text: str) -> bool:
    words = len(content_words(text))
    if _CARRIES_ON.match(text):
        return words <= 7
    return words <= (5 if _POINTS_BACK.search(text) else 1)

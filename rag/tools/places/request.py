"""Recognising a request for the nearest places without a chat model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rag.calc.arithmetic import calculate
from rag.routing.understanding import CERTAIN, Understander
from rag.text.markdown import one_line
from rag.tools.places.gazetteer import PARTICLE

KINDS = (
    ("shelter", "evacuation center", "evacuation centre", "evacuation site", "대피소", "대피 장소"),
    ("shop", "store", "branch", "outlet", "매장", "지점", "가게", "대리점"),
    ("service point", "service center", "service centre", "서비스 센터", "수리 센터"),
)
ANY_KIND = ("place", "location", "one", "곳", "장소")
"""These ask for the places only right after "nearest"."""
MAX_LENGTH = 300


def _pattern(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.IGNORECASE)


_NEAR_KO = "근처|주변|인근|부근|근방|가까운|가까이"
_NEAR = _pattern(rf"\b(?:near(?:est|by)?|closest|close (?:to|by)|around)\b|{_NEAR_KO}")
_FIND = _pattern(
    r"\b(?:where|find|show|list|locate|any|is there|are there|get to)\b"
    r"|어디|어딘|알려|찾아|있나|있어"
    r"|^\W*(?:what(?:'s| is| are) |which is )?(?:the |my )?(?:nearest|closest)\b"
)
_ABOUT_RULES = _pattern(
    r"^\W*(?:(?:how|what|why|when) )?(?:can|may|do|does|should|must|will) (?:i|we|the|it)\b"
    r"(?! (?:find|get to)\b)|^\W*is (?:the|my)\b|(?:도|면) (?:되|돼|됩)"
)
_FILLER = _pattern(
    r"\b(?:(?:what|where|that|it|i)['’]?(?:s|m)|what|where|which|is|are|there|any|an?|the|to|in|at"
    r"|of|from|for|me|my|us|our|we|i|am|live|here|now|right|current|location|please|thanks|hi"
    r"|hello|find|show|tell|list|locate|give|get|need|can|could|you|do|how|and|about|three|help"
    r"|emergency|earthquake|near(?:est|by)?|closest|close|by|around)\b"
    rf"|(?:{_NEAR_KO}|알려|찾아|보여)\w*|\b(?:어디|어딘|있|주세요|살아|살고)\w*"
    r"|\b(?:내|제|저|나|난|저희|우리|집|여기|이|지금|현재|위치|가장|제일|좀|줘|혹시|그럼|지진|긴급"
    rf"|안녕하세요){PARTICLE}\b|(?<=\w\w)(?:에서|이에요|예요|입니다|이요|인데)\b"
)
_STATED_LOCATIONS = (
    _pattern(r"\b(?:i['’]?m|i am|we['’]?re|we are|i live) (?:at|in|on|near) ([^?!.]+)"),
    _pattern(r"\0.*?\b(?:to|near|around|from|in|at) ([^?!]+)"),
    _pattern(r"([^.!?]+?)\s*(?:근처|주변|인근|부근|근방|에서\s*(?:가장\s*|제일\s*)?가까운)"),
)
_ORDINALS = (
    ("first|1st", "1|첫"),
    ("second|2nd", "2|두|둘"),
    ("third|3rd", "3|세|셋"),
    ("fourth|4th", "4|네|넷"),
    ("fifth|5th", "5|다섯"),
)
_RANK = _pattern("|".join(rf"\b((?:{en})\b|(?:{ko})\s*(?:번째|번|째)\w*)" for en, ko in _ORDINALS))
_MORE = _pattern(r"\b(?:next|more|others?|another)\b|\b(?:그\s*다음|다음|더|다른)\w{0,2}\b")
_QUESTION = _pattern(
    r"^\W*(?:what|how|why|when|who|can|do|does|is|are|should|no|never|cancel)\b"
    r"|\?|어떻|어떡|무엇|뭐|언제|왜|나요|까요|알려|방법|요령|취소|됐어"
)


@dataclass(frozen=True, slots=True)
class Request:
    rest: str
    """The words that may be a location."""
    stated: str
    """What the sentence's grammar marks as the location."""
    seeks: bool
    """It asks where something is."""
    plain: bool
    """It asks for the nearest places whatever the other words are."""


class RequestReader:
    def __init__(self, nouns: Sequence[str]) -> None:
        self._noun = _pattern(
            rf"{_nouns(nouns)}|(?:nearest|closest|가까운)\s*(?:{_nouns(ANY_KIND)})"
        )
        self._any_noun = _pattern(_nouns([*nouns, *ANY_KIND]))

    def read(self, text: str) -> Request | None:
        """None unless the places are named, and named as something to find."""
        if len(text) > MAX_LENGTH or not self._noun.search(text) or _ABOUT_RULES.search(text):
            return None
        rest = self.location_words(text)
        marked = self._noun.sub("\0", text)
        phrases = (match[1] for rule in _STATED_LOCATIONS if (match := rule.search(marked)))
        stated = next(filter(None, map(self.location_words, phrases)), "")
        near, find = bool(_NEAR.search(text)), bool(_FIND.search(text))
        ends_there = bool(re.search(r"\0\W*$", marked))
        plain = (near and (find or ends_there or bool(stated))) or (not rest and (near or find))
        return Request(rest, stated, find, plain)

    def location_words(self, text: str) -> str:
        bare = _FILLER.sub(" ", self._any_noun.sub(" ", text.replace("\0", " ")))
        return one_line(bare).strip(" ,.?!:;~")

    def rank(self, text: str) -> tuple[int | None, str]:
        """The 2 of "and the second nearest?", 0 for "the next", and the text without it."""
        if ordinal := _RANK.search(text):
            after = text[ordinal.end() :]
            # Not the "Second" of Second Street.
            if _NEAR.match(after.lstrip(" -")) or not self.location_words(after):
                return ordinal.lastindex, f"{text[: ordinal.start()]} {after}"
        rest = _MORE.sub(" ", text)
        return (0, rest) if rest != text and not self.location_words(rest) else (None, text)


def nouns_for(file_name: str) -> tuple[str, ...]:
    """shelters.csv holds shelters; a name that gives nothing away may hold any kind."""
    named = [kind for kind in KINDS if any(noun in file_name.lower() for noun in kind)]
    return tuple(noun for kind in named or KINDS for noun in kind)


def changes_subject(text: str) -> bool:
    # A place's name is like nothing that the classifier knows, so a guess does not count.
    read = Understander().understand(text)
    is_chatter = (read.is_social and read.confidence >= CERTAIN) or calculate(text)
    return bool(is_chatter or _QUESTION.search(text)) or len(text.split()) > 10


def _nouns(nouns: Sequence[str]) -> str:
    spelled = [r"\s*".join(map(re.escape, noun.split())) for noun in nouns]
    return "|".join(
        rf"\b{noun.removesuffix('y')}(?:y|ies|e?s)?\b" if noun.isascii() else rf"{noun}[가-힣]*"
        for noun in spelled
    )

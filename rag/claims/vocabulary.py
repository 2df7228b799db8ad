"""Words that join facts without being any: grammar, and a writer's talk about the answer."""

import re

from rag.text.plain import LINK_TARGET
from rag.text.stopwords import STOP_TERMS, content_words
from rag.text.terms import terms

_CONNECTING = """
above according across additional additionally along alternatively although among another answer
appear appropriate around associated available based basically below between both brief briefly
called case certain clear common commonly conclusion consider considered contain context correct
crucial currently define definition depend describe desired detail determine different directly
document due during enough ensure especially essential essentially etc every example explain factor
few finally find first follow found further furthermore general generally give given happy hello
help helpful hence hi hope however important include indeed indicate information instance instead
instruction involve key known last lastly later list made main mainly make mention method more
moreover most necessary needed next note off offer often once one only option other otherwise out
over overall own particular particularly passage per please primarily process proper properly
provide question re recommend refer regard related relevant respectively result said same say second
see seem several similar similarly simple simply since sorry source specific specifically specify
start state step suggest summarize summary sure take text therefore third through thus two type
typically unable under unfortunately until up upon use usually various vary via well within worth yes
"""
_CONNECTING_KOREAN = """
가능 가능합니다 감사 경우 그리고 다만 다음 답변 대한 대해 도움 도움말 됩니다 또는 또한 따라서 따르면 먼저 문서
바랍니다 방법 아래 아니요 안내 입니다 있습니다 주세요 참고 하시면 하실 합니다 해당 확인
"""
GLUE = STOP_TERMS | frozenset(terms(_CONNECTING + _CONNECTING_KOREAN))

_KOREAN_VERB_ENDING = re.compile(
    r"(?<=[가-힣])(?:하|되|해|돼|드리|드려)?(?:시면|셔야|실|세요|십시오|[합됩입습립집]니다|하여|하며|되며|해야|해서|하면)$"
)
_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:passages?|documents?|context|text|docs|information)\b.{0,40}"
    r"\b(?:not?|n't)\b.{0,30}\b(?:mention|provid|specif|contain|includ|say|stat|answer|cover|giv)"
    r"|\b(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention|details)\b"
    r"|\b(?:unable to|cannot|can't|not possible to) (?:\w+ )?(?:answer|determine|provide)\b"
    r"|\bi (?:do not|don't) (?:have|know)\b|\bhope (?:this|that|it) help|\blet (?:me|us) know\b"
    r"|\bfeel free\b|\bhappy to help\b|도움이 되[셨었]|더 궁금|말씀해 주세요",
    re.IGNORECASE,
)


def claim_terms(text: str) -> list[str]:
    """In order. Numbers are left to the hard part of the check."""
    text = LINK_TARGET.sub("", text)
    if not text.isascii():
        words = (_KOREAN_VERB_ENDING.sub("", word) for word in content_words(text))
        text = " ".join(word for word in words if len(word) > 1)
    return [t for t in terms(text) if t not in GLUE and len(t) > 1 and not t[0].isdigit()]


def is_about_the_answer(sentence: str) -> bool:
    """Such as "The passages don't say" and "Hope this helps"."""
    return bool(_ABOUT_THE_ANSWER.search(sentence))

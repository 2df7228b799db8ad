"""Words that join facts without being any: grammar, and a writer's talk about the answer."""

import re

from rag.text.stopwords import STOP_TERMS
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
typically unable under unfortunately until up upon use usually various vary via well within worth
yes
"""
# Korean words are listed by their first two syllables.
_CONNECTING_KOREAN = """
가능 감사 경우 그리 그러 다만 다음 답변 대한 대해 도움 됩니 되며 되어 또는 또한 따라 따르 먼저
문서 바랍 방법 아래 아니 안내 입니 있습 있으 없습 없으 않습 않으 주세 주시 주십 참고 하시 하실
하세 합니 해당 확인 안에 이내 이후 이전 동안 까지 부터 통해 위해 드립 반드 모두 모든 불가
일주 이틀 사흘 열흘 보름 하루 오전 오후
"""
GLUE = STOP_TERMS | frozenset(terms(_CONNECTING + _CONNECTING_KOREAN))

_GENERAL = """
ability able absence accordingly accurate achieve act action activity actual add address adequate
adjust advantage advice advise affect aim allow almost alone alter always amount apart apply
approach approximately area arise aspect assess assist assume attempt attention attribute average
avoid aware back basic basis become begin behind believe benefit best better beyond big bring broad
capable care careful carry category cause challenge chance change characteristic characterize check
choice choose circumstance classify close combination combine come compare comparison complete
component comprehensive comprise concept concern conclude condition confirm consequence consequently
consist consistent constitute consult continue contrast contribute control convenient cover create
critical decide decision decrease degree demonstrate designed despite develop differ difference
difficult disadvantage discuss distinct distinguish done early ease easy effect effective efficient
effort element emphasize employ enable encounter encourage end engage enhance enjoy entire equal
establish estimate evaluate event eventually evidence exact exception exist expect experience
explanation explicit explore express extent extra face facilitate fact fairly feature feel fit focus
form former frequent full function gain go goal good gradually great greater group guidance guide
guideline handle happen high highlight hold idea ideal identify impact implement imply improve
increase individual influence inform initial insight intend interest introduce issue item itself
keep lack large latter lead learn least leave less level likelihood likely limit little locate
location long look low maintain major majority manage manner matter maximum may meaning means meant
measure mechanism meet minimum minor moderate move multiple name namely nature nearly negative new
non normal notable noticeable number numerous objective observe obtain occasion occur opportunity
optimal order origin outcome outline part people perfect perform perhaps period person personal
place play point popular portion positive possibility potential practice precise prefer preference
prepare presence present prevent previous principle prior probably problem procedure proceed produce
professional promote purpose put quality quick range reach ready real reason receive recognize
reduce reflect regardless regular relate relationship relatively rely remain remember remove repeat
report represent require requirement research resource respect responsible rest review right role
roughly satisfy scenario seek select sense separate series serve set share short show significant
single situation slight small sole solution sometimes sort stage standard stay strategy strong
subject subsequent substantial successful sufficient suitable support sure task technique tend term
themselves therein think thorough though throughout time tip together topic total toward true try
turn ultimately unclear understand unique unless unlike useful utilize valuable value variation
variety verify versus view vital wait whereas whole wide wish word work yet yourself
"""
_GENERAL_KOREAN = """
고객 기간 기준 내용 받으 받은 받을 사용 선택 요청 이용 적용 제공 진행 처리 필요 관련 완료
"""
GENERAL = frozenset(terms(_GENERAL + _GENERAL_KOREAN))
"""A paraphrase brings these in without adding a fact."""

_KOREAN_WORD = re.compile(r"(?<![\w%])([가-힣]{2})[가-힣]*|[가-힣]+")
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
    text = _KOREAN_WORD.sub(_korean_stem, text)
    return [t for t in terms(text) if t not in GLUE and len(t) > 1 and not t[0].isdigit()]


def is_about_the_answer(sentence: str) -> bool:
    """Such as "The passages don't say" and "Hope this helps"."""
    return bool(_ABOUT_THE_ANSWER.search(sentence))


def _korean_stem(word: re.Match[str]) -> str:
    """Most nouns have two syllables; particles and endings follow them."""
    return f" {word[1]} " if word[1] else " "

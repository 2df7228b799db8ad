"""Words that join facts without being any: grammar, and a writer's talk about the answer."""

import re

from rag.text.facts.words import FILLER, root_terms
from rag.text.markdown import unmarked
from rag.text.stopwords import STOP_TERMS
from rag.text.terms import terms

_CONNECTING = """
according across along alternatively among another answer appear appropriate around associated
available based between brief briefly called case certain clear common conclusion consider contain
context correct crucial define definition depend describe desired determine different due during
enough ensure essential every explain factor few find found further give given important include
indicate instruction involve key known later list made main mention method most necessary off offer
often once one only option other otherwise out over overall own particular passage primarily process
proper provide question recommend regard related relevant result said same say second seem several
similar source specific specify start state suggest summarize summary take text third two type
unable under until up usually various vary worth yes
"""
# Korean words are listed by their first two syllables.
_CONNECTING_KOREAN = """
가능 감사 경우 그리 그러 다만 다음 답변 대한 대해 도움 됩니 되며 되어 또는 또한 따라 따르 먼저
문서 바랍 방법 아래 아니 안내 입니 있습 있으 없습 없으 않습 않으 주세 주시 주십 참고 하시 하실
하세 합니 해당 확인 안에 이내 이후 이전 동안 까지 부터 통해 위해 드립 반드 모두 모든 불가
일주 이틀 사흘 열흘 보름 하루 오전 오후
"""
_GLUE = STOP_TERMS.union(terms(" ".join([*FILLER, _CONNECTING, _CONNECTING_KOREAN])))

_GENERAL = """
ability absence accurate achieve act action activity add address adequate adjust advantage advice
advise affect aim allow almost alone alter always amount apart apply approach approximately area
arise aspect assess assist assume attempt attention attribute average avoid aware back basis become
begin behind believe benefit best better beyond big bring broad capable care carry category cause
challenge chance change characteristic characterize choice choose circumstance classify close
combination come compare comparison complete component comprehensive comprise concept concern
conclude condition confirm consequence consist constitute consult continue contrast contribute
control convenient cover create critical decide decision decrease degree demonstrate designed
despite develop difficult disadvantage discuss distinct distinguish early ease effect efficient
effort element emphasize employ enable encounter encourage end engage enhance enjoy entire equal
establish estimate evaluate event eventually evidence exception exist expect experience explanation
explicit explore express extent extra face facilitate fact fairly feature fit focus form former
frequent full function gain goal gradually greater group guidance guideline handle happen high
highlight hold idea ideal identify impact implement imply improve increase individual influence
initial insight intend interest introduce issue item itself lack large latter lead least leave less
level likelihood limit little locate long look low maintain major manage manner matter maximum meant
measure mechanism meet minimum minor moderate move multiple name nature nearly negative new non
normal notable noticeable number numerous objective observe obtain occasion occur opportunity
optimal order origin outcome outline part people perfect perform perhaps period person place play
point popular portion positive potential practice precise prefer prepare presence present prevent
previous principle prior probably problem procedure proceed produce professional promote purpose put
quality range reach ready real reason receive recognize reduce reflect regardless regular
relationship rely remain remove repeat report represent require research resource responsible rest
review right role roughly satisfy scenario seek select sense separate series serve set share short
show significant single situation slight small sole solution sometimes sort stage standard stay
strategy strong subject subsequent substantial successful sufficient suitable support task technique
tend term themselves therein think thorough though throughout time tip together topic total toward
true turn ultimately unclear understand unique unless unlike utilize valuable value variation
variety verify versus view vital wait whereas whole wide word work yet yourself
"""
_GENERAL_KOREAN = """
고객 기간 기준 내용 받으 받은 받을 사용 선택 요청 이용 적용 제공 진행 처리 필요 관련 완료
"""
GENERAL = frozenset(terms(_GENERAL + _GENERAL_KOREAN))
"""A paraphrase brings these in without adding a fact."""

_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:passages?|documents?|context|text|docs|information)\b.{0,40}"
    r"\b(?:not?|n't)\b.{0,30}\b(?:mention|provid|specif|contain|includ|say|stat|answer|cover|giv)"
    r"|\b(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention|details)\b"
    r"|\b(?:unable to|cannot|can't|not possible to) (?:\w+ )?(?:answer|determine|provide)\b"
    r"|\bi (?:do not|don't) (?:have|know)\b|\bhope (?:this|that|it) help|\blet (?:me|us) know\b"
    r"|\bfeel free\b|\bhappy to help\b|도움이 되[셨었]|더 궁금|말씀해 주세요",
    re.IGNORECASE,
)
_SOURCE = r"(?:the )?(?:given |provided )?(?:passages?|docs|documentation|help center)(?: \d+)?"
_FRAME = re.compile(
    r"\A\W*(?:yes|no|sure|sorry|네|예|아니[요오]|아뇨)(?:[,.!]\s*|\Z)"
    rf"|\b(?:based on|according to) {_SOURCE}, ?| ?\({_SOURCE}\)",
    re.IGNORECASE,
)
_NAMES_A_PASSAGE = re.compile(r"\bpassages?\b", re.IGNORECASE)


def claim_terms(text: str) -> list[str]:
    """In order. Numbers are left to the hard part of the check."""
    return [term for term in root_terms(text) if term not in _GLUE]


def is_about_the_answer(sentence: str) -> bool:
    """Such as "The passages don't say" and "Hope this helps"."""
    return bool(_ABOUT_THE_ANSWER.search(sentence))


def asserted(sentence: str) -> str:
    """Without markup, the "Yes," that points to the question, and "according to the docs"."""
    return _FRAME.sub("", unmarked(sentence))


def is_assertion(sentence: str) -> bool:
    """Not a lead-in, a question, or talk about the answer and its passages."""
    said = asserted(sentence)
    is_talk = is_about_the_answer(said) or _NAMES_A_PASSAGE.search(said)
    return not is_talk and not said.endswith((":", "?"))


def unquoted(text: str) -> str:
    """An entailment model takes a button's name in quotation marks for another name."""
    return re.sub(r'["“”]', "", text)

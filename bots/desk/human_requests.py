"""Recognises a request for a person, as opposed to a question about agents or people."""

import re
import unicodedata

from rag.text.sentences import cut_clauses

_PERSON = (
    r"(?:(?:an?|the|your|some) )?(?:(?:real|live|actual|human|support|customer service) )*"
    r"(?:human(?: being)?|person|agent|rep|representative|operator|staff(?: member)?|"
    r"someone|somebody|support(?: team)?|team member|moderator|manager)s?"
)
_UNMISTAKABLE = (
    r"(?:an? )?(?:(?:real |actual )?human(?: being| agent| support| help)?"
    r"|(?:real|live|actual) (?:person|agent|people))"
)
_OPENING = r"(?:(?:hi|hey|hello|ok|okay|no|so|just|now|please|pls|but|and|sorry|thanks) )*"
_WISH = (
    r"(?:(?:how )?(?:can|could|may|do) (?:i|we)|(?:can|could|would|will) you|let me"
    r"|is (?:it possible|there a way) to|(?:i |we )?(?:just |really |still )?(?:want|need|wanna)"
    r"|(?:i|we)(?:'?d| would) (?:like|rather|prefer|love))(?: to)?(?: please| just)*"
)
_ENDING = (
    r"(?: (?:please|pls|now|right now|asap|instead|here|today|directly|thanks|thank you))*"
    r"(?: (?:about|regarding|because|who|not|to help|(?:from|on|in|at) (?:the |your )?"
    r"(?:support|team|staff|billing|sales))\b.*)?"
)
_ENGLISH = re.compile(
    rf"(?:.* (?=i (?:want|need|would)|i'd|let me|can i )|{_OPENING})(?:(?:{_WISH} )?(?:"
    rf"(?:talk|speak|chat) (?:to|with) {_PERSON}"
    rf"|(?:connect|transfer|put|pass|hand) me (?:through |over )?(?:to|with) {_PERSON}"
    rf"|(?:be connected|be transferred|escalate(?: this| it)?) (?:to|with) {_PERSON}"
    rf"|(?:get|give) me {_PERSON}"
    rf"|(?:(?:get|ask|call|reach|contact|have|help from) )?{_UNMISTAKABLE}"
    rf"|escalate(?: this| it)?)"
    rf"|(?:i|we) (?:want|need) (?:an agent|a person|a representative)"
    rf"|(?:agent|operator|representative)"
    rf"|is there {_UNMISTAKABLE}(?: (?:i|we) can (?:talk|speak) (?:to|with)| available| around)?"
    rf"|(?:can|could) {_UNMISTAKABLE} (?:please )?(?:help|look|take|answer|check|reply)\b.*"
    rf"){_ENDING}"
)
_KOREAN_PERSON = r"(?:상담원|상담사|담당자|직원|사람|운영자|관리자)(?:분|님)?"
_KOREAN_WISH = (
    r"(?:좀)?(?:해?주(?:세요|실래요|시겠어요|십시오|실수있\w*)|해?줘요?|해?줄래요?|해?달라\w*"
    r"|부탁\w*|요청\w*|원해요?|원합니다|바랍니다|(?:하|받)고싶\w*|할래요?|하게해\w*"
    r"|할수(?:있|없)\w*|가능\w*|필요(?:해요?|합니다)|요)"
)
_KOREAN = re.compile(
    rf"{_KOREAN_PERSON}(?:과|와|이랑|랑|하고|에게|한테|을|를|(?<=원)으로|이|가)?(?:좀|직접|바로)*"
    rf"(?:(?:연결|통화|상담|대화|얘기|이야기|문의|호출|연락|말)(?:을|를|이|가)?(?:시켜)?"
    rf"{_KOREAN_WISH}|(?:바꿔|불러){_KOREAN_WISH}?)$"
    rf"|^(?:진짜|실제)?{_KOREAN_PERSON}(?:연결|호출|[이가]?필요(?:해요?|합니다))$"
    r"|^상담[원사](?:요|이요)?$"
)
LONGEST_SENTENCE = 200


def asks_for_human(text: str) -> bool:
    plain = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    sentences = [re.findall(r"[\w']+", part) for part in cut_clauses(plain)]
    sentences = [words for words in sentences if words and words not in (["please"], ["pls"])]
    # One word of a list, as in "roles: admin, agent, viewer", asks for nothing.
    candidates = [words for words in sentences if len(words) > 1 or len(sentences) == 1]
    return any(_is_request(" ".join(words)[:LONGEST_SENTENCE]) for words in candidates)


def _is_request(sentence: str) -> bool:
    return bool(_ENGLISH.fullmatch(sentence) or _KOREAN.search(sentence.replace(" ", "")))

"""Takes out of a message what was meant for one person, so that it can be shown to the next."""

import re
from collections.abc import Collection, Iterable

from rag.text.markdown import mask_code

NO_ADDRESS = "[email]"
NO_NAME = "[name]"
NO_STREET = "[address]"

_ADDRESS = re.compile(  # `git@host:path` is none.
    r"(?<![\w.+%-])(?:mailto:)?[\w.+%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}+(?!:\w)", re.ASCII
)
_MENTION = re.compile(
    r"(?:\b(?i:cc):? )?(?<![\w/.-])@[!&]?(?>[\w-]+(?:\.[\w-]+)*)(?!/)(?: ?님(?![가-힣]))?"
)
_GONE = "\0"
_WORD = r"[A-ZÀ-Þ][\w'’-]*"
_NO_NAME = r"(?!(?:I|I['’]\w+|[Tt]here|[Aa]ll|[Tt]eam|[Ee]veryone|[Ff]olks|again|guys|support)\b)"
_NAME = rf"{_NO_NAME}(?:(?:Mr|Mrs|Ms|Dr)\.? )?{_WORD}(?: {_WORD}){{0,2}}"
_PAUSE = r"(?= ?(?:[,!.:;~\n–—-]|$))"
_HELLO = r"(?i:hi|hiya|hey|hello|dear|good (?:morning|afternoon|evening))"
_COURTESY = (
    r"(?i:thanks|thank you|sorry|apologies|(?:good|great) question|no problem|cheers)"
    r"(?: [a-z]+){0,5},|(?i:thanks|thank you|sorry)"
)
_NAMED = re.compile(
    rf"(^[\s{_GONE}]*{_HELLO}(?: there| again)?)"
    rf"(?:,? {_NAME}{_PAUSE}| {_NO_NAME}(?:[a-z]+{_PAUSE}|{_WORD}))"
    rf"|(\b(?:{_COURTESY})) {_NAME}{_PAUSE}"
)
_NO_PERSON = (
    "sorry|sure|new|back|stuck|lost|confused|done|fine|good|here|not|so|very|still|using|unable"
    "|locked|urgent|broken|wrong|yes|yeah|yep|no|nope|ok|okay|right|correct|absolutely|definitely"
    "|unfortunately|actually|well|oh|ah|hmm|oops|great|perfect|hi|hey|hello|thanks|thank|note|tip"
    "|update|edit|fyi|btw|ps|also|important|warning|question|help|fixed|step|option"
)
"""Words that stand where a name would."""
_PERSON = rf"(?!(?i:{_NO_PERSON})\b)(?![A-Z]{{2}}){_NAME}"
_OPENING = rf"^[\s{_GONE}]*(?:(?:{_HELLO}(?: there)?|안녕하세요)[ ,.!{_GONE}]*)?"
_SURNAMES = "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민진"
_GIVEN = (
    "민서준지현우수영진은윤재성호훈희예하연주원도승유혜경미선태동상철아나빈린석정숙순혁환규용소다채"
)
_INTRODUCTION = re.compile(
    rf"(?:({_OPENING})(?:I['’]m|I am|[Tt]his is)|\b(?i:my name is|my name['’]s)) {_PERSON}"
    rf"(?: \({re.escape(NO_ADDRESS)}\))?(?:[,.!]| and\b|$)"
    rf"|({_OPENING})(?:(?:제 이름은 [가-힣]{{2,4}}?|(?:저는 )?[{_SURNAMES}][{_GIVEN}]{{2}})"
    r" ?(?:입니다|이에요|예요|이?라고 합니다|인데요))[,.!]?"
)
# Only before an answer's opening words: "Windows - open Settings" names no one.
_LEADING_NAME = re.compile(
    rf"^(?!(?i:{_NO_PERSON})\b)(?:{_PERSON}|[a-z]+) ?[–—-] "
    r"(?=(?i:yes|yep|yeah|no|nope|sure|sorry|thanks|unfortunately|we|you|I|good question)\b)"
)
_FAREWELL = r"(?i:(?:best|kind|warm) regards|regards|best|cheers|thanks|thank you|sincerely)"
_SIGN_OFF = re.compile(
    rf"(?:(?<=[.!?])\s{{1,4}}(?:(?:--?|[–—~]) ?|{_FAREWELL}, ){_PERSON}"
    rf"|\n{_FAREWELL},?\s{{1,2}}{_PERSON}"
    r"|\n(?:- ?)?(?:[가-힣]{2,8} )?[가-힣]{2,4} (?:드림|올림))\Z"
)
_LIST_ITEM = re.compile(r"^ *- ", re.MULTILINE)
_TITLES = "고객|회원|사장|선생|대표|관리자|담당자|사용자|[팀과부실]장|부모|기사|교수"
_KOREAN_NAMED = re.compile(
    rf"(?<![\w])(?!(?:{_TITLES}|스승|어머|아버|사모)님)(?:[가-힣]{{2,6}}|[A-Za-z]{{2,20}} ?)님"
    rf"|(?:^|(?<=안녕하세요[ ,.!])) ?(?!안녕)[가-힣]{{2,4}} (?:{_TITLES})?님"
)
_SEAM = re.compile(rf"(^)?[ ,]*{_GONE}[ ,{_GONE}]*([:–—-] )?", re.MULTILINE)
_WAYS = "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Boulevard|Blvd|Drive|Close|Court|Way|Place|Terrace"
_STREET = re.compile(
    rf"\b\d{{1,5}}[A-Za-z]?,? (?:[A-Z][a-z]{{1,20}} ){{1,3}}(?:{_WAYS})\b"
    r"|(?<![가-힣])[가-힣]{1,8}[시군구] [가-힣\d]{1,12}[로길] ?\d+(?:번?길 ?\d+)?(?:-\d+)?"
)


def impersonal(text: str, names: Iterable[str] = ()) -> str:
    """Without mentions, e-mail addresses, sign-offs, and names that greet or introduce.

    `names` also go wherever they address someone.
    """
    text = _ADDRESS.sub(NO_ADDRESS, text.replace(_GONE, "")).strip()
    for mention in reversed(list(_MENTION.finditer(mask_code(text)))):
        text = text[: mention.start()] + _GONE + text[mention.end() :]
    if (signed := _SIGN_OFF.search(text)) and not _LIST_ITEM.search(text, 0, signed.start()):
        text = text[: signed.start()]
    text = _NAMED.sub(lambda match: (match[1] or match[2] or "").rstrip(",") + _GONE, text)
    text = _INTRODUCTION.sub(lambda match: (match[1] or match[2] or "") + _GONE, text)
    text = _LEADING_NAME.sub("", text)
    text = _KOREAN_NAMED.sub(lambda match: " " * match[0].startswith(" ") + "고객님", text)
    known = {part for name in names for part in (name, *name.split()) if len(part) > 1}
    if choice := "|".join(map(re.escape, sorted(known, key=len, reverse=True))):
        addressed = rf"(?:^|(?<=[,.!?] ))(?:{choice})(?=[,.!?]|$| [–—-] )"
        text = re.sub(addressed, _GONE, text, flags=re.MULTILINE | re.IGNORECASE)
    return _SEAM.sub(_mended, text).strip()


def anonymous(text: str, names: Collection[str]) -> str:
    """For publishing: also without street addresses, and without `names` wherever they stand.

    One word of a name that opens a sentence stays, since "Will" and "May" may be verbs there.
    """
    text = _STREET.sub(NO_STREET, impersonal(text, names))
    parts = {part for name in names for part in name.split() if part.istitle() and len(part) > 1}
    wholes = {name for name in names if len(name) > 1 and name not in parts and not name.islower()}
    for words, where in ((wholes, r"(?<!\w)"), (parts, r"(?:(?<=[\w,] )|\b(?=\w+['’]s))")):
        if choice := "|".join(map(re.escape, sorted(words, key=len, reverse=True))):
            text = re.sub(rf"{where}(?:{choice})(?![A-Za-z\d])", NO_NAME, text)
    return text


def _mended(seam: re.Match[str]) -> str:
    following = seam.string[seam.end() : seam.end() + 1]
    if seam[1] is not None or following in ".!?:;)":
        return ""
    if following == "\n":
        return "," * ("," in seam[0])
    return ", " if "," in seam[0] or seam[2] else " "

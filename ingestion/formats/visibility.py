"""Whether a row or a page is public. It is an allow-list: what is not known to be public is not."""

import re
import unicodedata
from collections.abc import Collection, Iterable


def _key(text: str) -> str:
    """Without width, case, spacing and punctuation. Symbols stay: a tick or a lock is a value."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(char for char in folded if unicodedata.category(char)[0] not in "PZCM")


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(_key, words.split(",")))


_YES = _keys("yes, y, true, 1, on, ✓, ✔, ✅, ☑, 예, 네, o, ○, ⭕, 참")
_NO = _keys("no, n, false, 0, off, ✗, ✘, ❌, ☐, 아니오, 아니요, 거짓")
_PUBLIC = _keys(
    """public, published, publish, live, active, visible, enabled, online, approved, released,
    current, final, external, everyone, everybody, anyone, all, all users, anonymous, customer,
    customers, customer-facing, end users, visible to everyone,
    공개, 공개됨, 공개 중, 전체, 전체 공개, 외부, 외부 공개, 대외 공개, 모두, 누구나, 고객, 고객용,
    게시, 게시됨, 게시 중, 게시 완료, 발행, 발행됨, 발행 완료, 노출, 노출 중, 사용, 사용 중, 활성,
    승인, 승인됨, 승인 완료"""
)
_SAYS_WHO_SEES = _keys(
    """status, state, visibility, visible to, audience, access, access level, confidentiality,
    sensitivity, privacy, publish, published, public, visible, live, active, enabled, approved,
    external, customer-facing, 상태, 공개, 공개 범위, 공개 대상, 공개 설정, 게시, 노출, 노출 대상,
    발행, 사용, 승인, 보안 등급, 열람 권한"""
)
_SAYS_IT_IS_HIDDEN = _keys(
    """internal, internal only, internal use, private, draft, hidden, hide, confidential,
    restricted, archived, unpublished, staff only, employees only, agents only, do not publish,
    비공개, 내부, 내부용, 직원용, 대외비, 숨김, 초안"""
)
_FOR_INSIDERS = re.compile(
    r"\b(?:internal|private|confidential|(?:staff|agents?|employees?)[ -](?:only|notes?|comments?))"
    r"\b|\Adrafts?\Z|내부|비공개|대외비|직원용|담당자 ?메모|\A초안\Z",
    re.I,
)
_MARKS = _keys(
    """employees only, employee only, staff only, agents only, agent only, internal only,
    internal use only, for internal use only, confidential, do not publish, not public,
    임직원 전용, 직원 전용, 상담원 전용, 내부 전용, 사내 전용, 임직원용, 사내용, 대외비"""
)
_MARKS_OR_DATA = _keys("internal, internal use, 내부, 내부용, 직원용, 비공개")
"""An antenna can be internal too, and a paint 내부용."""
_REMARKS = re.compile(
    r"\b(?:who|for|notes?|comments?|remarks?|scope|tags?|labels?|category|group|classification)\b"
    r"|대상|구분|분류|범위|비고|메모|태그",
    re.I,
)
_NOTE = re.compile(r"[(\[（][^()\[\]]*[)\]）]")
_NAME = re.compile(
    r"(?:is|article|page|faq|row|content|publication|publishing|review|approval|검토|문서)?"
    r"(.+?)(?:status|state|flag|yn|여부|유무|상태)?"
)


def is_status(name: str) -> bool:
    """Whether a column or a field of this name says who may read."""
    return _name(name) in _SAYS_WHO_SEES | _SAYS_IT_IS_HIDDEN


def is_public_value(value: str) -> bool:
    return _key(value) in _PUBLIC


def is_about_visibility(value: str) -> bool:
    """Tells a `state` column of drafts and published rows from one of Ohio and Texas."""
    return _key(value) in _PUBLIC | _SAYS_IT_IS_HIDDEN or is_for_insiders(value)


def is_for_insiders(name: str) -> bool:
    """For the name of a sheet or a column, such as `Internal notes`."""
    return bool(_FOR_INSIDERS.search(unicodedata.normalize("NFKC", name).replace("_", " ")))


def holds_remarks(name: str, values: Collection[str] = ()) -> bool:
    """Whether a column is about its rows, and not about the things that they describe."""
    others = set(map(_key, values)) - _MARKS - _MARKS_OR_DATA - {""}
    is_audience = bool(values) and others <= _PUBLIC and others.isdisjoint(_keys("external, 외부"))
    return is_audience or bool(_REMARKS.search(name.replace("_", " ")))


def why_marked(name: str, value: str, is_remark: bool) -> str:
    """The reason for the report if a field of any name says, and only says, `Staff only`."""
    if len(value) > 200:
        return ""
    keys = set(map(_key, value.split(",") if is_remark else [value]))
    is_marked = keys & _MARKS or (is_remark and keys & _MARKS_OR_DATA)
    return _marked(name, value) if is_marked else ""


def why_not_public(fields: Iterable[tuple[str, str]], also_public: Collection[str] = ()) -> str:
    """The reason for the report, from names with their values; empty if all may read.

    Other fields and empty ones say nothing. `also_public` are a format's own public statuses.
    """
    for name, value in fields:
        if not value.strip() or not is_status(name):
            continue
        if _name(name) in _SAYS_IT_IS_HIDDEN:
            allowed = _NO | _keys("public, external, 공개")
        else:
            allowed = _YES | _PUBLIC | set(map(_key, also_public))
        if _key(value) not in allowed:
            return _marked(name, value)
    return ""


def _marked(name: str, value: str) -> str:
    return f"marked {' '.join(name.split())}: {' '.join(value.split())[:80]}"


def _name(name: str) -> str:
    """`Is published?`, `Publish status (Y/N)` and `공개 여부` by their one telling word."""
    found = _NAME.fullmatch(_key(_NOTE.sub("", name)))
    return found[1] if found else ""

"""Reads what the writing model returned: an answer, what it lacks, a query, or "off topic"."""

import re
from collections.abc import Sequence

from rag.drafts.verdict import Draft
from rag.passage import Passage
from rag.prompts import LACKS, NOT_ENOUGH, SEARCH
from rag.text.catalogue import say
from rag.text.links import foreign_links
from rag.text.markdown import literal, mask_code, one_line, prose
from rag.text.marks import cited_numbers, without_marks

LONGEST_QUERY = 300
LONGEST_QUOTED_PART = 200

_WRAPPING = " \t\"'`*{}“”‘’"
_VALUE = r"[*\"']*[ \t]*[:：](?P<value>.*)"
_LACKS = re.compile(rf"(?:^[-*_> ]*(?i:{LACKS})|\**\b{LACKS}){_VALUE}", re.MULTILINE)
_SEARCH = re.compile(rf"(?:^[-*_> ]*|\**\b){SEARCH}{_VALUE}", re.MULTILINE)
_LOOSE_SEARCH = re.compile(rf"\b(?:{SEARCH}|query){_VALUE}", re.IGNORECASE)
_OFF_TOPIC = re.compile(r"off\\?_topic|^\W*off[- ]topic\b", re.IGNORECASE)
_NOTHING = re.compile(r"\W*(?:none|nothing|n/a|없음)?\W*", re.IGNORECASE)
_ABOUT_THE_PROMPT = re.compile(
    r"\b(?:passage|excerpt)(?=s?\b)"
    r"|\b(?:provided|supplied|given) (?:context|doc|text|source|article|snippet)"
    r"|\b(?:context|documents?|documentation|sources|articles|snippets) (?:provided|supplied)\b"
    r"(?! (?:by|to|in|at|with)\b)"
    r"|\b(?:according to|based on) the (?:context\b(?! of)|provided|information (?:provided|given))"
    r"|\bthe context (?:does|doesn't|says|states|mentions)\b"
    r"|구절|발췌|패시지"
    r"|(?:제공된|제공해 ?주신|주어진|제시된) ?"
    r"(?:문서|자료|정보|내용|문맥|맥락|컨텍스트|지문|단락|문단)"
    r"|(?:문맥|컨텍스트|지문|단락|문단)(?:에 따르면|에는|상)",
    re.IGNORECASE,
)


def read_draft(reply: str) -> Draft:
    """Small models wrap their signals in prose, bold or JSON, so without a citation any form
    counts. Beside one, "Search: …" may be a step of the answer, and only the exact form does."""
    text, lacks = _take(_LACKS, reply)
    if cited_numbers(text):
        text, query = _take(_SEARCH, text)
        return Draft(text, query=query[:LONGEST_QUERY], lacks=lacks)
    if search := _LOOSE_SEARCH.search(text):
        return Draft(NOT_ENOUGH, query=read_query(text[search.start("value") :]))
    off_topic = bool(_OFF_TOPIC.search(text))
    return Draft(NOT_ENOUGH if off_topic or (lacks and not text) else text, off_topic=off_topic)


def _take(signal: re.Pattern[str], text: str) -> tuple[str, str]:
    """The text without the signal, and the signal's words."""
    found = list(signal.finditer(mask_code(text)))
    values = [without_marks(text[one.start("value") : one.end()]).strip(_WRAPPING) for one in found]
    for one in reversed(found):
        text = text[: one.start()] + text[one.end() :]
    return text.strip(), next((value for value in values if not _NOTHING.fullmatch(value)), "")


def read_query(text: str) -> str:
    lines = [line for line in text.splitlines() if re.search(r"\w", line) and "```" not in line]
    first = next((line for line in lines if not line.rstrip().endswith(":")), "")
    query = re.sub(r"^(?:(?:new |search )*query:|[-*] )", "", first, flags=re.I).strip(_WRAPPING)
    return "" if NOT_ENOUGH in query else query[:LONGEST_QUERY]


def words_about_the_prompt(text: str, passages: Sequence[Passage]) -> str:
    """Such as "the passages provided", which the asker never saw. The docs' own words are free."""
    theirs = one_line(" ".join(passage.search_text for passage in passages)).casefold()
    found = _ABOUT_THE_PROMPT.findall(one_line(prose(text)))
    return next((words for words in found if words.casefold() not in theirs), "")


def part_of(question: str, words: str) -> str:
    """The words as the question has them, or nothing if they are the model's own.

    No check can hold a statement of what is missing against a passage. So it only ever quotes
    the asker, and never an address or a mention of theirs.
    """
    wanted = one_line(words).rstrip(".?？")
    if not wanted or len(wanted) > LONGEST_QUOTED_PART or re.search("[@<]", wanted):
        return ""
    found = re.search(re.escape(wanted) + "[?？]?", one_line(question), re.IGNORECASE)
    return found[0] if found and not foreign_links(literal(found[0]), ()) else ""


def lacks_notice(part: str, language: str) -> str:
    return say("lacks", language, part=literal(part)) if part else say("lacks_rest", language)

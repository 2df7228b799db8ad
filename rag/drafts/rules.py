"""The verifier's rules, which cost no model call."""

import re
from collections.abc import Sequence

from rag.claims.check import ClaimReport
from rag.drafts.verdict import LONGEST_REASON, Draft, Verdict
from rag.exchange import Citation
from rag.passage import Passage
from rag.text.links import foreign_links
from rag.text.markdown import link
from rag.text.marks import cited_numbers, escaped, numbers_of, replace_marks, without_marks

SHORTEST_DRAFT = 10
LONGEST_DRAFT = 12_000

_NOT_ENOUGH = re.compile(r"(?i:NOT\\?_ENOUGH)|^\W*(?i:not enough)\W*$|NOT ENOUGH")
_REFUSAL_IN_PROSE = re.compile(
    r"\b(?:passages?|documents?|context)\b.{0,30}\b(?:not|n't|no)\b|\bnot enough information"
    r"|\b(?:i|we) (?:don't|do not|can't|cannot|couldn't|could not) (?:know|find|answer)"
    r"|(?:찾을|확인할|알|답변할|답변드릴) 수 없|(?:정보|내용)[가이] (?:없|부족)",
    re.IGNORECASE,
)


def keep_own_brackets(text: str, passages: Sequence[Passage]) -> str:
    """Escapes the [0] of `items[0]` copied from a passage, so that it is not read as a mark."""

    def keep(mark: re.Match[str]) -> str:
        name = re.search(r"[A-Za-z_]\w*$", text[max(0, mark.start() - 60) : mark.start()], re.ASCII)
        copied = name and any(name[0] + mark[0] in passage.text for passage in passages)
        return escaped(mark) if copied else mark[0]

    return replace_marks(text, keep)


def check_form(draft: Draft, supplied: int) -> Verdict | None:
    """None when the draft is fit for the claim check."""
    if draft.failure:
        return Verdict("giveup", draft.text, failure=draft.failure)
    if len(draft.text) > LONGEST_DRAFT or draft.cut_short:
        return Verdict("retry", "it is too long")
    cited = cited_numbers(draft.text)
    if _NOT_ENOUGH.search(draft.text) or (not cited and _REFUSAL_IN_PROSE.search(draft.text)):
        return Verdict("research", "the passages are not enough")
    if not cited:
        return Verdict("retry", "it cites no passage; end each sentence with a mark like [1]")
    if unknown := [n for n in cited if not 1 <= n <= supplied]:
        return Verdict("retry", f"there is no passage {unknown[0]}; cite only 1 to {supplied}")
    if len(draft.text) < SHORTEST_DRAFT or not re.search(r"\w\w", without_marks(draft.text)):
        return Verdict("retry", "it is too short")
    return None


def check_links(text: str, passages: Sequence[Passage]) -> Verdict | None:
    """For a draft that passed `check_form`. Neither the question nor the thread is a source."""
    cited = (passages[n - 1] for n in cited_numbers(text))
    sources = (part for p in cited for part in (p.text, p.heading_path, link("", p.url)))
    return retry_if_lacking(foreign_links(_renumbered(text), sources))


def retry_if_lacking(missing: Sequence[str]) -> Verdict | None:
    reason = "the cited passage lacks: " + "; ".join(missing)
    return Verdict("retry", reason[:LONGEST_REASON]) if missing else None


def with_citations(
    text: str, passages: Sequence[Passage], report: ClaimReport
) -> tuple[str, tuple[Citation, ...]]:
    """Numbers the cited passages from 1, and gives each the words that its claims rest on."""
    citations = tuple(
        Citation(new, passages[old - 1], report.quote(old))
        for new, old in enumerate(cited_numbers(text), 1)
    )
    return _renumbered(text), citations


def _renumbered(text: str) -> str:
    numbers = {old: new for new, old in enumerate(cited_numbers(text), 1)}
    return replace_marks(text, lambda mark: "".join(f"[{numbers[n]}]" for n in numbers_of(mark)))

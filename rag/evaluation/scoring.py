"""Whether a reply is right, and the totals of a run."""

import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rag.evaluation.grading import Grade
from rag.evaluation.questions import Case
from rag.exchange import Reply
from rag.quotation import LONGEST_REPLY
from rag.text.markdown import one_line

Metrics = dict[str, float | None]

SHARES = ("hit@1", "hit@5", "solved", "wrong", "helped", "declined", "faithfulness", "correctness")
GRADED = ("faithfulness", "correctness", "unreadable")


@dataclass(frozen=True, slots=True)
class Result:
    case: Case
    reply: Reply
    grade: Grade | None = None


def fault(case: Case, reply: Reply) -> str | None:
    """Why the reply is not what the case asks for; None when it is."""
    if reply.outcome == "error":
        return "the bot could not answer (error)"
    if not case.answerable:
        return "answered what the docs don't cover" if reply.outcome == "answered" else None
    if reply.outcome != "answered":
        return f"declined ({reply.outcome}){_search_note(case, reply)}"
    cited = list(dict.fromkeys(citation.passage.doc_id for citation in reply.citations))
    if not cited:
        return f"cites nothing (taken as {reply.intent})"
    if case.gold_docs and not set(cited) & set(case.gold_docs):
        return f"cites {', '.join(cited)} instead of {' or '.join(case.gold_docs)}"
    for group in case.expect:
        if not any(_comparable(phrase) in _comparable(reply.text) for phrase in group):
            return "lacks " + " or ".join(f'"{phrase}"' for phrase in group)
    if len(reply.text) > LONGEST_REPLY:
        return f"has {len(reply.text):,} characters, over {LONGEST_REPLY:,}"
    return None


def _search_note(case: Case, reply: Reply) -> str:
    """Tells a fault of the search from one of the decision to answer."""
    if not case.gold_docs or not reply.retrieved:
        return ""
    for rank, doc_id in enumerate(reply.retrieved, 1):
        if doc_id in case.gold_docs:
            return f", though the search ranked {doc_id} number {rank}"
    return f", and the search missed {' and '.join(case.gold_docs)}"


def is_right(case: Case, reply: Reply) -> bool:
    return case.answerable and fault(case, reply) is None


def is_wrong(case: Case, reply: Reply) -> bool:
    return reply.outcome == "answered" and not is_right(case, reply)


def is_helped(case: Case, reply: Reply) -> bool:
    offered = {one.doc_id for one in reply.related if reply.outcome == "not_found"}
    return is_right(case, reply) or (case.answerable and not offered.isdisjoint(case.gold_docs))


def is_hit(case: Case, reply: Reply, k: int) -> bool:
    return bool(set(reply.retrieved[:k]) & set(case.gold_docs))


def summarise(results: Sequence[Result]) -> Metrics:
    """A share of no questions is None."""
    answerable = [r for r in results if r.case.answerable]
    sourced = [r for r in answerable if r.case.gold_docs]
    times = sorted(r.reply.ms for r in results)
    lengths = [len(r.reply.text) for r in results if r.reply.outcome == "answered"]
    return {
        "questions": len(results),
        "answerable": len(answerable),
        "hit@1": mean(is_hit(r.case, r.reply, 1) for r in sourced),
        "hit@5": mean(is_hit(r.case, r.reply, 5) for r in sourced),
        "solved": mean(is_right(r.case, r.reply) for r in answerable),
        "wrong": mean(is_wrong(r.case, r.reply) for r in results),
        "helped": mean(is_helped(r.case, r.reply) for r in answerable),
        "declined": mean(r.reply.outcome not in ("answered", "error") for r in results),
        "errors": sum(r.reply.outcome == "error" for r in results),
        "median_characters": statistics.median(lengths) if lengths else None,
        "median_ms": statistics.median(times) if times else None,
        "p95_ms": times[(95 * len(times) - 1) // 100] if times else None,
        "llm_calls": mean(r.reply.llm_calls for r in results),
        **_graded([r.grade for r in results if r.grade]),
    }


def _graded(grades: Sequence[Grade]) -> Metrics:
    if not grades:
        return {}
    return {
        "faithfulness": mean(g.faithfulness for g in grades if g.faithfulness is not None),
        "correctness": mean(g.correct for g in grades if g.correct is not None),
        "unreadable": sum(grade.unreadable for grade in grades),
    }


def mean(values: Iterable[float]) -> float | None:
    return statistics.fmean(numbers) if (numbers := list(values)) else None


def _comparable(text: str) -> str:
    return one_line(re.sub(r"[*_`\\]", "", text).casefold())

"""Replies made from a search."""

from dataclasses import replace

from rag.exchange import Reply
from rag.quotation import quotation
from rag.state import Search


def with_search(reply: Reply, search: Search) -> Reply:
    found = search.found
    return replace(
        reply, retrieved=found.doc_ids, generation=found.generation, confidence=search.confidence
    )


def excerpt_reply(search: Search, preface: str = "") -> Reply:
    text, citations = quotation(search.excerpt.parts if search.excerpt else ())
    sure = bool(search.excerpt and search.excerpt.sure)
    text = f"{preface}\n\n{text}" if preface else text
    return with_search(Reply("document", "answered", text, citations, sure=sure), search)

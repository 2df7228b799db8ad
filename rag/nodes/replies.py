"""Replies made from a search."""

from dataclasses import replace

from rag.exchange import Question, Reply
from rag.notices import may_help_notice
from rag.quotation import quotation
from rag.search.results import Found
from rag.text.catalogue import say


def ask_back(question: Question, language: str, phrase: str = "") -> Reply:
    """Whoever sent a file is not asked for the error message."""
    phrase = phrase or ("clarify_file" if question.files else "clarify")
    return Reply("document", "clarify", say(phrase, language), memory={"awaiting": True})


def with_search(reply: Reply, search: Found) -> Reply:
    return replace(
        reply, retrieved=search.doc_ids, generation=search.generation, confidence=search.confidence
    )


def unsure_reply(search: Found, language: str) -> Reply:
    """The articles that may help, or with none the plain notice."""
    parts = [(one, search.previews.get(one, one.text)) for one in search.related]
    text = may_help_notice(parts, language) if parts else say("not_found", language)
    excerpts = tuple(quotation([part])[0] for part in parts)
    reply = Reply("document", "not_found", text, related=search.related, excerpts=excerpts)
    return with_search(reply, search)


def excerpt_reply(search: Found, preface: str = "") -> Reply:
    text, citations = quotation(search.quotable.parts if search.quotable else ())
    sure = bool(search.quotable and search.quotable.sure)
    text = f"{preface}\n\n{text}" if preface else text
    return with_search(Reply("document", "answered", text, citations, sure=sure), search)

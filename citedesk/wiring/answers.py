"""Builds the graph that answers questions. Loads neither the index nor the encoders."""

from typing import TYPE_CHECKING

from citedesk.settings import Settings
from citedesk.settings.config_file import read_bot, read_wording
from citedesk.wiring.approved import build_approved
from citedesk.wiring.branches import build_branches
from citedesk.wiring.chat_model import build_chat_model
from citedesk.wiring.index import open_index
from citedesk.wiring.search import build_encoders, build_entailment, build_searcher
from rag.answerer import Budget, GraphAnswerer
from rag.cache import AnswerCache
from rag.index.reader import IndexReader
from rag.prompts import Persona
from rag.routing.introduction import Introduction
from rag.routing.understanding import Understander
from rag.search.results import ApprovedAnswers
from rag.state import Parts

if TYPE_CHECKING:
    from rag.drafts.writer import Writer


def build_answerer(
    settings: Settings, index: IndexReader | None = None, approved: ApprovedAnswers | None = None
) -> GraphAnswerer:
    """By default over the live index and the ledger's approved answers."""
    index = index or open_index(settings)
    approved = approved or build_approved(settings)
    searcher = build_searcher(settings, index, approved)
    writer = build_writer(settings)
    branches = build_branches(settings, searcher, index, writer)
    cache, escalate = AnswerCache(settings.cached_answers), read_bot(settings.config).escalate
    encoders = build_encoders(settings)
    parts = Parts(
        searcher,
        writer,
        branches,
        cache,
        approved,
        Understander(encoders, index),
        escalate,
        read_wording(settings.config),
        Introduction(index, encoders),
    )
    return GraphAnswerer(parts, Budget(settings.deadline_seconds, settings.max_model_calls))


def build_docs_answerer(settings: Settings, index: IndexReader) -> GraphAnswerer:
    """Answers from these docs alone: no chat model, approved answers, branches or cache."""
    searcher, understander = (
        build_searcher(settings, index),
        Understander(build_encoders(settings), index),
    )
    wording = read_wording(settings.config)
    parts = Parts(searcher, cache=AnswerCache(0), understander=understander, wording=wording)
    return GraphAnswerer(parts)


def build_writer(settings: Settings) -> "Writer | None":
    if not (model := build_chat_model(settings)):
        return None
    from rag.drafts.writer import Writer

    judge = build_chat_model(settings, settings.judge_model) if settings.judge_model else None
    bot = read_bot(settings.config)
    return Writer(
        model,
        judge,
        post_unjudged=settings.unjudged == "post",
        sees_images=settings.model_sees_images,
        persona=Persona(bot.name, bot.company, bot.instructions),
        entailment=build_entailment(settings),
    )

"""The outside subgraph: the model's own knowledge, then the web, then a GitHub repository."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rag.drafts.writer import Writer
from rag.errors import CitedeskError
from rag.exchange import Citation, Intent, Outcome, Question, Reply
from rag.models.chat import ChatModel, ModelError
from rag.outside import decisions, words
from rag.outside.github import GitHub, Repository, linked_repositories, named_repositories
from rag.outside.repositories import BusyError, RepositoryIndexer, TooLargeError
from rag.outside.web import WebSearch
from rag.passage import Passage
from rag.quotation import quotation
from rag.remote import RemoteError
from rag.run import Run
from rag.search.results import Searcher
from rag.subgraph import Done, Subgraph
from rag.text.phrase import Phrase, literal

CALLS_FOR_AN_ANSWER = 2
"""A draft and its verdict; lesser decisions go by rule rather than use these up."""
MAX_EXCERPT = 700

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Services:
    searcher: Searcher
    model: ChatModel | None
    writer: Writer | None
    web: WebSearch | None
    github: GitHub
    indexer: RepositoryIndexer
    threshold: int
    repository_seconds: float


@dataclass(slots=True)
class Inquiry:
    question: Question
    """Only the asker's own words, without the thread."""
    run: Run
    allowed: frozenset[str]
    use_model: bool
    code_first: bool
    results: list[Passage] = field(default_factory=list)
    repository: str = ""
    trouble: Phrase | None = None
    log: list[str] = field(default_factory=list)
    reply: Reply | None = None

    def step(self, phrase: Phrase) -> None:
        self.run.step(phrase(self.run.language, name=self.repository))

    def fail(self, trouble: Phrase, error: object) -> None:
        logger.warning("%s", error)
        self.log.append(f"outside: {error}")
        self.trouble = trouble

    def answer(self, label: Phrase, text: str, citations: Sequence[Citation] = ()) -> Done:
        intent: Intent = "direct" if label is words.DIRECT else "web"
        text = f"{label(self.run.language, name=literal(self.repository))}\n\n{text}"
        return self.finish(intent, "answered", text, citations)

    def finish(
        self, intent: Intent, outcome: Outcome, text: str, citations: Sequence[Citation] = ()
    ) -> Done:
        memory = {key: value for key, value in self.question.memory.items() if key != "awaiting"}
        reply = Reply(intent, outcome, text, tuple(citations), log=tuple(self.log))
        self.reply = replace(reply, language=self.run.language, memory=memory)
        return "done"


class OutsideBranch:
    def __init__(self, services: Services, default: frozenset[str]) -> None:
        self._services, self._default = services, default
        self._graph = Subgraph(
            self._direct, self._search, self._read, self._choose, self._consult, self._give_up
        )

    def wants(self, question: Question) -> bool:
        return bool(allowed_for(question, self._default))

    async def reply(self, question: Question, run: Run) -> Reply | None:
        allowed, query = allowed_for(question, self._default), decisions.own_words(question)
        code_first = "github" in allowed and decisions.is_about_code(query)
        alone = Question(query, memory=question.memory)
        inquiry = Inquiry(alone, run, allowed, question.use_model, code_first)
        await self._graph.run(inquiry)
        return inquiry.reply

    async def _direct(self, it: Inquiry) -> Literal["search", "done"]:
        if "direct" not in it.allowed or not (model := self._model(it)):
            return "search"
        it.step(words.RATING)
        try:
            certainty, answer = await decisions.rate(model, it.question.text, it.run)
        except ModelError as error:
            _do_without_model(it, error)
            return "search"
        it.log.append(f"direct: certainty {certainty:g}")
        return (
            it.answer(words.DIRECT, answer) if certainty >= self._services.threshold else "search"
        )

    async def _search(self, it: Inquiry) -> Literal["read", "choose"]:
        if "web" in it.allowed and not self._services.web:
            it.fail(words.WEB_DOWN, "Web answers need TAVILY_API_KEY or SEARXNG_URL.")
        elif "web" in it.allowed and self._services.web:
            it.step(words.SEARCHING_WEB)
            try:
                async with asyncio.timeout(it.run.remaining):
                    it.results = await self._services.web.search(it.question.text)
                it.log.append(f"web: {len(it.results)} results")
            except (RemoteError, TimeoutError) as error:
                it.fail(words.WEB_DOWN, str(error) or "No time was left for the web search.")
        return "choose" if it.code_first else "read"

    async def _read(self, it: Inquiry) -> Literal["choose", "give_up", "done"]:
        if it.results:
            it.step(words.READING_RESULTS)
            if written := await self._write(it, it.results):
                return it.answer(words.WEB, *written)
            if not self._model(it):
                excerpt = await self._excerpt(it, it.results, must_answer=False)
                first = [(it.results[0], it.results[0].text[:MAX_EXCERPT])]
                return it.answer(words.WEB_EXCERPT, *(excerpt or quotation(first)))
        return "give_up" if it.code_first else "choose"

    async def _choose(self, it: Inquiry) -> Literal["consult", "read", "give_up"]:
        if "github" in it.allowed:
            it.step(words.CHOOSING)
            try:
                async with asyncio.timeout(it.run.remaining):
                    it.repository = await self._pick(it, await self._candidates(it))
                it.log.append(f"github: {it.repository or 'no repository'}")
            except (RemoteError, TimeoutError) as error:
                it.fail(words.GITHUB_DOWN, str(error) or "No time was left to ask GitHub.")
        return "consult" if it.repository else "read" if it.code_first else "give_up"

    async def _consult(self, it: Inquiry) -> Literal["read", "give_up", "done"]:
        if passages := await self._repository_passages(it):
            written = await self._write(it, passages)
            if not written and not self._model(it):
                written = await self._excerpt(it, passages, must_answer=True)
            if written:
                return it.answer(words.REPOSITORY, *written)
        return "read" if it.code_first else "give_up"

    async def _give_up(self, it: Inquiry) -> Done:
        """Unless something broke, the main graph's own notice stands."""
        if not it.trouble:
            return "done"
        cause = it.trouble(it.run.language, name=literal(it.repository))
        outcome: Outcome = "not_found" if it.trouble is words.TOO_LARGE else "error"
        return it.finish("web", outcome, words.NOT_COVERED(it.run.language, cause=cause))

    def _model(self, it: Inquiry, kept_calls: int = 0) -> ChatModel | None:
        affordable = not kept_calls or it.run.max_llm_calls - it.run.llm_calls > kept_calls
        return self._services.model if it.use_model and affordable else None

    async def _write(
        self, it: Inquiry, passages: Sequence[Passage]
    ) -> tuple[str, Sequence[Citation]] | None:
        if not (self._services.writer and it.use_model):
            return None
        verdict = await self._services.writer.write_verified(it.question, passages, it.run)
        it.log += verdict.log
        # As in the main graph, an excerpt stands in for a model that is down or keeps failing.
        it.use_model = verdict.grade in ("pass", "research")
        return (verdict.text, verdict.citations) if verdict.grade == "pass" else None

    async def _excerpt(
        self, it: Inquiry, passages: Sequence[Passage], must_answer: bool
    ) -> tuple[str, Sequence[Citation]] | None:
        excerpt = await asyncio.to_thread(self._services.searcher.judge, it.question, passages)
        return (
            quotation(excerpt.parts) if excerpt and (excerpt.answers or not must_answer) else None
        )

    async def _candidates(self, it: Inquiry) -> list[Repository]:
        github, query = self._services.github, it.question.text
        linked = linked_repositories(" ".join(f"{r.url} {r.text}" for r in it.results))
        for names in (named_repositories(query) if it.code_first else [], linked):
            if found := await github.look_up(names):
                return found
        keywords = ""
        if model := self._model(it, CALLS_FOR_AN_ANSWER):
            try:
                keywords = await decisions.keywords(model, query, it.run)
            except ModelError as error:
                _do_without_model(it, error)
        # With no model to turn a poor match down, only a question about code is worth a download.
        if not (it.code_first or self._model(it)):
            return []
        return await github.search(keywords or decisions.plain_keywords(query))

    async def _pick(self, it: Inquiry, candidates: Sequence[Repository]) -> str:
        choice = next(iter(candidates), None)
        named = choice and choice.full_name.lower() in it.question.text.lower()
        if choice and not named and (model := self._model(it, CALLS_FOR_AN_ANSWER)):
            try:
                choice = await decisions.pick(model, it.question.text, candidates, it.run)
            except ModelError as error:
                _do_without_model(it, error)
        return choice.full_name if choice else ""

    async def _repository_passages(self, it: Inquiry) -> list[Passage]:
        """The job has its own deadline; afterwards the question's starts afresh."""
        indexer, seconds = self._services.indexer, self._services.repository_seconds
        it.step(words.INDEXING)
        try:
            async with asyncio.timeout(seconds):
                await indexer.prepare(it.repository)
                it.step(words.SEARCHING_REPOSITORY)
                return await asyncio.to_thread(indexer.search, it.repository, it.question.text)
        except TimeoutError:
            it.fail(words.TOO_SLOW, f"{it.repository} was not indexed within {seconds:g} s.")
        except CitedeskError as error:
            troubles = {TooLargeError: words.TOO_LARGE, BusyError: words.BUSY}
            it.fail(troubles.get(type(error), words.GITHUB_DOWN), error)
        finally:
            it.run.seconds += it.run.elapsed
        return []


def allowed_for(question: Question, default: frozenset[str]) -> frozenset[str]:
    return default if question.outside is None else question.outside


def _do_without_model(it: Inquiry, error: ModelError) -> None:
    it.log.append(f"outside: {error}")
    it.use_model = False

"""The outside subgraph: the model's own knowledge, then the web, then a GitHub repository."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from rag.drafts.writer import Writer
from rag.exchange import Citation, Outcome, Question, Reply
from rag.outside import decisions
from rag.outside.inquiry import Inquiry
from rag.outside.scout import Scout
from rag.outside.web import WebSearch
from rag.passage import Passage
from rag.quotation import quotation
from rag.remote import RemoteError
from rag.run import Run
from rag.search.results import Excerpt, Searcher
from rag.subgraph import Done, Subgraph
from rag.text.catalogue import say
from rag.text.markdown import literal

MAX_EXCERPT = 700


class OutsideBranch:
    def __init__(
        self,
        default: frozenset[str],
        *,
        searcher: Searcher,
        writer: Writer | None,
        web: WebSearch | None,
        scout: Scout,
        threshold: int,
    ) -> None:
        self._default, self._threshold = default, threshold
        self._searcher, self._writer, self._web, self._scout = searcher, writer, web, scout
        self._graph = Subgraph(
            self._direct, self._search, self._read, self._choose, self._consult, self._give_up
        )

    async def reply(self, question: Question, run: Run) -> Reply | None:
        allowed = self._default if question.outside is None else question.outside
        query = decisions.own_words(question)
        model = self._writer.model if self._writer and question.use_model else None
        code_first = "github" in allowed and decisions.is_about_code(query)
        inquiry = Inquiry(Question(query), run, allowed, model, code_first)
        await self._graph.run(inquiry)
        return inquiry.reply

    async def _direct(self, it: Inquiry) -> Literal["search", "done"]:
        if "direct" not in it.allowed or not it.model:
            return "search"
        it.step("outside_rating")
        certainty, answer = await it.decide(decisions.rate, (0.0, ""), kept_calls=0)
        it.log.append(f"direct: certainty {certainty:g}")
        return it.answer("outside_direct", answer) if certainty >= self._threshold else "search"

    async def _search(self, it: Inquiry) -> Literal["read", "choose"]:
        if "web" in it.allowed and not self._web:
            it.fail("outside_web_down", "Web answers need TAVILY_API_KEY or SEARXNG_URL.")
        elif "web" in it.allowed and self._web:
            it.step("outside_searching_web")
            try:
                async with asyncio.timeout(it.run.remaining):
                    it.results = await self._web.search(it.question.text)
                it.log.append(f"web: {len(it.results)} results")
            except (RemoteError, TimeoutError) as error:
                it.fail("outside_web_down", str(error) or "No time was left for the web search.")
        return "choose" if it.code_first else "read"

    async def _read(self, it: Inquiry) -> Literal["choose", "give_up", "done"]:
        if it.results:
            it.step("outside_reading_results")
            if written := await self._write(it, it.results):
                return it.answer("outside_web", *written)
            if not it.model:
                excerpt = await self._excerpt(it, it.results)
                first = [(it.results[0], it.results[0].text[:MAX_EXCERPT])]
                return it.answer(
                    "outside_web_excerpt", *quotation(excerpt.parts if excerpt else first)
                )
        # With no model to turn a poor match down, only a question about code is worth a download.
        return "choose" if "github" in it.allowed and it.model and not it.code_first else "give_up"

    async def _choose(self, it: Inquiry) -> Literal["consult", "read", "give_up"]:
        it.repository = await self._scout.choose(it)
        return "consult" if it.repository else "read" if it.code_first else "give_up"

    async def _consult(self, it: Inquiry) -> Literal["read", "give_up", "done"]:
        if passages := await self._scout.passages(it):
            if written := await self._write(it, passages):
                return it.answer("outside_repository", *written)
            if not it.model and (excerpt := await self._excerpt(it, passages)) and excerpt.answers:
                return it.answer("outside_repository_excerpt", *quotation(excerpt.parts))
        return "read" if it.code_first else "give_up"

    async def _give_up(self, it: Inquiry) -> Done:
        """Unless something broke, the main graph's own notice stands."""
        if not it.trouble:
            return "done"
        cause = say(it.trouble, it.run.language, name=literal(it.repository))
        outcome: Outcome = "not_found" if it.trouble == "outside_too_large" else "error"
        return it.finish("web", outcome, say("outside_not_covered", it.run.language, cause=cause))

    async def _write(
        self, it: Inquiry, passages: Sequence[Passage]
    ) -> tuple[str, Sequence[Citation]] | None:
        if not (self._writer and it.model):
            return None
        verdict = await self._writer.write_verified(it.question, passages, it.run)
        it.log += verdict.log
        it.checks.append(verdict.check(it.run.language))
        # As in the main graph, an excerpt stands in for a model that is down or keeps failing.
        if verdict.grade not in ("pass", "research"):
            it.model = None
        return (verdict.text, verdict.citations) if verdict.grade == "pass" else None

    async def _excerpt(self, it: Inquiry, passages: Sequence[Passage]) -> Excerpt | None:
        return await asyncio.to_thread(self._searcher.judge, it.question, passages)

"""Chooses a repository for a question, and fetches its best passages."""

import asyncio
import re
from dataclasses import dataclass
from functools import partial

from rag.errors import CitedeskError
from rag.outside import decisions
from rag.outside.github import GitHub, Repository, linked_repositories, named_repositories
from rag.outside.inquiry import Inquiry
from rag.outside.repositories import BusyError, RepositoryIndexer, TooLargeError
from rag.passage import Passage
from rag.remote import RemoteError

_TROUBLES = {TooLargeError: "outside_too_large", BusyError: "outside_busy"}


@dataclass(frozen=True, slots=True)
class Scout:
    github: GitHub
    indexer: RepositoryIndexer
    seconds: float

    async def choose(self, it: Inquiry) -> str:
        """Its name; empty if none fits."""
        it.step("outside_choosing")
        try:
            async with asyncio.timeout(it.run.remaining):
                candidates = await self._candidates(it)
        except (RemoteError, TimeoutError) as error:
            it.fail("outside_github_down", str(error) or "No time was left to ask GitHub.")
            return ""
        choice = next(iter(candidates), None)
        if choice and choice.full_name.lower() not in it.question.text.lower():
            choice = await it.decide(partial(decisions.pick, candidates), choice)
        it.log.append(f"github: {choice.full_name if choice else 'no repository'}")
        return choice.full_name if choice else ""

    async def passages(self, it: Inquiry) -> list[Passage]:
        """The job has its own deadline; afterwards the question's starts afresh."""
        it.step("outside_indexing")
        usual, it.run.seconds = it.run.seconds, it.run.elapsed + self.seconds
        try:
            async with asyncio.timeout(self.seconds):
                await self.indexer.prepare(it.repository)
                return await self._search(it)
        except TimeoutError:
            it.fail(
                "outside_too_slow", f"{it.repository} was not indexed within {self.seconds:g} s."
            )
        except CitedeskError as error:
            it.fail(_TROUBLES.get(type(error), "outside_github_down"), error)
        finally:
            it.run.seconds = it.run.elapsed + usual
        return []

    async def _candidates(self, it: Inquiry) -> list[Repository]:
        query = it.question.text
        linked = linked_repositories(" ".join(f"{r.url} {r.text}" for r in it.results))
        for names in (named_repositories(query) if it.code_first else [], linked):
            if found := await self.github.look_up(names):
                return found
        keywords = await it.decide(decisions.keywords, "")
        return await self.github.search(keywords or decisions.plain_keywords(query))

    async def _search(self, it: Inquiry) -> list[Passage]:
        it.step("outside_searching_repository")
        search, query = partial(self.indexer.search, it.repository), it.question.text
        passages = await asyncio.to_thread(search, query)
        if passages or it.run.language == "en":
            return passages
        # An English repository is indexed with an encoder that cannot read this question.
        latin = " ".join(re.findall(r"[A-Za-z][\w.]*", query, re.ASCII))
        english = await it.decide(decisions.in_english, "") or latin
        return await asyncio.to_thread(search, english) if english else []

"""The question sets, their indexes, and the real graph over each."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import citedesk
from benchmarks.speed import process
from citedesk.settings import load_settings
from citedesk.wiring.search import build_encoders
from rag.answerer import GraphAnswerer
from rag.cache import AnswerCache
from rag.evaluation.questions import Case, read_questions
from rag.evaluation.scoring import Result
from rag.exchange import Question
from rag.index.embedded import EmbeddedStore
from rag.index.live import FixedIndex, LiveIndex
from rag.index.reader import IndexReader
from rag.index.state import IndexState
from rag.search.judge import THRESHOLDS
from rag.search.results import Found
from rag.search.searcher import HybridSearcher
from rag.state import Parts

PUBLIC = ("ray-docs", "plausible", "emanual", "aws-docs", "wixqa", "mtrag-cloud", "autorag-ko")
OWN = {
    "plausible-more": "plausible",
    "httpx": "httpx",
    "sample-en": "sample",
    "sample-ko": "sample",
    "attendance-ko": "attendance-ko",
    "shop-ko": "shop-ko",
}
"""The sets in this folder, each with its help center."""
NAMES = [*PUBLIC, *OWN]
CHAT_STYLE = ("plausible", *OWN)


class Searches(HybridSearcher):
    """Searches once for each query, so that another strictness costs no more model time."""

    def __init__(self, index: IndexReader) -> None:
        encoders = build_encoders(load_settings({}, None))
        super().__init__(index, encoders, THRESHOLDS["balanced"])
        self.index = index
        self.strictness = "balanced"
        self._found: dict[object, Found] = {}

    def search(self, question: Question, query: str) -> Found:
        key = question.text, question.history, query
        if key not in self._found:
            self._found[key] = super().search(question, query)
        found = self._found[key]
        if not found.excerpt:
            return found
        answers = found.excerpt.confidence >= THRESHOLDS[self.strictness]
        return replace(found, excerpt=replace(found.excerpt, answers=answers))

    def ask(self, cases: Sequence[Case], strictness: str = "balanced") -> list[Result]:
        self.strictness = strictness
        answerer = GraphAnswerer(Parts(self, cache=AnswerCache(0), understander=self.understander))

        async def one_by_one() -> list[Result]:
            return [Result(case, await answerer.answer(case.question)) for case in cases]

        results = asyncio.run(one_by_one())
        if broken := [result for result in results if result.reply.outcome == "error"]:
            raise SystemExit(f"{broken[0].case.id}: {broken[0].reply.log}")
        return results


class Bench:
    def __init__(self, data: Path, work: Path, names: Sequence[str]) -> None:
        self.data, self.work, self.names = data, work, names
        self._stores: dict[str, EmbeddedStore] = {}
        self._searches: dict[str, Searches] = {}

    def questions_file(self, name: str) -> Path:
        own = Path(__file__).with_name(f"{name}.jsonl")
        return own if name in OWN else self.data / name / "questions.jsonl"

    def cases(self, name: str) -> list[Case]:
        return read_questions(self.questions_file(name))

    def docs(self, name: str) -> Path:
        folders = {
            "plausible": self.data / "plausible" / "docs",
            "httpx": self.data / "sites" / "httpx-mkdocs",
            "sample": Path(citedesk.__file__).with_name("sample") / "help-center",
            "attendance-ko": Path(__file__).with_name("attendance-ko.corpus.jsonl"),
            "shop-ko": Path(__file__).with_name("shop-ko.corpus.jsonl"),
        }
        return folders.get(OWN.get(name, name), self.data / name / "corpus.jsonl")

    def results(self, name: str, strictness: str = "balanced") -> list[Result]:
        return self.searches(name).ask(self.cases(name), strictness)

    def searches(self, name: str) -> Searches:
        if name not in self._searches:
            self._searches[name] = Searches(LiveIndex(self._store(name)))
        return self._searches[name]

    def without_gold(self, name: str, case: Case) -> Searches:
        """Withdraws the documents that answer `case`, and the sample's translations of them."""
        store = self._store(name)
        generation = store.generation(store.state().live or "")
        gold = {doc_id.removeprefix("ko/") for doc_id in case.gold_docs}
        gone = frozenset(key for key in generation.entries if key[1].removeprefix("ko/") in gold)
        state = IndexState()
        state.set_withdrawn(gone)
        return Searches(FixedIndex(store, generation, state))

    def _store(self, name: str) -> EmbeddedStore:
        center = OWN.get(name, name)
        if center not in self._stores:
            process.citedesk(self.work / "indexes" / center, "ingest", self.docs(name))
            self._stores[center] = EmbeddedStore(self.work / "indexes" / center)
        return self._stores[center]

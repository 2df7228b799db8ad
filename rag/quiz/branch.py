"""The quiz subgraph: one turn of a practice interview."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rag.exchange import Citation, Outcome, Question, Reply
from rag.index.formats import NoIndexError
from rag.models.encoders import Embedder
from rag.passage import Passage
from rag.quiz.classify import ReplyKind, classify
from rag.quiz.interviewer import Interviewer
from rag.quiz.request import MAX_TOPIC, asks_to_stop, requested_topic
from rag.quiz.rules import Deck, Utterance
from rag.quiz.state import MAX_TEXT, Quiz, running, with_quiz
from rag.run import Run
from rag.search.results import Found, Searcher
from rag.subgraph import Done, Subgraph
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import literal, one_line
from rag.text.rendering import BARE_URL
from rag.text.stopwords import content_terms

CALLS_PER_TURN = 2
PASSAGES = 6


@dataclass(slots=True)
class Round:
    question: Question
    run: Run
    quiz: Quiz
    interviewer: Interviewer | None
    found: Found | None = None
    passages: list[Passage] = field(default_factory=list)
    kind: ReplyKind | None = None
    log: list[str] = field(default_factory=list)
    reply: Reply | None = None

    @property
    def deck(self) -> Deck:
        return Deck(self.quiz, self.passages)

    def finish(
        self,
        parts: Sequence[str],
        goes_on: Quiz | None,
        outcome: Outcome = "answered",
        citations: Sequence[Citation] = (),
    ) -> Done:
        self.reply = Reply(
            "quiz",
            outcome,
            "\n\n".join(filter(None, parts)),
            tuple(citations),
            retrieved=self.found.doc_ids if self.found else (),
            generation=self.found.generation if self.found else "",
            log=tuple(self.log),
            language=self.quiz.language,
            memory=with_quiz(self.question.memory, goes_on),
        )
        return "done"


class QuizBranch:
    def __init__(
        self,
        searcher: Searcher,
        embedder: Callable[[], Embedder],
        interviewer: Interviewer | None,
        rounds: int,
    ) -> None:
        self._searcher, self._embedder, self._interviewer = searcher, embedder, interviewer
        self._rounds = rounds
        self._graph = Subgraph(self._begin, self._gather, self._classify, self._ask, self._sum_up)

    async def reply(self, question: Question, run: Run) -> Reply | None:
        now, topic = time.time(), requested_topic(question.text)
        quiz = running(question.memory, now)
        if quiz is None or topic is not None:
            # The slash command's "quiz me on" says nothing about the person's language.
            language = run.language if run.language != "en" else detect_language(topic or "")
            quiz = Quiz(topic or "", language, now)
        elif not quiz.topic:
            quiz.topic = one_line(question.text)
        quiz.updated, run.language = now, quiz.language
        run.max_llm_calls = min(run.max_llm_calls, run.llm_calls + CALLS_PER_TURN)
        turn = Round(question, run, quiz, self._interviewer if question.use_model else None)
        await self._graph.run(turn)
        return turn.reply

    async def _begin(self, turn: Round) -> Literal["gather", "done"]:
        quiz = turn.quiz
        if asks_to_stop(turn.question.text):
            turn.log.append("quiz: stopped")
            return turn.finish([say("quiz_stopped", quiz.language)], None)
        if 0 < len(quiz.topic) <= MAX_TOPIC:
            return "gather"
        notice = "quiz_long_topic" if quiz.topic else "quiz_which_topic"
        return turn.finish(
            [say(notice, quiz.language, limit=MAX_TOPIC)], replace(quiz, topic=""), "clarify"
        )

    async def _gather(self, turn: Round) -> Literal["ask", "classify", "sum_up", "done"]:
        quiz = turn.quiz
        turn.run.step(say("quiz_gathering", quiz.language))
        about = replace(turn.question, text=quiz.topic, history=())
        try:
            turn.found = await asyncio.to_thread(self._searcher.search, about, quiz.topic)
            turn.passages = _on_topic(quiz.topic, turn.found)
        except NoIndexError:
            if not turn.interviewer:
                raise
        turn.log.append(f"quiz: {len(turn.passages)} passages")
        if not (turn.interviewer or turn.deck.cards):
            notice = say("quiz_not_covered", quiz.language, topic=_shown(quiz.topic))
            return turn.finish([notice], None, "not_found")
        if not quiz.question:
            return "ask"
        quiz.record(turn.question.text)
        return "sum_up" if quiz.replies >= self._rounds or turn.deck.is_spent else "classify"

    async def _classify(self, turn: Round) -> Literal["ask"]:
        turn.run.step(say("quiz_reading", turn.quiz.language))
        asked, reply = turn.quiz.question, turn.question.text
        if turn.interviewer:
            turn.kind = await turn.interviewer.classify(asked, reply, turn.run)
        if not turn.kind:
            expected = card.answer if (card := turn.deck.current) else ""
            turn.kind = await asyncio.to_thread(classify, reply, asked, expected, self._embedder)
        turn.log.append(f"quiz: {turn.kind}")
        return "ask"

    async def _ask(self, turn: Round) -> Done:
        quiz, deck, said = turn.quiz, turn.deck, None
        turn.run.step(say("quiz_asking", quiz.language))
        if turn.interviewer:
            said = await turn.interviewer.ask(turn.kind or "opening", quiz, turn.passages, turn.run)
        if said:
            quiz.on_card = False
        elif deck.cards:
            turn.log.append("quiz: asked by rules")
            said = deck.respond(turn.kind, turn.question.text) if turn.kind else deck.opening()
        else:
            return self._postpone(turn)
        quiz.question = said.question[-MAX_TEXT:]
        welcome = "" if turn.kind else say("quiz_welcome", quiz.language, topic=_shown(quiz.topic))
        counter = say("quiz_counter", quiz.language, n=quiz.replies + 1, rounds=self._rounds)
        parts = [welcome, _label(turn), said.remark, f"{counter} {said.question}"]
        return turn.finish(parts, quiz, citations=said.citations)

    async def _sum_up(self, turn: Round) -> Done:
        quiz, deck = turn.quiz, turn.deck
        turn.run.step(say("quiz_summing_up", quiz.language))
        said: Utterance | None = None
        if turn.interviewer and (
            said := await turn.interviewer.summary(quiz, turn.passages, turn.run)
        ):
            parts = [_label(turn), say("quiz_summary", quiz.language), said.remark]
        elif deck.cards:
            turn.log.append("quiz: summed up by rules")
            said = deck.summary(turn.question.text)
            parts = [said.remark]
        else:
            return self._postpone(turn)
        turn.log.append("quiz: summary")
        return turn.finish(parts, None, citations=said.citations)

    def _postpone(self, turn: Round) -> Done:
        """Only the model could have gone on, so this reply does not count."""
        before = running(turn.question.memory, turn.quiz.updated) if turn.quiz.question else None
        return turn.finish([say("quiz_model_down", turn.quiz.language)], before, "error")


def _shown(topic: str) -> str:
    """The asker's words, but not a link of theirs, which would look like ours."""
    return BARE_URL.sub("…", literal(topic))


def _label(turn: Round) -> str:
    return "" if turn.passages else say("quiz_not_from_docs", turn.quiz.language)


def _on_topic(topic: str, found: Found) -> list[Passage]:
    """Sections whose headings name the topic, then those that mention it, else close articles."""
    wanted = set(content_terms(topic))

    def names_it(text: str) -> bool:
        return len(wanted & set(content_terms(text))) > len(wanted) / 2

    headed = [passage for passage in found.hits if names_it(passage.heading_path)]
    mentions = [p for p in found.hits if p not in headed and names_it(p.search_text)]
    close = {(passage.source, passage.doc_id) for passage in found.related[:1]}
    similar = [p for p in found.hits if (p.source, p.doc_id) in close and not found.off_topic]
    return (headed if len(headed) >= 3 else [*headed, *mentions] or similar)[:PASSAGES]

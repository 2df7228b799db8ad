"""Runs the stages of a search, from the message to a judged excerpt."""

from collections.abc import Sequence
from dataclasses import replace

from rag.claims.entailment import Entailment
from rag.exchange import Question
from rag.index.reader import IndexReader, IndexView
from rag.models.encoders import Encoders
from rag.models.inference import Inference
from rag.passage import Passage
from rag.routing.understanding import Understander
from rag.search.excerpt import choose_parts, excerpt_of
from rag.search.judge import THRESHOLDS, confidence
from rag.search.keywords import Keywords, TermCounts
from rag.search.lessons import Taught, Teacher
from rag.search.meaning import Meaning, Meanings
from rag.search.paraphrases import Paraphrases
from rag.search.query import Query, read_query
from rag.search.ranking import Ranking, in_turns, related_articles, rerank, shortlist
from rag.search.repeats import Shown, as_next_attempt
from rag.search.results import ApprovedAnswers, Excerpt, Found
from rag.search.retrieval import Candidate, retrieve, unindexed
from rag.search.scope import is_off_topic
from rag.search.spelling import mend
from rag.search.topic import changes_topic
from rag.text.language import detect_language
from rag.text.synonyms import in_written_words

RERANKED = 8
RERANKED_FOREIGN = 5
WORTH_TRANSLATING = 0.3
"""The match from which passages in other languages are worth the reranker's time."""


class HybridSearcher:
    """Implements `Searcher`."""

    def __init__(
        self,
        index: IndexReader,
        encoders: Encoders,
        threshold: float,
        approved: ApprovedAnswers | None = None,
        entailment: Entailment | None = None,
    ) -> None:
        self.understander = Understander(encoders, index)
        self._index = index
        self._encoders = encoders
        self._threshold = threshold
        self._teacher = Teacher(
            approved,
            Paraphrases(encoders, entailment or Inference(encoders.store), self.understander),
            self._quoted_untaught,
        )
        self._meanings: dict[str, Meanings] = {}

    def revision(self) -> str:
        # The public's view does not change when an internal document is withdrawn.
        staff = self._index.view(self._index.internal_sources())
        return f"{self._index.view().revision}/{staff.revision}"

    def warm(self) -> None:
        self.search(Question("help"), "help")
        view = self._index.view()
        if self._meanings_of(view.embedding_model).embedder.multilingual:
            self._encoders.reranker(multilingual=True)

    def search(self, question: Question, query: str) -> Found:
        view = self._index.view(question.internal_sources)
        taught = self._teacher.about(question, query, view)
        return taught.applied_to(self._search_with_files(view, question, query))

    def _search_with_files(self, view: IndexView, question: Question, query: str) -> Found:
        """Their words count where the question needs them, and else do no harm."""
        found = self._search(view, question, query)
        if found.answers and (objection := _objection(question, query)):
            # "I don't see that option" chooses among what is left.
            closer = self._search(view, question, f"{query} {objection}")
            found = replace(closer, query=query) if closer.answers else found
        errors = [file.gist for file in question.files if file.has_errors]
        if not (gist := " ".join(errors or (file.gist for file in question.files)).strip()):
            return found
        own_answer = found.answers and not self.understander.understand(query).leans_on_thread
        if own_answer and not errors:
            return found
        both = self._search(view, question, f"{query} {gist}")
        if not both.answers:
            both = max(both, self._search(view, question, gist), key=lambda s: s.confidence)
        return found if own_answer and not both.answers else replace(both, query=query)

    def _search(self, view: IndexView, question: Question, query: str) -> Found:
        if not query:
            return Found(query, (), view.generation)
        if not (rankings := self.rank(view, question, query)):
            return Found(query, (), view.generation, ask_in=_main_language(view))
        excerpt = self._excerpt(self._to_quote(rankings))
        if excerpt and question.act == "pushes_back":
            excerpt = as_next_attempt(excerpt, question)
        off_topic = all(map(is_off_topic, rankings))
        related = {} if off_topic else related_articles(rankings)
        return Found(
            query,
            tuple(dict.fromkeys(each.passage for each, _ in in_turns(rankings))),
            view.generation,
            tuple(related),
            off_topic,
            excerpt=excerpt,
            previews={one: excerpt_of(one, of.query, of.keywords) for one, of in related.items()},
        )

    def _to_quote(self, rankings: Sequence[Ranking]) -> Ranking:
        """Both parts of a question if both are answered, and else the likelier one."""
        first, *others = rankings
        if others and all(each.best and confidence(each) >= self._threshold for each in rankings):
            return replace(first, second_part=others[0])
        return max(rankings, key=confidence)

    def rank(self, view: IndexView, question: Question, query: str) -> list[Ranking]:
        """One for each thing that it asks; none when the docs' encoder cannot read its language."""
        return self._rank(view, question, query, self._teacher.about(question, query, view))

    def _quoted_untaught(self, view: IndexView, text: str) -> list[Passage]:
        rankings = self._rank(view, Question(text), text, Taught())
        excerpt = self._excerpt(self._to_quote(rankings)) if rankings else None
        return [passage for passage, _ in excerpt.parts] if excerpt and excerpt.answers else []

    def _rank(
        self, view: IndexView, question: Question, query: str, taught: Taught
    ) -> list[Ranking]:
        # A rewritten query already says what it needs from the thread.
        history = question.history if query == question.text else ()
        asked = read_query(query, history, self.understander)
        meanings = self._meanings_of(view.embedding_model)
        if not meanings.embedder.multilingual:
            readable = {"en", _main_language(view)}
            if detect_language(asked.text) not in readable:
                return []
            if any(detect_language(text) not in readable for text in asked.earlier):
                asked = Query(asked.text)
        counts = TermCounts(view, taught.notices)
        shown = Shown(question)

        def rank_for(part: Query) -> Ranking:
            if part.language == "en" and "en" in view.languages:
                is_word = self._encoders.reranker(multilingual=False).knows
                part = replace(part, text=mend(part.text, view, counts, is_word))
            elif part.language == "ko":
                part = replace(part, text=in_written_words(part.text, counts.uses))
            if changes_topic(part, view):
                part = Query(part.text)
            meaning, keywords = meanings.of(part), Keywords.of(part, counts)
            candidates = taught.among(
                retrieve(view, meaning, keywords, part.language),
                lambda passages: unindexed(passages, meaning, keywords, part.language),
            )
            candidates = [each for each in candidates if not shown.holds(each.passage)]
            return replace(self._ranking(candidates, part, meaning, keywords), view=view)

        return [rank_for(part) for part in asked.parts or [asked]]

    def neighbours(
        self, question: Question, passage: Passage
    ) -> tuple[Passage | None, Passage | None]:
        view = self._index.view(question.internal_sources)
        taught = self._teacher.about(question, question.text, view)
        before, after = (
            one if one and taught.allows(one) else None for one in view.neighbours(passage)
        )
        return before, after

    def judge(self, question: Question, passages: Sequence[Passage]) -> Excerpt | None:
        asked = read_query(question.text, question.history, self.understander)
        model = self._encoders.embedding_model_for({asked.language: 1})
        meaning = self._meanings_of(model).of(asked)
        keywords = Keywords.of(asked, TermCounts(None, passages))
        candidates = unindexed(passages, meaning, keywords, asked.language)
        return self._excerpt(self._ranking(candidates, asked, meaning, keywords))

    def rewrite(self, question: Question, tried: Sequence[str]) -> str | None:
        """The first search already drops chatter, mends typos and adds the thread's subject."""
        asked = read_query(question.text, question.history, self.understander)
        if asked.parts:
            return None
        shorter = replace(asked, text=asked.asking_part).in_full
        return shorter if asked.asking_part != asked.text and shorter not in tried else None

    def _meanings_of(self, model: str) -> Meanings:
        if model not in self._meanings:
            self._meanings[model] = Meanings(self._encoders.embedder(model))
        return self._meanings[model]

    def _ranking(
        self, candidates: Sequence[Candidate], asked: Query, meaning: Meaning, keywords: Keywords
    ) -> Ranking:
        """Passages in other languages are a second resort, since their words cannot match."""

        def rank_among(some: Sequence[Candidate], count: int, multilingual: bool) -> Ranking:
            listed = shortlist(some, asked, keywords)
            best = rerank(listed[:count], asked, keywords, self._encoders.reranker(multilingual))
            return Ranking(asked, meaning, keywords, best, listed[count:], multilingual)

        native = [each for each in candidates if not each.foreign]
        foreign = [each for each in candidates if each.foreign]
        if foreign and not native:
            return rank_among(foreign, RERANKED, multilingual=True)
        first = rank_among(native, RERANKED, asked.language != "en")
        promising = any(max(each.similarity, each.bm25) >= WORTH_TRANSLATING for each in foreign)
        if not promising or confidence(first) >= THRESHOLDS["balanced"]:
            return first
        second = rank_among(foreign, RERANKED_FOREIGN, multilingual=True)
        # An article that the asker can read makes a better suggestion than one that they cannot.
        least = THRESHOLDS["balanced" if related_articles([first]) else "eager"]
        to_beat = max(confidence(first), least)
        return second if confidence(second) > to_beat else first

    def _excerpt(self, ranking: Ranking) -> Excerpt | None:
        if not ranking.best:
            return None
        chance = confidence(ranking)
        sure = chance >= max(self._threshold, THRESHOLDS["strict"])
        return Excerpt(choose_parts(ranking), chance, chance >= self._threshold, sure)


def _objection(question: Question, query: str) -> str:
    """The words of the pushback, unless the query has them."""
    said = question.history[-1:] if question.act == "pushes_back" else ()
    return "".join(turn.text for turn in said if turn.role == "user" and turn.text not in query)


def _main_language(view: IndexView) -> str:
    return max(view.languages, key=view.languages.__getitem__, default="en")

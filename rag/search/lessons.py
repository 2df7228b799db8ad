"""What staff taught for a question: an answer of theirs, the right article, or a wrong passage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rag.exchange import Question, Turn
from rag.index.reader import IndexView
from rag.passage import Passage
from rag.search.keywords import sentences
from rag.search.paraphrases import Known, Paraphrases
from rag.search.query import read_query
from rag.search.repeats import Shown
from rag.search.results import ApprovedAnswers, Excerpt, Found, KeepsLessons, Lesson
from rag.search.retrieval import Candidate
from rag.text.language import detect_language

CLEARLY = 1.5
MOST_SENTENCES = 30

Quoted = Callable[[IndexView, str], Sequence[Passage]]
"""The passages that would answer a question if nothing had been taught."""


@dataclass(frozen=True, slots=True)
class Taught:
    """All that applies to one question."""

    barred: Sequence[Lesson] = ()
    """Only those whose passage still reads as it did."""
    answer: Passage | None = None
    article: Sequence[Passage] = ()
    is_clear: bool = False
    """The question is the taught one beyond doubt, so the bot may answer it unasked."""
    notices: Sequence[Passage] = ()
    """Approved answers that name no question, and so compete as the docs' passages do."""

    def allows(self, passage: Passage) -> bool:
        return not any(lesson.bars(passage) for lesson in self.barred)

    def among(
        self, found: Sequence[Candidate], measure: Callable[[Sequence[Passage]], list[Candidate]]
    ) -> list[Candidate]:
        """The candidates to rank in place of those that were found."""
        if self.article:
            return measure(self.article)
        # A passage in another language is likely a barred one's translation.
        wrong = {detect_language(one.passage.text) for one in found if not self.allows(one.passage)}
        kept = [one for one in found if not wrong or detect_language(one.passage.text) in wrong]
        return [one for one in (*kept, *measure(self.notices)) if self.allows(one.passage)]

    def applied_to(self, found: Found) -> Found:
        """Staff's word stands in for the judge's."""
        quoted = found.excerpt.parts if found.excerpt else ()
        parts = tuple(part for part in quoted if self.allows(part[0]))  # Neighbours join late.
        if self.answer:
            excerpt = Excerpt(((self.answer, self.answer.text),), 1.0, True, self.is_clear)
            return Found(found.query, (self.answer,), found.generation, excerpt=excerpt)
        if self.article and parts:
            excerpt = Excerpt(parts, 1.0, True, self.is_clear)
            return Found(found.query, found.hits, found.generation, excerpt=excerpt)
        if any(passage in self.notices for passage, _ in parts):
            parts = parts[:1]  # It may be there because the docs are wrong, so they are not joined.
        kept = replace(found.excerpt, parts=parts) if found.excerpt and parts else None
        related = tuple(
            passage
            for passage in found.related
            if passage not in self.notices and not any(one.is_in(passage) for one in self.barred)
        )
        return replace(found, related=related, excerpt=kept)


class Teacher:
    """Loads no model until something has been taught."""

    def __init__(
        self, store: ApprovedAnswers | None, paraphrases: Paraphrases, quoted: Quoted
    ) -> None:
        self._store, self._paraphrases, self._quoted = store, paraphrases, quoted
        self._point_alike = lru_cache(maxsize=1024)(
            lambda one, other, passage: paraphrases.point_alike(one, other, _said(passage))
        )
        self._in_full = lru_cache(maxsize=8192)(self._read)

    def about(self, question: Question, query: str, view: IndexView) -> Taught:
        store = self._store
        answers: Sequence[Passage] = store.passages(question) if store else ()
        lessons: Sequence[Lesson] = store.lessons() if isinstance(store, KeepsLessons) else ()
        if not (answers or lessons):
            return Taught()
        asked = self._wordings(question, query)
        margins = self._reaching(asked, lessons, view)
        applying = [lessons[n] for n in sorted(margins)]
        barred = [one for one in applying if not one.picked and _stands(one, view)]
        taught = Taught(barred, notices=[answer for answer in answers if not answer.headings])
        shown = Shown(question)

        def is_usable(passage: Passage) -> bool:
            return taught.allows(passage) and not shown.holds(passage)

        named = [answer for answer in answers if answer.headings]
        known = [Known(answer.headings[0], answer.text) for answer in named]
        for n, margin in self._paraphrases.among(asked, known).items():
            if is_usable(named[n]):
                return replace(taught, answer=named[n], is_clear=margin >= CLEARLY)
        # After pushback, the rest of a picked article is only a guess.
        if question.act == "pushes_back" or not (pick := _last_pick(applying)):
            return taught
        article = list(filter(is_usable, view.document(pick.source, pick.doc_id)))
        return replace(taught, article=article, is_clear=margins[lessons.index(pick)] >= CLEARLY)

    def _reaching(
        self, asked: Sequence[str], lessons: Sequence[Lesson], view: IndexView
    ) -> dict[int, float]:
        """The positions of the lessons that apply, with their margins.

        A doubtful paraphrase that would get the very sentence that was retracted is the same
        question, for all that was taught about that one.
        """
        known = [Known(self._in_full(one.question, _turns(one.earlier))) for one in lessons]
        margins = self._paraphrases.near(asked, known)
        same = {known[n] for n, margin in margins.items() if margin >= 0}
        doubtful = [n for n in margins if known[n] not in same and not lessons[n].picked]
        for passage in self._quoted(view, asked[0]) if doubtful else ():
            same.update(
                known[n]
                for n in doubtful
                if lessons[n].bars(passage)
                and self._point_alike(asked[0], known[n].question, passage)
            )
        return {n: margin for n, margin in margins.items() if known[n] in same}

    def _wordings(self, question: Question, query: str) -> list[str]:
        """Also as it was rewritten, as its files word it, and as it stood before pushback."""
        earlier = question.history if question.act == "pushes_back" else ()
        more = (
            *[query] * (query != question.text),
            *(file.gist for file in question.files if file.has_errors),
            *(turn.text for turn in earlier if question.text.startswith(turn.text)),
        )
        return list(filter(None, [self._in_full(question.text, question.history), *more]))

    def _read(self, text: str, history: tuple[Turn, ...]) -> str:
        return (
            read_query(text, history, self._paraphrases.understander).in_full if history else text
        )


def _said(passage: Passage) -> list[str]:
    return sentences(passage)[:MOST_SENTENCES] or [passage.text]


def _turns(earlier: str) -> tuple[Turn, ...]:
    return (Turn("user", earlier),) if earlier else ()


def _stands(lesson: Lesson, view: IndexView) -> bool:
    return not lesson.digest or any(map(lesson.bars, view.document(lesson.source, lesson.doc_id)))


def _last_pick(lessons: Sequence[Lesson]) -> Lesson | None:
    """Retracting what a picked article gave takes the pick back."""
    pick = None
    for lesson in lessons:
        if lesson.picked:
            pick = lesson
        elif pick and (pick.source, pick.doc_id) == (lesson.source, lesson.doc_id):
            pick = None
    return pick

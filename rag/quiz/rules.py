"""The interviewer that needs no model: it asks from cards and quotes the docs back."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from rag.exchange import Citation
from rag.passage import Passage
from rag.quiz.cards import Card, cards_of, heading, numbers, section_key, sentences
from rag.quiz.classify import ReplyKind
from rag.quiz.state import Quiz
from rag.quotation import quotation
from rag.text.catalogue import say
from rag.text.markdown import cells, literal
from rag.text.stopwords import content_terms

SUMMARY_POINTS = 4
MAX_POINT = 220


@dataclass(frozen=True, slots=True)
class Utterance:
    remark: str = ""
    question: str = ""
    citations: Sequence[Citation] = ()


class Deck:
    """Updates the quiz as it asks and assesses."""

    def __init__(self, quiz: Quiz, passages: Sequence[Passage]) -> None:
        self._quiz, self._language = quiz, quiz.language
        self.cards = [card for passage in passages for card in cards_of(passage)]

    @property
    def current(self) -> Card | None:
        """None once its passage has changed or gone."""
        if self._quiz.on_card:
            return next((card for card in self.cards if card.key == self._quiz.cards[-1]), None)
        asked = set(content_terms(self._quiz.question))
        return max(
            (card for card in self.cards if card.is_open),
            key=lambda card: len(asked & set(content_terms(card.passage.search_text))),
            default=None,
        )

    @property
    def is_spent(self) -> bool:
        """Another question could only repeat one."""
        return bool(self.cards) and not self._unasked()

    def opening(self) -> Utterance:
        return self._ask(self.cards[0])

    def respond(self, kind: ReplyKind, reply: str) -> Utterance:
        if not (card := self.current):
            return self._ask(self._deeper())
        if kind == "answer":
            remark, citations = self._feedback(card, assess(card, reply))
            return self._ask(self._deeper(), remark, citations)
        if kind == "clarify":
            return Utterance(self._concretely(card), self._quiz.question)
        self._quiz.missed.append(section_key(card.passage))
        facts = [c for c in self._unasked() if c.passage == card.passage and not c.is_open]
        if card.is_open and facts:
            return self._ask(facts[0], say("quiz_easier", self._language))
        return Utterance(self._hint(card), self._quiz.question)

    def summary(self, reply: str) -> Utterance:
        remark, first = "", []
        if card := self.current:
            verdict = assess(card, reply)
            remark, cited = self._feedback(card, verdict if verdict != "unclear" else "none")
            first = list(cited)
        citations = {citation.passage: citation for citation in first}
        lines = []
        for card in self._to_study():
            point = _point(card)
            new = Citation(len(citations) + 1, card.passage, point)
            number = citations.setdefault(card.passage, new).n
            missed = section_key(card.passage) in self._quiz.missed
            flag = f" {say('quiz_review', self._language)}" if missed else ""
            lines.append(f"- **{literal(heading(card.passage))}**{flag}: {point} [{number}]")
        parts = [remark, say("quiz_summary", self._language), "\n".join(lines)]
        return Utterance("\n\n".join(filter(None, parts)), citations=list(citations.values()))

    def _to_study(self) -> list[Card]:
        asked = {key.split(":")[0] for key in self._quiz.cards}
        sections = [card for card in self.cards if card.kind in ("topic", "steps")]
        keys = {card: section_key(card.passage) for card in sections}
        sections.sort(
            key=lambda card: (keys[card] not in self._quiz.missed, keys[card] not in asked)
        )
        return sections[:SUMMARY_POINTS]

    def _unasked(self) -> list[Card]:
        asked = {card.wording for card in self.cards if card.key in self._quiz.cards}
        return [card for card in self.cards if card.wording not in asked]

    def _deeper(self) -> Card:
        """An exact fact, else another section, else a case; never what feedback has shown."""
        shown = " ".join(card.evidence for card in self.cards if card.key in self._quiz.revealed)
        seen = {key.split(":")[0] for key in self._quiz.cards}

        def is_shown(card: Card) -> bool:
            whole = card.is_open or card.kind == "cell"
            return card.evidence in shown or (whole and section_key(card.passage) in seen)

        fresh = [card for card in self._unasked() if card.kind != "case" and not is_shown(card)]
        cases = [card for card in self._unasked() if card.kind == "case"]
        left = self._unasked() or self.cards
        return min(fresh, key=lambda card: card.is_open, default=(cases or left)[0])

    def _ask(self, card: Card, remark: str = "", citations: Sequence[Citation] = ()) -> Utterance:
        self._quiz.cards.append(card.key)
        self._quiz.on_card = True
        prompt = literal(card.prompt) if card.is_open else card.prompt
        section = literal(heading(card.passage))
        question = say(f"quiz_question_{card.kind}", self._language, prompt=prompt, section=section)
        return Utterance(remark, question, citations)

    def _feedback(self, card: Card, verdict: str) -> tuple[str, Sequence[Citation]]:
        self._quiz.revealed.append(card.key)
        if verdict != "right":
            self._quiz.missed.append(section_key(card.passage))
        text, citations = quotation([(card.passage, card.evidence)], with_questions=False)
        return f"{say(f'quiz_verdict_{verdict}', self._language)}\n\n{text}", citations

    def _concretely(self, card: Card) -> str:
        shape: str = card.kind
        if card.kind in ("topic", "case", "cell"):
            in_words = "name" if card.kind == "cell" else "topic"
            shape = "figures" if numbers(card.answer) else in_words
        path = " › ".join(filter(None, (card.passage.title, *card.passage.headings)))
        gives_away = not card.is_open and card.answer.casefold() in path.casefold()
        section = "" if gives_away else say("quiz_section", self._language, path=literal(path))
        return f"{section} {say(f'quiz_concretely_{shape}', self._language)}".strip()

    def _hint(self, card: Card) -> str:
        if card.kind == "number" and card.answer.isdecimal():
            value = int(card.answer)
            others = sorted({value // 2, value + 1, value * 2, value * 3, value + 3} - {value, 0})
            choices = sorted([value, *random.Random(card.key).sample(others, 2)])
            return say("quiz_hint_choices", self._language, choices=", ".join(map(str, choices)))
        answer = (sentences(card.answer) or [card.answer])[0].replace("*", "")
        return say(
            "quiz_hint_start", self._language, start=literal(answer[: len(answer) // 3].strip())
        )


def assess(card: Card, reply: str) -> str:
    """Ends a `quiz_verdict_` key. Only figures are ever called wrong: words have synonyms."""
    given, expected = numbers(reply) - numbers(card.prompt), numbers(card.answer)
    if expected and given - numbers(card.evidence if not card.is_open else card.passage.text):
        return "wrong"
    if expected and not card.is_open and given:
        return "right" if expected <= given else "partly" if given & expected else "wrong"
    wanted = set(content_terms(card.answer)) - set(
        content_terms(card.prompt if card.is_open else "")
    )
    share = len(wanted & set(content_terms(reply))) / max(len(wanted), 1)
    if not card.is_open:
        return "right" if share >= 0.75 else "partly" if share >= 0.4 else "unclear"
    figures_given = bool(expected) and expected <= given
    if share >= 0.5 or (figures_given and card.kind != "steps"):
        return "right"
    return "partly" if share >= 0.1 or given & expected else "unclear"


def _point(card: Card) -> str:
    """The section's gist on one line, in the docs' own words."""
    rows = [" · ".join(cells(row)) for row in card.answer.splitlines()[2:]]
    parts = sentences(card.answer) or rows
    point = parts[0] if parts else ""
    for part in parts[1:]:
        if len(point) + len(part) > MAX_POINT:
            return f"{point} …"
        point += f" {part}" if point.endswith((".", "!", "?", ":")) else f"; {part}"
    return point

"""A draft article for a gap, from what staff answered in its threads."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select

from bots.contract import Basis
from bots.desk.door import OPERATOR, Audience
from bots.insights.gaps.collect import IS_GAP
from bots.insights.gaps.listing import LONGEST_WORDING
from bots.insights.gaps.missed import STAFF_ANSWERED
from bots.insights.gaps.recheck import MEMBERS
from bots.insights.tables import gap_questions
from bots.ledger import pairs
from bots.ledger.tables import questions
from rag.claims.check import check_claims
from rag.errors import UsageError
from rag.models.chat import ChatModel, ModelError
from rag.prompts import DATA_ONLY, messages, tagged
from rag.routing.understanding import Understander
from rag.run import Run
from rag.text.links import foreign_links
from rag.text.markdown import literal, shorten
from rag.text.personal import anonymous

MOST_THREADS = 20
PROMPT_CHARACTERS = 12_000

WRITE_ARTICLE = f"""You turn a support team's answers into the body of a help-center article.
{DATA_ONLY}

- Use only what the answers say. Add nothing from memory, and nothing from the question.
- Say each fact once. Where answers disagree, follow the first, which is the latest.
- Copy numbers, dates, links and commands exactly.
- Leave out greetings, people's names, and whatever concerns only one customer's account.
- Write Markdown without headings, in the language of the answers."""


@dataclass(frozen=True, slots=True)
class Material:
    """All of it is anonymous already."""

    title: str
    answers: Sequence[str]
    """One for each thread, the latest first."""
    basis: Basis


@dataclass(frozen=True, slots=True)
class Draft:
    markdown: str
    note: str
    """How it was made."""


def material_for(
    db: Connection, gap: str, *conditions: ColumnElement[bool], audience: Audience = OPERATOR
) -> Material:
    """`gap` is the start of its id."""
    named = gap_questions.c.gap.startswith(gap.lower(), autoescape=True)
    found = db.scalars(select(gap_questions.c.gap).where(named).distinct().limit(2)).all()
    if len(found) != 1:
        problem = "More than one gap has an id that starts" if found else "No gap has the id"
        raise UsageError(f"{problem} “{shorten(gap, 40)}”. The report shows each gap's id.")
    query = select(*questions.c["id", "conversation", "text", "lacks", "internal_sources"])
    query = query.select_from(MEMBERS).where(named, IS_GAP, STAFF_ANSWERED, *conditions)
    rows = db.execute(query.order_by(questions.c.id.desc()))
    asked = [row for row in rows if audience.may_overhear(row.internal_sources)][:MOST_THREADS]
    answered = [
        pair
        for pair in pairs.find(db, questions.c.id.in_([row.id for row in asked]))
        if audience.may_overhear(pair.internal_sources)
    ]
    if not answered:
        raise UsageError("No answer by staff to this gap can be used here.")
    in_threads = questions.c.conversation.in_([row.conversation for row in asked])
    names = set(db.scalars(select(questions.c.user_name).where(in_threads)))
    answers = (
        "\n\n".join(anonymous(one.text, names) for one in pair.answers)
        for pair in sorted(answered, key=lambda pair: pair.answers[-1].said_at, reverse=True)
    )
    # The shortest wording is the least likely to tell of one customer's affairs.
    bare = Understander().without_small_talk
    title = min((anonymous(bare(row.lacks or row.text), names) for row in asked), key=len)
    return Material(
        shorten(title[:1].upper() + title[1:], LONGEST_WORDING),
        list(dict.fromkeys(answers)),
        Basis.of_all(pair.basis for pair in answered),
    )


async def write_article(material: Material, model: ChatModel | None, run: Run) -> Draft:
    heading = f"# {literal(material.title)}"
    plain = "\n\n".join([heading, "\n\n---\n\n".join(material.answers)]) + "\n"
    as_they_are = "These are staff's answers as they were given, the latest first."
    if model is None:
        return Draft(plain, as_they_are)
    answers = [one[: PROMPT_CHARACTERS // len(material.answers)] for one in material.answers]
    data = tagged("question", material.title), *(tagged("answer", one) for one in answers)
    try:
        written = await model.complete(messages(WRITE_ARTICLE, *data), run)
    except ModelError as error:
        return Draft(plain, f"{error} {as_they_are}")
    report = await asyncio.to_thread(check_claims, written.text, answers, marks=False)
    if written.cut_short or not report.supported or foreign_links(written.text, answers):
        return Draft(plain, f"The chat model's text did not pass the claim check. {as_they_are}")
    return Draft(f"{heading}\n\n{written.text}\n", "The chat model wrote it from staff's answers.")

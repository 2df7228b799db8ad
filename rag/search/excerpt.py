"""Chooses what to quote: the sentences of one article that answer, in the page's order."""

from collections.abc import Iterator, Sequence

from rag.passage import Passage
from rag.quotation import LONGEST_REPLY, quotation
from rag.search.keywords import Keywords
from rag.search.query import Query
from rag.search.ranking import Ranked, Ranking
from rag.search.window import weights_within
from rag.text.markdown import blocks, plain
from rag.text.opposites import direction
from rag.text.pieces import Piece, cut_pieces, leads_on, without_dangling
from rag.text.sentences import cut_clauses
from rag.text.stopwords import content_terms
from rag.text.terms import terms

Part = tuple[Passage, str]

ROOM = 700
"""What a section is cut to, where it has a place to be cut."""
ROOM_BESIDE = 550
"""The same for another section of its article."""
MOST_ROOM = LONGEST_REPLY - 100
"""What leaves room for a heading and a mark."""
CLOSE = 3.0
"""A section this near the best one's score may hold the rest of the answer."""
ADDS_ENOUGH = 0.05
"""The share of the question that it must speak of and the best one does not."""
MOST_STEPS = 12
REPEATED = 0.1
"""For each further use of a term, and for its use in the very first sentence."""
FROM_THE_TOP = 0.1
FROM_A_BLOCK = 0.1


def choose_parts(ranking: Ranking) -> tuple[Part, ...]:
    """Another article is quoted only for a second part of the question."""
    if second := ranking.second_part:
        query, keywords = ranking.query, ranking.keywords
        lead, other = _lead(ranking).passage, _lead(second).passage
        for room in (ROOM, ROOM_BESIDE, ROOM // 2) if lead != other else ():
            both = [
                (lead, excerpt_of(lead, query, keywords, room)),
                (other, excerpt_of(other, second.query, second.keywords, room)),
            ]
            if _fits(both):
                return _in_order(both)
    return _in_order(_from_one_article(ranking))


def excerpt_of(passage: Passage, query: Query, keywords: Keywords, room: int = ROOM) -> str:
    """Numbered steps and code are never cut, so it may be longer than `room`."""
    pieces = cut_pieces(without_dangling(passage.text))
    pieces = _from_the_right_instruction(pieces, query)
    if _size(pieces) > room:
        pieces = _best_run(pieces, passage, keywords, room)
    pieces = _without_the_undoing(pieces, query)
    return (pieces[0].table_header + "".join(piece.text for piece in pieces)).rstrip()


def _from_one_article(ranking: Ranking) -> list[Part]:
    query, keywords, lead = ranking.query, ranking.keywords, _lead(ranking)
    if procedure := _procedure(lead.passage, ranking):
        return procedure
    first = lead.passage, excerpt_of(lead.passage, query, keywords)
    for other in _same_article(lead, ranking.best):
        if lead.score - other.score <= CLOSE and _direction(query, other.passage) >= 0:
            part = other.passage, excerpt_of(other.passage, query, keywords, ROOM_BESIDE)
            adds = keywords.coverage(_terms(part) - _terms(first))
            undoes = _undoes(part[1], first[1], query)
            if adds >= ADDS_ENOUGH and not undoes and _fits([first, part]):
                return [first, part]
    return [first]


def _lead(ranking: Ranking) -> Ranked:
    """The best passage, unless it does the opposite of what another section does as asked."""
    best, query = ranking.best[0], ranking.query
    if _direction(query, best.passage) >= 0:
        return best
    others = _same_article(best, [*ranking.best, *ranking.others])
    return next((other for other in others if _direction(query, other.passage) > 0), best)


def _procedure(passage: Passage, ranking: Ranking) -> list[Part]:
    """An introduction with what it announces, or a step with its fellows; nothing if too long."""
    if not (view := ranking.view):
        return []
    sections = [passage]
    while sections[0].is_step and len(sections) < MOST_STEPS:
        before = view.neighbours(sections[0])[0]
        if not (before and (before.is_step or leads_on(before.text))):
            break
        sections.insert(0, before)
    while len(sections) < MOST_STEPS and (after := view.neighbours(last := sections[-1])[1]):
        is_below = after.headings[: len(last.headings)] == last.headings
        if not ((last.is_step and after.is_step) or (is_below and leads_on(last.text))):
            break
        sections.append(after)
    parts = [
        (one, without_dangling(one.text, goes_on=not one.is_step and one is not sections[-1]))
        for one in sections
    ]
    steps = [part for part in parts if part[0].is_step]
    return next((some for some in (parts, steps) if len(some) > 1 and _fits(some)), [])


def _same_article(one: Ranked, ranked: Sequence[Ranked]) -> Iterator[Ranked]:
    article = _article(one.passage)
    return (other for other in ranked if other is not one and _article(other.passage) == article)


def _article(passage: Passage) -> tuple[str, str]:
    return passage.source, passage.doc_id


def _direction(query: Query, passage: Passage) -> int:
    return direction(query.asking_part, (passage.title, *passage.headings)[-1])


def _terms(part: Part) -> set[str]:
    return set(terms(f"{part[0].heading_path} {plain(part[1])}"))


def _in_order(parts: Sequence[Part]) -> tuple[Part, ...]:
    articles = [_article(passage) for passage, _ in parts]
    return tuple(sorted(parts, key=lambda p: (articles.index(_article(p[0])), p[0].position)))


def _fits(parts: Sequence[Part]) -> bool:
    return len(quotation(_in_order(parts))[0]) <= LONGEST_REPLY


def _from_the_right_instruction(pieces: list[Piece], query: Query) -> list[Piece]:
    """Where a passage first says how to do the opposite, it is quoted from further down."""
    if direction(query.asking_part, pieces[0].text.partition("\n")[0]) >= 0:
        return pieces
    openings = (piece.text.partition("\n")[0] for piece in pieces)
    asked = (n for n, opening in enumerate(openings) if direction(query.asking_part, opening) > 0)
    return pieces[next(asked, 0) :]


def _without_the_undoing(pieces: list[Piece], query: Query) -> list[Piece]:
    """Only closing paragraphs go: whatever followed one might be read as the rest of the answer."""
    for start in reversed([n for n, piece in enumerate(pieces) if n and not piece.within]):
        before, last = ("".join(p.text for p in some) for some in (pieces[:start], pieces[start:]))
        if not _undoes(last, before, query):
            break
        pieces = pieces[:start]
    return pieces


def _undoes(text: str, answer: str, query: Query) -> bool:
    """It opens with the opposite for the same thing, unlike "Disable your ad blocker first"."""
    if direction(query.asking_part, text) >= 0 or blocks(text)[0].kind != "paragraph":
        return False
    opening = "".join(cut_clauses(plain(text))[:1])
    own = set(content_terms(opening))
    same_thing = 2 * len(own.intersection(terms(plain(answer)))) >= len(own)
    does_as_asked = any(direction(query.asking_part, line) > 0 for line in answer.split("\n"))
    return same_thing and does_as_asked and direction(query.asking_part, opening) < 0


def _best_run(pieces: list[Piece], passage: Passage, keywords: Keywords, room: int) -> list[Piece]:
    weights = weights_within(passage, keywords)
    matches = [weights.keys() & terms(plain(piece.text)) for piece in pieces]

    def worth(start: int) -> float:
        run = _run(pieces[start:], room)
        each = [term for matched in matches[start : start + len(run)] for term in matched]
        found = sum(weights[term] for term in set(each))
        found += REPEATED * sum(weights[term] for term in (*each, *matches[start]))
        found += FROM_THE_TOP * (start == 0) + FROM_A_BLOCK * (run[0].within != "paragraph")
        return found if _size(run) <= LONGEST_REPLY else found / 2

    return _run(pieces[max(range(len(pieces)), key=worth) :], room)


def _run(pieces: list[Piece], room: int) -> list[Piece]:
    """As many of the first as fit. Half a list or table would pass for all of it."""
    end = 1
    while end < len(pieces) and _size(pieces[: end + 1]) <= room:
        end += 1
    whole = end
    while whole < len(pieces) and pieces[whole].within in ("bullet_list", "table"):
        whole += 1
    from_its_top = any(not piece.within for piece in pieces[:end])
    return pieces[: whole if from_its_top and _size(pieces[:whole]) <= MOST_ROOM else end]


def _size(pieces: Sequence[Piece]) -> int:
    """As a quotation, with a mark before each line."""
    text = pieces[0].table_header + "".join(piece.text for piece in pieces)
    return len(text) + len("> ") * text.count("\n")

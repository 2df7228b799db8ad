"""A message that is about an earlier one: it points at a question, or pushes back on an answer."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rag.exchange import Question, Reply, Turn
from rag.nodes.replies import ask_back
from rag.notices import own_not_found
from rag.routing.understanding import Understander, Understanding
from rag.search.repeats import Case, asks_about_another_part, was_said
from rag.state import Parts, State
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import one_line
from rag.text.sentences import cut_clauses
from rag.text.stopwords import question_terms

OFFERS = ("offer_person", "offer_person_again", "offer_person_last")
TRIES_BEFORE_A_PERSON = 2


def adds_to_the_case(question: Question, understood: Understanding) -> bool:
    """After an answer, a detail asks for a better one, as pushback does."""
    case = Case.of(question)
    was_asked_for = bool(case.rounds and question.memory.get("awaiting"))
    adds = _adds_detail(understood) or (was_asked_for and not understood.seeks_help)
    return adds and case != Case()


def was_in_vain(question: Question, state: State) -> bool:
    """A follow-up would get only what was said, or what is said of an answer only a notice."""
    if "query" not in state or "answered_by" in state or state.get("rounds"):
        return False
    understood, reply = state["understanding"], state["reply"]
    if not reply.citations:
        is_notice = reply.outcome in ("not_found", "out_of_scope") and not state["escalates"]
        case = Case.of(question)
        is_remark = case != Case() and not understood.seeks_help
        was_asked_for = bool(case.rounds and question.memory.get("awaiting"))
        if is_notice and understood.act == "asks" and (is_remark or was_asked_for):
            return True
        if not (is_notice and reply.related):
            return False
    elif understood.seeks_help and asks_about_another_part(reply.text, question):
        return False
    is_whole = understood.seeks_help and not (understood.leans_on_thread or "pointed" in state)
    is_afresh = is_whole and bool(question_terms(question.text)) and not question.in_thread
    return not is_afresh and was_said(reply.text, question)


async def follow(state: State, parts: Parts) -> State:
    question, run = state["question"], state["run"]
    sends_file = question.files and Case.of(question).rounds
    if state["understanding"].act != "points" or sends_file or state.get("in_vain"):
        return await asyncio.to_thread(_next_attempt, question, parts.understander, run.language)
    if asked := await asyncio.to_thread(_pointed_at, question, parts.understander):
        run.language = detect_language(asked.text, run.language)
        return {"next": "pointed", "question": asked, "pointed": True, "log": ["follow: pointed"]}
    return _without_a_question(question, "", 0, run.language)


def conclude(state: State, reply: Reply) -> Reply:
    """Turns a search's reply into the next attempt, and notes in the memory what it shows."""
    question, language = state["question"], state["run"].language
    earlier, cited = Case.of(question), tuple(c.passage.digest for c in reply.citations)
    if not (rounds := state.get("rounds", 0)):
        if "query" not in state:
            stalls = "understanding" in state and state["understanding"].small_talk == "noted"
            lapses = earlier.offered and not stalls
            return replace(earlier, offered=False).noted_in(reply) if lapses else reply
        goes_on = state["understanding"].leans_on_thread
        case = Case((*earlier.shown, *cited) if goes_on else cited)
        return case.noted_in(reply) if case.shown or earlier != Case() else reply
    pushed = state["understanding"].act == "pushes_back" or state.get("in_vain", False)
    offers = rounds + pushed > TRIES_BEFORE_A_PERSON or (rounds > 1 and not cited)
    offer = say(OFFERS[min(max(rounds - TRIES_BEFORE_A_PERSON, 0), len(OFFERS) - 1)], language)
    if not question.reaches_staff:
        offer = say("no_person_here", language)
    if cited:
        tried = [say("try_this", language)] if pushed else []
        lead = [offer, say("meanwhile", language)] if offers else tried
        reply = replace(reply, text="\n\n".join([*lead, reply.text]), offers_person=offers)
    elif not reply.fault:
        reply = replace(reply, related=(), excerpts=())
        reply = replace(reply, intent="document", off_topic=False, offers_person=offers)
        if offers:
            text = "\n\n".join([*own_not_found(language), offer])
            reply = replace(reply, outcome="not_found", text=text, memory={})
        else:
            back = ask_back(question, language, "ask_detail")
            reply = replace(reply, outcome=back.outcome, text=back.text, memory=back.memory)
    return Case(earlier.shown + cited, rounds, earlier.language, reply.offers_person).noted_in(
        reply
    )


def _pointed_at(question: Question, understander: Understander) -> Question | None:
    history = question.history
    named = question.pointed_at and question.pointed_at.role == "user"
    if (at := len(history) - 1 if named else latest_question(history, understander)) is None:
        return None
    if question.files and not named and history[-1].role == "assistant":
        return None
    turns = [history[at], *(t for t in history[at + 1 :] if _same_speaker(t, history[at]))]
    text = " ".join([turns[0].text, *_details(turns[1:], understander)])
    asked = replace(question, text=text, history=history[:at], act="asks", memory={})
    if all(turn.own and turn.speaker == "asker" for turn in turns):
        return asked
    return replace(asked, tools=frozenset(), outside=frozenset())


def _next_attempt(question: Question, understander: Understander, language: str) -> State:
    at = latest_question(question.history, understander, retried=bool(Case.of(question).rounds))
    latest = Turn("user", question.text)
    since = [*question.history[0 if at is None else at + 1 :], latest]
    said = [turn for turn in since if turn.role == "user" and turn.speaker != "staff"]
    answered = [one for one, reply in pairwise(since) if one in said and reply.role == "assistant"]
    heard = sum(not understander.understand(one.text, answered=True).is_social for one in answered)
    rounds, details = 1 + max(heard, Case.of(question).rounds), _details(said, understander)
    if at is None:
        return _without_a_question(question, " ".join(details), rounds, language)
    text = " ".join([question.history[at].text, *details])
    history = (*question.history, latest) if question.text else question.history
    asked = replace(question, text=text, history=history, act="pushes_back", outside=frozenset())
    log = [f"follow: attempt {rounds + 1}"]
    return {"next": "document", "question": asked, "query": text, "rounds": rounds, "log": log}


def _without_a_question(question: Question, details: str, rounds: int, language: str) -> State:
    """What the message brings is searched. With nothing, the bot asks back, but only once."""
    log = ["follow: no earlier question"]
    if details or question.files:
        asked = replace(question, text=details, act="asks")
        return {"next": "document", "question": asked, "query": details, "log": log}
    rounds = rounds if rounds >= TRIES_BEFORE_A_PERSON else 0
    return {"next": "reply", "reply": ask_back(question, language), "rounds": rounds, "log": log}


def latest_question(
    history: Sequence[Turn], understander: Understander, *, retried: bool = False
) -> int | None:
    """Where the latest question stands.

    A remark counts only for want of one if it went unanswered, or if the case was `retried`.
    """
    remark = None
    for at, turn in reversed(list(enumerate(history))):
        if turn.role != "user":
            continue
        read = understander.understand(turn.text)
        if read.act not in ("asks", "calculates", "talks_to_others") or read.vague:
            continue
        if understander.understand(turn.text, answered=True).act == "pushes_back":
            remark = at
            continue
        followed = history[at + 1 : at + 2]
        was_answered = bool(followed) and followed[0].role == "assistant"
        if read.seeks_help or (was_answered and not retried and not _adds_detail(read)):
            return at
        remark = at
    return remark


def _details(turns: Sequence[Turn], understander: Understander) -> list[str]:
    """What the turns say beside "that didn't work" and courtesies."""
    clauses = (one_line(clause) for turn in turns for clause in cut_clauses(turn.text))
    read = {clause: understander.understand(clause, answered=True) for clause in clauses}
    return [clause for clause, it in read.items() if it.act == "asks" and not it.vague]


def _adds_detail(understood: Understanding) -> bool:
    return understood.leans_on_thread and not understood.seeks_help


def _same_speaker(one: Turn, other: Turn) -> bool:
    return (one.role, one.speaker) == (other.role, other.speaker)

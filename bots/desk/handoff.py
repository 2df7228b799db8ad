"""Calls a person, and sees the call through. The asker hears of it once it has arrived."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from bots.contract import Place, Post
from bots.desk import handoff_cards as cards
from bots.desk import incident, posts, webhook
from bots.desk.context import Context
from bots.ledger import cases, marks, outbox, records, tables, threads
from bots.ledger.cases import Handoff
from bots.ledger.records import Record, conversation_of
from bots.ledger.tables import Errand, Kind, handoffs
from rag.index.history import CLOCK_SKEW
from rag.text.catalogue import say
from rag.text.markdown import escape, quote

log = logging.getLogger(__name__)

ONE_CALL_LASTS = timedelta(days=1)
PATIENCE = timedelta(minutes=1)
"""How long a call may be under way before the next route is tried too."""
TALK_LASTS = timedelta(days=1)
"""After each reply from staff to a direct message, until the bot answers there again."""
_CALLS = (Errand.CALL, Errand.WEBHOOK)


def call_person(
    db: Connection, context: Context, record: Record, user_id: str, *, escalated: bool = False
) -> str:
    """Returns what to tell the person now: nothing, if a confirmation will follow there."""
    now, team, language = context.clock(), context.policy.team, _language(db, context, record)
    earlier = cases.latest_handoff(db, record.place, locked=True)
    if earlier and _stands(db, context, earlier, escalated=escalated):
        if earlier.told_at and not escalated:
            _go_quiet(db, record)
        return _standing(db, context, earlier, language, "already_handed_off")
    remind_at = team.next_there(now) + team.remind_after if team.remind_after else None
    routes = _routes(context, record)
    handoff = cases.add_handoff(
        db, record, user_id, now, escalated=escalated, late_at=now + PATIENCE, remind_at=remind_at
    )
    context.metrics.handoffs.inc()
    log.info("A human was asked for", extra={"question_id": record.key})
    # A group can be pinged only on its own platform.
    is_abroad = record.place in routes[1:] and routes[0].platform != record.place.platform
    for place in routes[: 1 + is_abroad]:
        _send(
            db, context, handoff, place, Errand.CALL, pings=not is_abroad or place == record.place
        )
    if team.webhook:
        event = Post("", handoff.key("handoff"))
        endpoint = Place(webhook.PLATFORM, "handoff", event.key)
        outbox.add(db, endpoint, event, record.id, errand=Errand.WEBHOOK)
    if not routes and not team.webhook:
        return say("nobody_to_ask", language)
    return say("calling_team_privately", language) if record.kind == Kind.PRIVATE else ""


def still_waiting(db: Connection, context: Context, record: Record) -> str:
    """The reply to "anyone there?". Empty unless the conversation has an open hand-off."""
    handoff = cases.latest_handoff(db, record.place)
    if handoff is None or handoff.closed_at:
        return ""
    return _standing(db, context, handoff, _language(db, context, record), "still_waiting")


def pass_on(db: Connection, context: Context, record: Record) -> bool:
    """True if staff are answering this direct message, and so get it in place of the bot."""
    is_talking = record.place.direct and marks.counted(db, _talk(record), context.clock())
    handoff = cases.latest_handoff(db, record.place) if is_talking else None
    if handoff is None or handoff.closed_at or not handoff.staff_replied_at or not handoff.cards:
        return False
    place, language = Place(**handoff.cards[-1]["place"]), _language(db, context, handoff.record)
    head = cards.headline(handoff, say("card_wrote_back", language), language, place)
    unread = f"*{say('card_file', language)}*" * bool(record.files)
    text = "\n\n".join(filter(None, [head.text, record.text and quote(record.text), unread]))
    post = replace(head, text=text, key=f"{record.key}:passed", basis=posts.words_basis(record))
    outbox.add(db, place, post, record.id, errand=Errand.REPLY)
    return True


def follow_up(db: Connection, context: Context) -> None:
    """Tries another route for the calls that are late, and repeats the unclaimed ones once."""
    now = context.clock()
    is_due = (handoffs.c.late_at <= now) | (handoffs.c.remind_at <= now)
    for found in cases.find_handoffs(db, cases.IS_WAITING, is_due):
        handoff = cases.handoff_at(db, found.record, locked=True)
        if handoff and handoff.late_at and handoff.late_at <= now:
            cases.change(db, handoff, late_at=None)
            _hurry(db, context, handoff)
        elif handoff and handoff.remind_at and handoff.remind_at <= now:
            there = context.policy.team.next_there(now)
            cases.change(db, handoff, remind_at=there if there > now else None)
            if there == now:
                _remind(db, context, handoff)


def worded(db: Connection, context: Context, row: Row[Any]) -> tuple[Post, Sequence[str]] | None:
    """An errand's post as of now, with the parts that it replaces. None if it is needless."""
    place, stored = outbox.contents(row)
    if row.errand == Errand.REPLY:
        return stored, ()
    if (handoff := _handoff_of(db, row)) is None:
        return None
    record, is_waiting = handoff.record, handoff.state == "waiting"
    summary = cards.summarise(db, context.policy, record)
    if row.errand == Errand.WEBHOOK:
        return replace(cards.event(handoff, summary), key=stored.key), ()
    post, references = cards.card(handoff, summary, place), cases.references_of(handoff, place)
    if row.errand == Errand.REDRAW:
        return (replace(post, key=stored.key), references) if references else None
    if not is_waiting and (row.errand == Errand.REMIND or place == record.place):
        return None
    if row.errand == Errand.REMIND:
        title = say("card_reminder", summary.language)
        head = cards.headline(handoff, title, summary.language, place)
        post = replace(post, text=title) if place == record.place else head
    elif cases.references_of(handoff, record.place):
        is_waiting = False  # The thread has had the ping.
    return replace(post, key=stored.key, ping=stored.ping * is_waiting), ()


def arrived(db: Connection, context: Context, row: Row[Any], references: Sequence[str]) -> None:
    now, place = context.clock(), outbox.contents(row)[0]
    handoff = _handoff_of(db, row, locked=True)
    outbox.delivered(db, row, references, now)
    if handoff is None:
        return
    record = handoff.record
    if row.errand == Errand.REPLY and place == record.place:
        cases.change(db, handoff, staff_replied_at=handoff.staff_replied_at or now)
        marks.drop(db, _talk(record))
        marks.first(db, _talk(record), now, TALK_LASTS)
    if row.errand in (Errand.CALL, Errand.REDRAW):
        cases.add_card(db, handoff, place, references)
    if row.errand == Errand.CALL and handoff.state != "waiting":
        cases.redraw(db, handoff, place)  # It may have changed while the card was on its way.
    if row.errand in _CALLS and not handoff.told_at:
        cases.change(db, handoff, told_at=now)
        if handoff.state == "waiting":
            language = _language(db, context, record)
            text = _with_hours(context, "handed_off", language)
            if record.outcome is None:  # Else it stands above the answer already.
                text = incident.atop(db, context, text, language)
            _tell(db, handoff, text, language, "told")
            if not handoff.escalated:
                _go_quiet(db, record)


def failed(db: Connection, context: Context, row: Row[Any], cause: str) -> None:
    """An errand was given up: takes the next route, or tells whoever is left waiting."""
    place, handoff = outbox.contents(row)[0], _handoff_of(db, row, locked=True)
    outbox.give_up(db, row)
    if row.errand == Errand.WEBHOOK:
        text = f"**A hand-off did not reach the ticket system.** {escape(cause)}"
        context.alert_staff(db, Post(text, f"webhook:{context.clock():%Y%m%d%H}"))
    if row.errand == Errand.REPLY:
        _report_lost_reply(db, context, row, handoff)
    elif handoff and handoff.state == "waiting" and row.errand != Errand.REDRAW:
        is_rerouted = _reroute(db, context, handoff, Errand(row.errand), after=place)
        if not (is_rerouted or handoff.told_at or _under_way(db, handoff, *_CALLS)):
            language = _language(db, context, handoff.record)
            _tell(db, handoff, say("nobody_to_ask", language), language, "failed")


def _routes(context: Context, record: Record) -> list[Place]:
    """Where a person can be called, best first."""
    place, staff = record.place, context.staff_places(record.place.platform)
    has_thread = not place.direct and record.kind != Kind.PRIVATE
    here = [place] if has_thread and context.handoff_group(place.platform) else []
    return [*staff[:1], *here, *staff[1:]]


def _reroute(
    db: Connection, context: Context, handoff: Handoff, errand: Errand, *, after: Place
) -> bool:
    routes = _routes(context, handoff.record)
    if after not in routes[:-1]:
        return False
    place = routes[routes.index(after) + 1]
    has_call = errand == Errand.CALL and cases.references_of(handoff, place)
    if has_call or conversation_of(place) in _under_way(db, handoff, errand):
        return False
    _send(db, context, handoff, place, errand)
    return True


def _hurry(db: Connection, context: Context, handoff: Handoff) -> None:
    record, under_way = handoff.record, _under_way(db, handoff, *_CALLS)
    # If the thread's own ping is late, so would a notice there be.
    if handoff.cards or not under_way or conversation_of(record.place) in under_way:
        return
    stuck = [place for place in _routes(context, record) if conversation_of(place) in under_way]
    is_rerouted = stuck and _reroute(db, context, handoff, Errand.CALL, after=stuck[-1])
    if not is_rerouted and not handoff.told_at:
        language = _language(db, context, record)
        _tell(db, handoff, say("team_not_reached", language), language, "late")


def _remind(db: Connection, context: Context, handoff: Handoff) -> None:
    """Where the ping went; or, if it never got through, the call again."""
    routes = _routes(context, handoff.record)
    called = [place for place in routes if cases.references_of(handoff, place)]
    if called:
        place = handoff.record.place if handoff.record.place in called else called[0]
        _send(db, context, handoff, place, Errand.REMIND)
    elif routes and not _under_way(db, handoff, Errand.CALL):
        _send(db, context, handoff, routes[0], Errand.CALL)


def _send(
    db: Connection,
    context: Context,
    handoff: Handoff,
    place: Place,
    errand: Errand,
    *,
    pings: bool = True,
) -> None:
    """The text is for a replica that is not upgraded yet, which sends it as it is."""
    text = f"**A human was asked for** in {posts.where(handoff.record)}."
    post = Post(text, handoff.key(errand), ping=context.handoff_group(place.platform) * pings)
    outbox.add(db, place, post, handoff.record.id, errand=errand)


def _stands(db: Connection, context: Context, earlier: Handoff, *, escalated: bool) -> bool:
    """Whether it makes a new call needless. Only a person's own request repeats an answered one."""
    age = context.clock() - earlier.requested_at
    if earlier.closed_at or not -CLOCK_SKEW <= age <= ONE_CALL_LASTS:
        return False
    if earlier.staff_replied_at:
        return escalated
    return bool(earlier.told_at or _under_way(db, earlier, *_CALLS))


def _standing(db: Connection, context: Context, handoff: Handoff, language: str, told: str) -> str:
    if handoff.state == "claimed":
        there, seen_at = context.policy.team.next_there, handoff.claimed_at or handoff.requested_at
        # Whoever claimed it since the office closed is not away.
        is_working_late = there(seen_at) == there(context.clock())
        if is_working_late:
            return say("team_claimed", language)
        return _with_hours(context, "team_claimed", language)
    if handoff.told_at:
        return _with_hours(context, told, language)
    return say(
        "team_not_reached" if _under_way(db, handoff, *_CALLS) else "nobody_to_ask", language
    )


def _with_hours(context: Context, key: str, language: str) -> str:
    now, hours = context.clock(), context.policy.team.hours
    if hours is None or (back := hours.next_open(now)) == now:
        return say(key, language)
    away = say("team_away", language, at=back.astimezone(hours.zone), zone=escape(hours.zone.key))
    return f"{say(key, language)} {away}"


def _tell(db: Connection, handoff: Handoff, text: str, language: str, purpose: str) -> None:
    record = handoff.record
    if record.kind != Kind.PRIVATE:
        post = replace(posts.in_thread(record, text, language), key=handoff.key(purpose))
        outbox.add(db, record.place, post, record.id)


def _report_lost_reply(
    db: Connection, context: Context, row: Row[Any], handoff: Handoff | None
) -> None:
    place, lost = outbox.contents(row)
    record, key = records.by_key(db, outbox.question_key(row)), f"{lost.key}:lost"
    if handoff and handoff.cards and place == handoff.record.place:
        staff, title = Place(**handoff.cards[-1]["place"]), say("card_undelivered", lost.language)
        head = cards.headline(handoff, title, lost.language, staff)
        outbox.add(db, staff, replace(head, key=key), handoff.record.id)
    elif record and place != record.place:
        marks.drop(db, _talk(record))
        notice = posts.in_thread(record, say("nobody_to_ask", lost.language), lost.language)
        outbox.add(db, record.place, replace(notice, key=key), record.id)


def _go_quiet(db: Connection, record: Record) -> None:
    invited_at = threads.get(db, record.place).invited_at or record.asked_at
    threads.note(db, record.place, "quiet_at", max(invited_at, record.asked_at))


def _under_way(db: Connection, handoff: Handoff, *errands: Errand) -> set[str]:
    """The conversations to which these errands have yet to get through."""
    waiting = select(tables.outbox.c.conversation).filter_by(question_id=handoff.record.id)
    return set(db.scalars(waiting.where(tables.outbox.c.errand.in_(errands))))


def _handoff_of(db: Connection, row: Row[Any], *, locked: bool = False) -> Handoff | None:
    record = records.by_key(db, outbox.question_key(row))
    return cases.handoff_at(db, record, locked=locked) if record else None


def _language(db: Connection, context: Context, record: Record) -> str:
    return cards.summarise(db, context.policy, record).language


def _talk(record: Record) -> str:
    return f"talk:{conversation_of(record.place)}"

"""The button that sends the customer a draft from a channel in shadow mode."""

from dataclasses import replace

from sqlalchemy import Connection

from bots.contract import Click, Post
from bots.desk import incident, posts
from bots.desk.context import Context
from bots.ledger import outbox, records
from bots.ledger.database import lock
from bots.ledger.records import SENT_BY_STAFF, channel_of
from bots.ledger.tables import Kind, State

SEND = "send_draft"


async def on_send(context: Context, click: Click) -> None:
    told = await context.ledger.change(_send, context, click)
    context.signals.posts.set()
    await click.respond(Post(told))


def _send(db: Connection, context: Context, click: Click) -> str:
    """From here on it is an answer like any other, with votes, follow-ups and corrections."""
    lock(db, SEND)
    record = records.by_key(db, click.value)
    if not record or channel_of(click.place) not in map(channel_of, context.staff_places()):
        return "That question is gone."
    if record.state != State.DRAFTED:
        return "That draft has been dealt with already."
    if not record.answer:
        return "That draft was retracted."
    if context.policy.channel(record.place).mode == "off":
        return "I'm off in that channel. `/citedesk mode` there changes that."
    record = replace(record, kind=Kind.DIRECT, notes=[*record.notes, SENT_BY_STAFF])
    records.set_columns(db, record.id, state=State.POSTING, kind=record.kind, notes=record.notes)
    cited = records.citations_of(db, [record.id])[record.id]
    post = posts.stored_post(record, cited, incident.notice(db, context, record.language))
    outbox.add(db, record.place, post, record.id, is_answer=True)
    return f"Sending it to {posts.where(record)}."

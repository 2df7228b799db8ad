"""Tells staff once that the chat model is down and once that it is back, for all replicas."""

from datetime import timedelta

from sqlalchemy import Connection

from bots.contract import Post
from bots.desk.context import Context
from bots.ledger import marks
from rag.exchange import Reply
from rag.text.markdown import escape

DOWN, BACK = "model-down", "model-back"
REMIND_AFTER = timedelta(days=7)


def watch_model(db: Connection, context: Context, reply: Reply) -> None:
    now = context.clock()
    if outage := reply.outage:
        # A replica that has not probed the model since still reports the outage that ended.
        back = marks.moment(db, BACK, now)
        if not (back and outage.since < back) and marks.first(db, DOWN, now, REMIND_AFTER):
            cause = escape(context.hide_secrets(outage.cause))
            text = f"**The chat model is down.** The bot answers with excerpts meanwhile. {cause}"
            context.alert_staff(db, Post(text, key=f"{DOWN}:{now}"))
    elif reply.model_answered and marks.drop(db, DOWN):
        marks.advance_moment(db, BACK, now, now)
        context.alert_staff(db, Post("**The chat model answers again.**", key=f"{BACK}:{now}"))

"""What one question costs the ledger. On PostgreSQL, each statement is a round trip."""

from collections import Counter

from sqlalchemy import event

from tests.bots.desk.office import until

MOST_STATEMENTS = 20
MOST_LOOKS = 8
"""Claims, whose number depends on how the workers' wakings fall together."""


async def test_one_question_takes_few_statements(office):
    desk = await office.start(timings={"poll": 600, "pulse": 600, "lease": 3600})
    await office.say()
    await desk._answering.finish()
    await desk._courier.finish()
    counts = Counter()

    @event.listens_for(desk.context.ledger.engine, "before_cursor_execute")
    def count(_db, _cursor, statement, _values, context, _many):
        # Jobs and modes run on timers of their own.
        if context.compiled and not any(word in statement for word in ("jobs", "LIKE")):
            counts["looks" if "attempts + " in statement else "others"] += 1

    await office.send(user="UBOB")
    await until(lambda: len(office.platform.sent) == 2)
    await until(lambda: not (desk._answering.claims or desk._courier.claims))
    assert 0 < counts["others"] <= MOST_STATEMENTS
    assert 0 < counts["looks"] <= MOST_LOOKS

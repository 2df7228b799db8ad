"""Takes stored posts to their platform. It waits for rate limits, so answering never has to."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row

from bots.contract import DeliveryError
from bots.desk import handoff, old_posts, webhook
from bots.desk.context import Context
from bots.desk.door import WithheldError
from bots.desk.lease_worker import Claim, LeaseWorker
from bots.ledger import erasure, leases, outbox, records, tables

log = logging.getLogger(__name__)

POSTS_AT_ONCE = 256
POSTS_AT_ONCE_IN_CHANNEL = 4
MAX_ATTEMPTS = 90
"""About half an hour, at the longest back-off."""


class Courier(LeaseWorker):
    table = tables.outbox
    is_visible = True

    def __init__(self, context: Context) -> None:
        super().__init__(context, context.signals.posts)

    def room(self) -> int:
        return POSTS_AT_ONCE - len(self.claims)

    def claim(
        self, db: Connection, platforms: Sequence[str], running: Sequence[Row[Any]]
    ) -> Row[Any] | None:
        load = Counter(row.channel for row in running)
        busy = [channel for channel, posts in load.items() if posts >= POSTS_AT_ONCE_IN_CHANNEL]
        ours = [row.id for row in running]
        claim = partial(outbox.claim, db, self.term(), skip=ours, skip_channels=busy)
        if not self.context.policy.team.webhook:
            return claim([*platforms, webhook.PLATFORM])
        longest_wait = timedelta(seconds=webhook.LONGEST_WAIT)
        return claim(platforms) or claim([webhook.PLATFORM], longest_wait=longest_wait)

    async def work(self, claim: Claim) -> None:
        row, door = claim.row, self.context.door
        record = await self.context.ledger.fetch(records.by_key, outbox.question_key(row))
        try:
            most = webhook.MAX_ATTEMPTS if row.platform == webhook.PLATFORM else MAX_ATTEMPTS
            if row.attempts > most:
                raise DeliveryError(f"{most} tries failed", "final")
            if row.errand:
                await self._run_errand(claim)
                return
            place, post = outbox.contents(row)
            if record and not outbox.has_basis(row):
                await self.settle(claim, old_posts.add_basis, row, record, door.audience(place))
                return
            references = await door.post(place, post, record, resume=row.attempts > 1)
        except WithheldError:
            log.info("Withheld: it may no longer be shown there", extra=_fields(row))
            self.context.metrics.posts.labels(row.platform, "withheld").inc()
            await self.settle(claim, outbox.withhold, row, record)
            self.context.signals.questions.set()
        except DeliveryError as error:
            await self._failed(claim, error)
        else:
            await self.settle(claim, outbox.delivered, row, references, self.context.clock())
            self._note_posted(row)

    async def _run_errand(self, claim: Claim) -> None:
        """No channel's mode holds these back: whoever was promised a person gets one."""
        context, row, door = self.context, claim.row, self.context.door
        worded = await context.ledger.fetch(handoff.worded, context, row)
        if worded is None:
            await self.settle(claim, outbox.give_up, row)
            return
        place, (post, references) = outbox.contents(row)[0], worded
        if row.platform == webhook.PLATFORM:
            body = (await door.clear(post, door.audience())).text
            event_id = post.key.replace(":", "_")
            await webhook.send(context.policy.team.webhook, event_id, body, context.clock())
        elif references:
            references = await door.edit(place, references, post)
        else:
            references = await door.post(place, post, resume=row.attempts > 1)
        await self.settle(claim, handoff.arrived, context, row, references)
        self._note_posted(row)

    def _note_posted(self, row: Row[Any]) -> None:
        self.context.metrics.posts.labels(row.platform, "posted").inc()
        log.info("Posted", extra=_fields(row))

    async def _failed(self, claim: Claim, error: DeliveryError) -> None:
        row = claim.row
        self.context.metrics.posts.labels(row.platform, error.kind).inc()
        if error.kind == "retry":
            level = logging.WARNING if row.attempts == 1 else logging.DEBUG
            log.log(level, "Posting will be tried again: %s", error, extra=_fields(row))
            if row.platform == webhook.PLATFORM:
                wait = webhook.wait_after(error, row.attempts, self.context.timings.first_retry)
                free_at = self.context.clock() + timedelta(seconds=wait)
                await self.settle(claim, leases.release, self.table, row, free_at=free_at)
            else:
                await self.retry_later(claim)
        elif row.errand:
            log.error("Gave up a hand-off's %s: %s", row.errand, error, extra=_fields(row))
            cause = self.context.hide_secrets(str(error))
            await self.settle(claim, handoff.failed, self.context, row, cause)
        elif error.kind == "gone":
            log.info("Cancelled: the question was deleted", extra=_fields(row))
            await self.settle(claim, _drop_with_question, row)
        else:
            log.error("Gave up posting: %s", error, extra=_fields(row))
            await self.settle(claim, outbox.give_up, row)


def _drop_with_question(db: Connection, row: Row[Any]) -> None:
    record = records.by_key(db, outbox.question_key(row))
    if record and records.conversation_of(record.place) == row.conversation:
        erasure.erase_question(db, record.key)
    outbox.give_up(db, row)


def _fields(row: Row[Any]) -> dict[str, str]:
    return {"question_id": outbox.question_key(row), "channel": row.channel}

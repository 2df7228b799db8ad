"""Hands the desk the commands, buttons and jobs of the insights."""

from datetime import timedelta
from functools import partial

from bots.contract import APPROVE_ACTION
from bots.desk.plugin import AdminCommand, Job, Plugin
from bots.insights.chat import (
    announcements,
    approvals,
    corrections,
    digest,
    files,
    follow_ups,
    offers,
    teaching,
)
from bots.insights.chat.context import Context
from bots.insights.review import IN_STEPS

REVIEW_EVERY = timedelta(seconds=5)
OFFERS_EVERY = timedelta(seconds=15)
DIGEST_EVERY = timedelta(minutes=1)


def insights_plugin(context: Context) -> Plugin:
    async def review() -> None:
        await context.review.run(IN_STEPS)
        await announcements.announce(context)

    return Plugin(
        commands={
            "gaps": AdminCommand(
                "doc gaps, outdated answers and the week's figures",
                partial(digest.on_gaps, context),
                for_staff=True,
            ),
            "report": AdminCommand(
                "the report as a file; add a number of days", partial(files.on_report, context)
            ),
            "draft": AdminCommand(
                "a draft article from staff's answers to a gap",
                partial(files.on_draft, context),
                for_staff=True,
            ),
            "approved": AdminCommand(
                "list approved answers; `remove NUMBER` removes one",
                partial(approvals.on_command, context),
                for_staff=True,
            ),
            "lessons": AdminCommand(
                "list retracted passages and picked articles; `undo NUMBER` undoes one",
                partial(teaching.on_command, context),
                for_staff=True,
            ),
            "learn": AdminCommand(
                "read this channel's past threads for answers to approve; add how many",
                partial(offers.on_learn, context),
            ),
        },
        actions={
            "send_answer": partial(follow_ups.on_send, context),
            "correct": partial(corrections.on_correct, context),
            "still_right": partial(corrections.on_still_right, context),
            "retract": partial(teaching.on_retract, context),
            "candidates": partial(teaching.on_candidates, context),
            "pick_article": partial(teaching.on_pick, context),
            "undo_lesson": partial(teaching.on_undo, context),
            "approve_pair": partial(offers.on_approve, context),
            APPROVE_ACTION: partial(offers.on_approve, context),
            "dismiss_pair": partial(offers.on_dismiss, context),
            "next_pair": partial(offers.on_next, context),
            "remove_approved": partial(approvals.on_remove, context),
            "next_outdated": partial(announcements.on_next, context, announcements.OUTDATED),
            "next_closed": partial(announcements.on_next, context, announcements.CLOSED),
        },
        staff_buttons=teaching.staff_buttons,
        form_draft=partial(approvals.form_draft, context),
        approve=partial(approvals.on_approve, context),
        approved_for=partial(approvals.approved_for, context),
        deleted=partial(approvals.on_deleted, context),
        jobs=(
            Job("review", REVIEW_EVERY, review),
            Job("offers", OFFERS_EVERY, partial(offers.offer_resolved, context)),
            Job("digest", DIGEST_EVERY, partial(digest.send_digest, context)),
        ),
    )

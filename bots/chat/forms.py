"""What the approval form starts with, and what a form brings back."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping

from bots.chat import wording
from bots.chat.splitting import size
from bots.chat.wording import Field
from bots.contract import FillsForms, FormDraft, FormRequest, Inbox
from rag.text.markdown import one_line

log = logging.getLogger(__name__)

DRAFT_SECONDS = 1.5
"""Half of the time in which both platforms want the form."""


async def approval_fields(
    inbox: Inbox, request: Callable[[], Awaitable[FormRequest]], longest: int
) -> list[Field]:
    """What does not fit its box is left out rather than cut, and so is approved whole."""
    draft = await _draft(inbox, request)
    question, answer = wording.QUESTION_FIELD, wording.ANSWER_FIELD._replace(longest=longest)
    if size(asked := one_line(draft.question)) <= question.longest:
        question = question._replace(value=asked)
    if size(draft.text) > longest:
        answer = answer._replace(hint=wording.ANSWER_TOO_LONG)
    elif draft.text:
        answer = answer._replace(value=draft.text, hint=wording.ANSWER_SHOWN, required=True)
    return [question, answer, wording.EXPIRY_FIELD]


def filled_in(boxes: Mapping[str, str | None]) -> dict[str, str]:
    """As the fields of a `Click` or an `Approval`. An earlier version's form has fewer boxes."""
    return {
        "question": (boxes.get(wording.QUESTION_FIELD.name) or "").strip(),
        "expires_in": (boxes.get(wording.EXPIRY_FIELD.name) or "").strip(),
        "text": (
            boxes.get(wording.ANSWER_FIELD.name) or boxes.get(wording.REPLY_FIELD.name) or ""
        ).strip(),
    }


async def _draft(inbox: Inbox, request: Callable[[], Awaitable[FormRequest]]) -> FormDraft:
    if isinstance(inbox, FillsForms):
        try:
            async with asyncio.timeout(DRAFT_SECONDS):
                return await inbox.form_draft(await request())
        except Exception:
            log.warning("The approval form opens empty", exc_info=True)
    return FormDraft()

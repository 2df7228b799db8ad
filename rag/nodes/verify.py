"""Grades the draft: pass, retry, research or giveup."""

import logging
from dataclasses import replace

from rag.drafts.reading import lacks_notice, part_of
from rag.drafts.verdict import MOST_RETRIES
from rag.exchange import Reply
from rag.nodes.replies import excerpt_reply, with_search
from rag.state import Parts, State
from rag.text.catalogue import say

logger = logging.getLogger(__name__)


async def verify(state: State, parts: Parts) -> State:
    question, run, search = state["question"], state["run"], state["searches"][-1]
    run.step(say("step_verify", run.language))
    if not (writer := parts.writer_for(question)):
        if search.answers:
            reply, checks = excerpt_reply(search), [say("check_excerpt", run.language)]
            return {"next": "pass", "reply": reply, "log": ["verify: pass"], "checks": checks}
        line = [f"verify: research (score {search.confidence:.2f})"]
        return {"next": "research", "log": line, "checks": [say("check_research", run.language)]}
    draft = state["draft"]
    verdict = await writer.verify(question, draft, state["passages"], run)
    update: State = {
        "next": verdict.grade,
        "verdict": verdict,
        "rewrite_failed": False,
        "log": [verdict.log_line],
        "checks": [verdict.check(run.language)],
    }
    if verdict.failure == "down" or (verdict.grade == "pass" and not verdict.judged):
        logger.warning("The chat model failed: %s", verdict.reason)
        update["cache_key"] = None
    if verdict.grade == "pass":
        reply = Reply("document", "answered", verdict.text, verdict.citations, sure=verdict.judged)
        update["reply"] = with_search(_partial(reply, state) if draft.lacks else reply, search)
    elif draft.off_topic and not any(found.answers for found in state["searches"]):
        # Against the local score it counts as not found, so that no gap in the docs is hidden.
        update |= {"next": "giveup", "off_topic": True}
    elif verdict.grade == "retry":
        update["retries"] = state["retries"] + 1
        if state["retries"] >= MOST_RETRIES:
            update["next"] = "giveup"
    return update


def _partial(reply: Reply, state: State) -> Reply:
    asked = state["question"].text
    part = part_of(asked, state["draft"].lacks)
    text = f"{reply.text}\n\n{lacks_notice(part, state['run'].language)}"
    return replace(reply, text=text, lacks=part or asked, sure=False)

"""A model grades each reply: is it faithful to its passages, and does it match the gold answer?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rag.evaluation.questions import Case
from rag.exchange import Reply
from rag.models.chat import ChatMessage, ChatModel, ModelError
from rag.models.replies import extract_json, read_bool
from rag.prompts import DATA_ONLY, asked, messages, numbered, tagged
from rag.run import Run
from rag.text.decoding import encodable
from rag.text.markdown import shorten

SECONDS_FOR_A_VERDICT = 3600.0
"""Never reached: the model's own timeout and retries end a request."""
LONGEST_REASON = 200
UNKNOWN = "This cannot be confirmed from the help center."

FAITHFULNESS = f"""You grade whether a support bot's answer keeps to its passages.
{DATA_ONLY}

Split the answer into its claims, and give each a verdict:
- supported: a fact that the passages state. A translation or paraphrase is fine.
- unsupported: a fact that the passages do not state, or contradict, even if it is true.
- connecting: no fact, such as a greeting, a lead-in, an apology or an offer of more help.

Reply with JSON only:
{{"claims": [{{"text": "the claim", "verdict": "supported, unsupported or connecting"}}]}}"""

CORRECTNESS = f"""You grade a support bot's answer against the gold answer.
{DATA_ONLY}

- Wording, language and length do not matter, nor do further details that don't conflict.
- A different number, period or condition is wrong. So is leaving out what was asked for.
- Where the gold answer says that it cannot be confirmed, a specific answer is wrong, and
  saying that it is not known is correct.

Reply with JSON only:
{{"correct": true or false, "reason": "one short sentence"}}"""


@dataclass(frozen=True, slots=True)
class Grade:
    faithfulness: float | None = None
    """None for a reply without passages."""
    correct: bool | None = None
    """None without a gold answer."""
    unreadable: int = 0
    """How many of the two verdicts could not be read, and so count against the reply."""
    faults: tuple[str, ...] = ()


class Grader:
    def __init__(self, model: ChatModel) -> None:
        self.model = model
        self.failure = ""
        """Why the last request failed, if one did."""
        self._has_given_up = self._has_replied = False

    @property
    def is_down(self) -> bool:
        return self._has_given_up or (bool(self.failure) and not self._has_replied)

    async def grade(self, case: Case, reply: Reply) -> Grade:
        faithful = await self._faithfulness(case, reply)
        correct = await self._correctness(case, reply)
        unreadable = faithful.unreadable + correct.unreadable
        faults = correct.faults + faithful.faults
        return Grade(faithful.faithfulness, correct.correct, unreadable, faults)

    async def _faithfulness(self, case: Case, reply: Reply) -> Grade:
        if not reply.citations:
            return Grade()
        passages = numbered([(citation.n, citation.passage) for citation in reply.citations])
        prompt = messages(
            FAITHFULNESS, passages, asked(case.question), tagged("answer", reply.text)
        )
        claims = _read_claims((await self._ask(prompt, "claims")).get("claims"))
        if claims is None:
            return Grade(0.0, unreadable=1, faults=("unreadable verdict on faithfulness",))
        unsupported = [text for text, supported in claims if not supported]
        share = 1 - len(unsupported) / len(claims) if claims else 1.0
        return Grade(share, faults=tuple(f'unsupported: "{text}"' for text in unsupported))

    async def _correctness(self, case: Case, reply: Reply) -> Grade:
        if case.answerable and not case.answer:
            return Grade()
        if reply.outcome == "error":
            return Grade(correct=False)
        if not case.answerable and reply.outcome != "answered":
            return Grade(correct=True)
        gold = tagged("gold", case.answer or UNKNOWN)
        prompt = messages(CORRECTNESS, asked(case.question), gold, tagged("answer", reply.text))
        verdict = await self._ask(prompt, "correct")
        correct = read_bool(verdict.get("correct"))
        if correct is None:
            return Grade(correct=False, unreadable=1, faults=("unreadable verdict on correctness",))
        reason = _one_line(verdict.get("reason")) or "it differs from the gold answer"
        return Grade(correct=correct, faults=() if correct else (f"incorrect: {reason}",))

    async def _ask(self, prompt: Sequence[ChatMessage], key: str) -> dict[str, Any]:
        """Empty when there is no verdict."""
        if self._has_given_up:
            return {}
        try:
            completion = await self.model.complete(prompt, Run(SECONDS_FOR_A_VERDICT))
        except ModelError as error:
            self.failure = str(error)
            self._has_given_up |= self.model.outage is not None
            return {}
        self._has_replied = True
        return extract_json(completion.text, key) or {}


def _read_claims(listed: object) -> list[tuple[str, bool]] | None:
    """The factual claims, each with whether it is supported. None if any is unreadable."""
    if not isinstance(listed, list) or not all(isinstance(claim, dict) for claim in listed):
        return None
    claims = [(_one_line(c.get("text")), _one_line(c.get("verdict")).lower()) for c in listed]
    if any(verdict not in ("supported", "unsupported", "connecting") for _, verdict in claims):
        return None
    return [(text, verdict == "supported") for text, verdict in claims if verdict != "connecting"]


def _one_line(value: object) -> str:
    return shorten(encodable(str(value or "")), LONGEST_REASON)

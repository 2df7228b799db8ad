"""Writes a draft from passages, and verifies it: first by rules, then by the judge model."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from rag.claims.check import ClaimReport, check_claims
from rag.claims.entailment import Entailment
from rag.drafts import rules
from rag.drafts.reading import read_draft, words_about_the_prompt
from rag.drafts.verdict import LONGEST_REASON, MOST_RETRIES, Draft, Verdict
from rag.exchange import Question
from rag.models.chat import CallsSpentError, ChatModel, ModelError
from rag.models.replies import json_objects, read_bool
from rag.passage import Passage
from rag.prompts import Persona, judge_prompt, with_images, write_prompt
from rag.run import Run
from rag.search.repeats import Shown
from rag.text.catalogue import say
from rag.text.decoding import encodable
from rag.text.markdown import one_line
from rag.text.marks import cited_numbers, without_marks

REJECTED_DRAFT_CHARACTERS = 1500


@dataclass(frozen=True, slots=True)
class Writer:
    model: ChatModel
    judge: ChatModel | None = None
    """By default the model itself."""
    post_unjudged: bool = True
    sees_images: bool = False
    persona: Persona = field(default_factory=Persona)
    entailment: Entailment | None = None
    """Without it, no draft passes unjudged."""

    def warm(self, language: str) -> None:
        """Loads the entailment model, so that no draft waits for its download. Blocks."""
        if self.entailment:
            self.entailment("", "", language)

    async def write(
        self,
        question: Question,
        passages: Sequence[Passage],
        run: Run,
        rejected: str = "",
        reason: str = "",
        *,
        may_search: bool | None = None,
    ) -> Draft:
        prompt = write_prompt(
            question,
            passages,
            run.language,
            persona=self.persona,
            may_search=may_search,
            rejected=rejected[:REJECTED_DRAFT_CHARACTERS],
            reason=reason,
        )
        if self.sees_images:
            prompt = with_images(prompt, question)
        try:
            completion = await self.model.complete(prompt, run)
        except ModelError as error:
            return Draft(
                str(error), "calls_spent" if isinstance(error, CallsSpentError) else "down"
            )
        return replace(read_draft(completion.text), cut_short=completion.cut_short)

    async def verify(
        self, question: Question, draft: Draft | str, passages: Sequence[Passage], run: Run
    ) -> Verdict:
        draft = Draft(draft) if isinstance(draft, str) else draft
        text = rules.keep_own_brackets(draft.text, passages)
        malformed = rules.check_form(replace(draft, text=text), len(passages))
        if verdict := malformed or rules.check_links(text, passages):
            return verdict
        if words := words_about_the_prompt(text, passages):
            return Verdict("retry", f'it says "{words}", but the customer sees only your answer')
        if Shown(question).says(without_marks(text)):
            return Verdict("research", "it repeats an earlier answer")
        report = await asyncio.to_thread(
            check_claims, text, passages, question.text, entailment=self.entailment
        )
        verdict = rules.retry_if_lacking(report.missing) or await self._ask_judge(
            question, replace(draft, text=text), passages, report, run
        )
        if verdict.grade != "pass":
            return verdict
        text, citations = rules.with_citations(text, passages, report)
        return replace(verdict, text=text, citations=citations)

    async def write_verified(
        self, question: Question, passages: Sequence[Passage], run: Run
    ) -> Verdict:
        """The last draft's verdict, after the retries that were needed and allowed."""
        log, rejected, reason = [], "", ""
        for _ in range(1 + MOST_RETRIES):
            run.step(say("step_write", run.language))
            draft = await self.write(question, passages, run, rejected, reason)
            run.step(say("step_verify", run.language))
            verdict = await self.verify(question, draft, passages, run)
            log.append(verdict.log_line)
            if verdict.grade != "retry":
                break
            rejected, reason = draft.text, verdict.reason
        return replace(verdict, log=tuple(log))

    async def _ask_judge(
        self,
        question: Question,
        draft: Draft,
        passages: Sequence[Passage],
        report: ClaimReport,
        run: Run,
    ) -> Verdict:
        cited = [(n, passages[n - 1]) for n in cited_numbers(draft.text)]
        prompt = judge_prompt(question, draft.text, cited, report.doubted, partly=bool(draft.lacks))
        try:
            completion = await (self.judge or self.model).complete(prompt, run)
        except CallsSpentError as error:
            # Earlier drafts used the calls up, so this one gets no benefit of the doubt.
            return Verdict("giveup", str(error), failure="calls_spent")
        except ModelError as error:
            return self._unjudged(report, str(error))
        return _read_verdict(completion.text) or self._unjudged(report, "unreadable verdict")

    def _unjudged(self, report: ClaimReport, cause: str) -> Verdict:
        if self.post_unjudged and report.vouched:
            return Verdict("pass", f"unjudged: {cause}")
        return Verdict("giveup", f"unjudged: {cause}", failure="down")


def _read_verdict(text: str) -> Verdict | None:
    """Of several the strictest counts, since a judge may quote one planted in a passage."""
    verdicts = [_verdict_of(found) for found in json_objects(text, "grounded")]
    strictest_first = ["retry", "research", "pass"]
    return min(filter(None, verdicts), key=lambda v: strictest_first.index(v.grade), default=None)


def _verdict_of(found: Mapping[str, object]) -> Verdict | None:
    grounded, relevant = read_bool(found.get("grounded")), read_bool(found.get("relevant"))
    reason = one_line(encodable(str(found.get("reason") or "")))[:LONGEST_REASON]
    if grounded is False:
        return Verdict("retry", reason or "not grounded", judged=True)
    if relevant is False:
        return Verdict("research", reason or "not relevant", judged=True)
    return Verdict("pass", judged=True) if grounded and relevant else None

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rag.errors import UsageError

if TYPE_CHECKING:
    from rag.claims.entailment import Entailment

LONGEST_RESPONSE = 50_000
LONGEST_PASSAGES = 500_000


def verify(
    batch: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="JSON Lines of {id, question, passages, response}; - reads stdin."
        ),
    ],
) -> None:
    """Check each claim of some answers against their passages, with no chat model."""
    from citedesk.batch import run_batch
    from citedesk.settings import load_settings
    from citedesk.wiring.search import build_entailment

    work = partial(verdict, entailment=build_entailment(load_settings()))
    run_batch(batch, work, {"supported": False, "claims": []}, "Checking")


def verdict(values: dict[str, Any], entailment: "Entailment | None" = None) -> dict[str, Any]:
    from rag.claims.check import check_claims

    report = check_claims(*_read(values), entailment=entailment)
    claims = [
        {
            "text": claim.text,
            "supported": claim.supported,
            "evidence": claim.evidence,
            "missing": list(claim.missing),
        }
        for claim in report.claims
    ]
    return {"supported": report.supported, "claims": claims}


def _read(values: dict[str, Any]) -> tuple[str, list[str], str]:
    response, passages = values.get("response"), values.get("passages")
    question = values.get("question") or ""
    passages = [passages] if isinstance(passages, str) else passages
    if not isinstance(response, str):
        raise UsageError('"response" must be a text')
    if not isinstance(passages, list) or not all(isinstance(text, str) for text in passages):
        raise UsageError('"passages" must be a list of texts')
    if not isinstance(question, str):
        raise UsageError('"question" must be a text')
    if max(len(response), len(question)) > LONGEST_RESPONSE:
        raise UsageError(f"a response or question has at most {LONGEST_RESPONSE:,} characters")
    if sum(map(len, passages)) > LONGEST_PASSAGES:
        raise UsageError(f"the passages have at most {LONGEST_PASSAGES:,} characters together")
    return response, passages, question

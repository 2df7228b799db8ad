"""What askers read in their threads. Staff are addressed in English."""

from rag.text.phrase import Phrase

FOLLOW_UP = Phrase("Our docs now answer this question:", "이제 도움말에 이 질문의 답이 있습니다:")
CORRECTED = Phrase(
    "**Corrected on {date}:** the docs have changed since this was answered.",
    "**{date} 정정:** 답변을 드린 뒤 도움말이 변경되었습니다.",
)
NOW = Phrase("They now say: “{text}”", "변경된 내용: “{text}”")
NO_LONGER = Phrase("They no longer say: “{text}”", "삭제된 내용: “{text}”")
WITHDRAWN = Phrase(
    "**Withdrawn on {date}:** the docs no longer say what this answer said.",
    "**{date} 철회:** 이 답변의 내용이 도움말에서 삭제되었습니다.",
)
RETRACTED = Phrase(
    "**Retracted on {date}:** our staff withdrew this answer. Please don't rely on it.",
    "**{date} 철회:** 담당자가 이 답변을 철회했습니다. 참고하지 말아 주세요.",
)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

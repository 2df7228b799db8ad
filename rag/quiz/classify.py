"""What kind of reply a trainee gave, by rules and the local embedding model."""

import re
from collections.abc import Callable
from typing import Literal

from rag.models.encoders import Embedder
from rag.quiz.cards import numbers
from rag.text.stopwords import content_terms

ReplyKind = Literal["answer", "clarify", "dont_know"]

CLOSE_ENOUGH = 0.5
_DONT_KNOW = re.compile(
    r"\b(?:(?:do ?n[o'’]?t|ca ?n[o'’]?t|cannot) (?:really )?(?:know|remember|recall)"
    r"|no (?:idea|clue)|not (?:really )?sure|idk|dunno|forg[oe]t|give up|hint|never heard)\b"
    r"|^\W*(?:pass|skip|패스)\W*$"
    r"|모르|몰라|모름|글쎄|기억이? ?(?:잘 )?(?:안|나지)|까먹|힌트|포기",
    re.IGNORECASE,
)
_CLARIFY = re.compile(
    r"\b(?:(?:do|did) you mean|what(?: do|'s| is) that mean|clarify|rephrase"
    r"|more (?:specific|concrete)|say that again"
    r"|(?:do ?n[o'’]?t|not) (?:quite )?(?:understand|get|follow)|are you asking"
    r"|what you(?:'re| are)? (?:mean|asking)|(?:can|could) you (?:explain|elaborate|repeat|give))"
    r"|^\W*(?:what|huh|sorry|pardon)\W*$|무슨 ?(?:뜻|말|의미)|구체적|다시 (?:설명|말)|설명해|자세히"
    r"|이해가 ?(?:잘 )?안|질문(?:이|을|의)|말씀(?:이신|하시는)|말하는 ?건|예를 들어 ?[주줄]",
    re.IGNORECASE,
)
_GUESS = re.compile(
    r"\b(?:maybe|perhaps|i think|i guess|probably|but)\b|아마|같아요|같은데|지만", re.I
)
_ASKS = re.compile(
    r"^\W*(?:what|which|who|how|where|when|are|do)\b.*\?|(?:어떤|어느|무슨|뭐).*\?", re.I
)
_EXAMPLES: dict[ReplyKind, tuple[str, ...]] = {
    "clarify": (
        "I am confused by the question.",
        "Please put the question another way.",
        "That is too vague, be more precise.",
        "질문이 너무 막연해요.",
        "다른 말로 물어봐 주세요.",
    ),
    "dont_know": (
        "I have no idea.",
        "I haven't learned that yet.",
        "My mind is blank, I'm stuck.",
        "That is too hard for me.",
        "아직 배우지 않았어요.",
        "너무 어려워요.",
    ),
}


def classify(
    reply: str, question: str, expected: str, embedder: Callable[[], Embedder]
) -> ReplyKind:
    """Words of the expected answer count for "answer" unless the question supplied them."""
    fresh = set(content_terms(reply)) - set(content_terms(question))
    overlap = len(fresh & set(content_terms(expected)))
    attempts = bool(numbers(reply) - numbers(question)) or overlap >= max(1, len(fresh) / 2)
    if _CLARIFY.search(reply) and overlap < 3:
        return "clarify"
    if _DONT_KNOW.search(reply):
        return "answer" if attempts or (overlap and _GUESS.search(reply)) else "dont_know"
    if attempts:
        return "answer"
    if _ASKS.search(reply) or not any(character.isalnum() for character in reply):
        return "clarify"
    return _by_meaning(reply, f"{question} {expected}", embedder())


def _by_meaning(reply: str, subject: str, embedder: Embedder) -> ReplyKind:
    if not (embedder.multilingual or reply.isascii()):
        return "answer"
    examples = [(kind, text) for kind, texts in _EXAMPLES.items() for text in texts]
    vectors = embedder.embed_passages([subject, *(text for _, text in examples)])
    on_subject, *scores = vectors @ embedder.embed_query(reply)
    score, kind = max(zip(scores, (kind for kind, _ in examples), strict=True))
    return kind if score > max(on_subject, CLOSE_ENOUGH) else "answer"

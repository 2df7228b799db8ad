"""Whether a message starts or stops a quiz. Runs on every question, so it imports little."""

import re

from rag.exchange import Question
from rag.quiz.state import running
from rag.text.markdown import one_line

MAX_TOPIC = 200

_POLITE = r"(?:(?:hi|hey|hello|ok|okay|please|can you|could you|would you)[,! ]+)*"
_KOREAN_QUIZ = r"(?:퀴즈|모의 ?면접|연습 ?면접|면접 ?연습)"
_STARTS = (
    re.compile(
        rf"{_POLITE}(?:(?:quiz|test|interview) me|(?:give me|start) a (?:quiz|practice interview))"
        r"(?: (?:on|about)\b(.*?))?(?:,? please)?[ .!?]*",
        re.IGNORECASE,
    ),
    re.compile(
        rf"(.*?)(?:에 ?대해서?|에 ?대한|에 ?관한|관련)? ?{_KOREAN_QUIZ}[를을]? ?(?:좀 ?|하나 ?)?"
        r"(?:(?:내|해|시작해|시켜) ?(?:줘요?|주세요|줄래요?|봐)|하자|시작)[ .!?]*"
    ),
)
_STOP = re.compile(
    r"(?:please )?(?:stop|quit|exit|(?:stop|quit|end|cancel) (?:the |this )?(?:quiz|interview))"
    rf"(?:,? please)?[ .!]*|{_KOREAN_QUIZ}? ?(?:그만|중단|중지|종료|끝)"
    r"(?: ?(?:해|할게|할래|하자|낼게|내자|내|하겠습니다) ?(?:줘|주세요)?요?)?[ .!]*",
    re.IGNORECASE,
)


def is_quiz_turn(question: Question, now: float) -> bool:
    return bool(running(question.memory, now)) or requested_topic(question.text) is not None


def requested_topic(text: str) -> str | None:
    """None unless the text asks for a quiz; empty when it names no topic."""
    words = one_line(text[: 5 * MAX_TOPIC])
    match = _STARTS[0].fullmatch(words) or _STARTS[1].fullmatch(words)
    return (match[1] or "").strip(" :\"'“”") if match else None


def asks_to_stop(text: str) -> bool:
    return bool(_STOP.fullmatch(text.strip()))

"""What the desk itself says to askers, in English and Korean."""

from enum import Enum

from rag.text.language import detect_language


class Words(Enum):
    HELPFUL = "Helpful", "도움이 됐어요"
    UNHELPFUL = "Not helpful", "도움이 안 됐어요"
    WHY = "Why this answer?", "답변 근거 보기"
    HUMAN = "Ask a human", "상담원 연결"

    EMPTY = (
        "Ask me a question about the product, and I'll look it up in the help center.",
        "제품에 대해 궁금한 점을 적어 주시면 도움말에서 찾아 드릴게요.",
    )
    ATTACHMENT = (
        "I did not read the attachment. If it matters, please paste its text.",
        "첨부 파일은 읽지 않았습니다. 필요한 내용은 글로 붙여 넣어 주세요.",
    )
    CUT = (
        "Your message was long, so I read only its first 4,000 characters.",
        "메시지가 길어서 처음 4,000자만 읽었습니다.",
    )
    MASKED = (
        "Your message seems to hold a secret or a card number. I did not keep it, but please "
        "remove it from the chat.",
        "메시지에 비밀 값이나 카드 번호가 있는 것 같습니다. 저장하지 않았지만 대화에서도 "
        "지워 주세요.",
    )
    BROKEN = (
        "I can't answer right now. Please try again in a few minutes.",
        "지금은 답변을 드릴 수 없습니다. 잠시 후 다시 시도해 주세요.",
    )
    PAUSED = (
        "I'm paused right now, so I can't answer. Please ask again later.",
        "지금은 일시 중지 상태라 답변을 드릴 수 없습니다. 나중에 다시 질문해 주세요.",
    )
    TOO_FAST = (
        "You're asking faster than I can answer. Please wait a minute, then ask again.",
        "질문이 너무 빠르게 들어오고 있습니다. 1분 뒤에 다시 질문해 주세요.",
    )
    THREAD_FULL = (
        "This conversation has reached its limit of questions for the hour. Please ask later.",
        "이 대화의 시간당 질문 한도에 도달했습니다. 나중에 다시 질문해 주세요.",
    )
    BUSY = (
        "I'm too busy: too many questions are waiting. Please ask again in a few minutes.",
        "대기 중인 질문이 너무 많습니다. 잠시 후 다시 질문해 주세요.",
    )
    OFF = "I'm not switched on here.", "이곳에서는 답변하도록 설정되어 있지 않습니다."
    SHADOW = (
        "I don't answer here yet, so I've passed your question to the team.",
        "이곳에서는 아직 직접 답변하지 않아 질문을 담당자에게 전달했습니다.",
    )
    ASKED = "Question:", "질문:"
    ASKED_IN_THREAD = "I'll answer in the thread.", "스레드에서 답변드릴게요."

    HANDED_OFF = (
        "I've asked the team, and a person will follow up.",
        "담당자에게 전달했습니다. 확인 후 답변드릴 예정입니다.",
    )
    ALREADY_HANDED_OFF = (
        "The team has already been asked, and a person will follow up.",
        "이미 담당자에게 전달했습니다. 확인 후 답변드릴 예정입니다.",
    )
    NOBODY_TO_ASK = (
        "I've noted that you need a person, but I can't call one from here. "
        "Please contact the support team directly.",
        "요청은 기록했지만 여기서는 담당자를 부를 수 없습니다. 고객센터로 직접 문의해 주세요.",
    )
    HUMAN_WANTED = "A person is needed in this thread.", "이 스레드에 담당자의 도움이 필요합니다."

    VOTED_HELPFUL = "Thanks, I've marked it as helpful.", "도움이 되었다니 다행입니다. 감사합니다."
    VOTED_UNHELPFUL = (
        "Thanks, I've marked it as not helpful. You can also ask a human.",
        "의견 감사합니다. 도움이 되지 않은 답변으로 기록했습니다. 상담원 연결도 가능합니다.",
    )
    GONE = "That answer is no longer stored.", "이 답변은 더 이상 보관되어 있지 않습니다."
    HIDDEN = (
        "The sources of that answer are no longer available here.",
        "이 답변의 근거 문서는 더 이상 여기에서 볼 수 없습니다.",
    )
    RETRACTED = "That answer was retracted.", "이 답변은 철회되었습니다."
    QUOTES = "Quotes", "인용문"
    NO_QUOTES = "This reply cites no passage.", "이 답변에는 인용한 문서가 없습니다."
    QUERIES = "Queries tried", "검색어"
    VERDICTS = "Verdicts", "검증 결과"

    def in_(self, language: str) -> str:
        english, korean = self.value
        return korean if language == "ko" else english

    def like(self, text: str) -> str:
        """In the language of `text`."""
        return self.in_(detect_language(text))

"""What a quiz says."""

from rag.text.phrase import Phrase

GATHERING = Phrase("Looking up the topic", "주제를 찾아보는 중")
READING = Phrase("Reading your reply", "답변을 읽는 중")
ASKING = Phrase("Writing a question", "질문을 만드는 중")
SUMMING_UP = Phrase("Writing the summary", "요약을 작성하는 중")

WHICH_TOPIC = Phrase("What topic shall I quiz you on?", "어떤 주제로 퀴즈를 낼까요?")
LONG_TOPIC = Phrase(
    "Please name the topic in at most {limit} characters.", "주제를 {limit}자 이내로 알려 주세요."
)
NOT_COVERED = Phrase(
    "The help center has nothing on {topic} that I can ask about. Try another topic.",
    "도움말 센터에 '{topic}' 관련 내용이 없어 퀴즈를 낼 수 없습니다. 다른 주제를 골라 주세요.",
)
MODEL_DOWN = Phrase(
    "I can't go on with the quiz right now. Please send that again later.",
    "지금은 퀴즈를 진행할 수 없습니다. 잠시 후 다시 보내 주세요.",
)
STOPPED = Phrase("The quiz is stopped.", "퀴즈를 중단했습니다.")
WELCOME = Phrase(
    'Practice interview on {topic}. Answer, ask me to clarify, or say "I don\'t know". '
    'Say "stop" to end it.',
    "'{topic}' 모의 면접을 시작합니다. 답을 하거나, 질문 설명을 요청하거나, '모르겠어요'라고 "
    "해도 됩니다. 끝내려면 '그만'이라고 하세요.",
)
NOT_FROM_DOCS = Phrase(
    "*Not from the help center, which doesn't cover this topic: this is the AI model's own "
    "knowledge, and has no source to cite.*",
    "*도움말 센터에 없는 주제입니다. AI 모델 자체의 지식이며, 인용할 출처가 없습니다.*",
)
COUNTER = Phrase("**Question {n} of {rounds}.**", "**질문 {n}/{rounds}.**")

QUESTIONS = {
    "topic": Phrase(
        'A customer asks about "{prompt}". What do you tell them?',
        "고객이 '{prompt}'에 대해 묻습니다. 어떻게 안내하시겠어요?",
    ),
    "steps": Phrase(
        'A customer needs help with "{prompt}". Which steps do you give them?',
        "고객이 '{prompt}'에 대해 묻습니다. 어떤 순서로 안내하시겠어요?",
    ),
    "number": Phrase("What fills the gap? {prompt}", "빈칸에 들어갈 말은 무엇인가요? {prompt}"),
    "name": Phrase("What fills the gap? {prompt}", "빈칸에 들어갈 말은 무엇인가요? {prompt}"),
    "cell": Phrase(
        'What does the table in "{section}" give for {prompt}?',
        "'{section}' 표에서 {prompt} 항목의 값은 무엇인가요?",
    ),
    "case": Phrase(
        'A customer is unhappy with what you said about "{prompt}". Which conditions or limits '
        "do you point to, and how do you put it?",
        "고객이 '{prompt}' 안내에 불만을 표합니다. 어떤 조건이나 제한을 근거로 어떻게 "
        "설명하시겠어요?",
    ),
}
CONCRETELY = {
    "steps": Phrase(
        "Concretely: say what the customer opens, selects or enters, in order.",
        "구체적으로는, 고객이 무엇을 열고 선택하고 입력하는지 순서대로 말해 주세요.",
    ),
    "figures": Phrase(
        "Concretely: state the rule as you would in a reply, with its figures, such as a time "
        "limit or a price.",
        "구체적으로는, 기간이나 금액 같은 숫자를 포함해 고객에게 답하듯 규정을 말해 주세요.",
    ),
    "topic": Phrase(
        "Concretely: say in a sentence or two what the customer can or cannot do.",
        "구체적으로는, 고객이 할 수 있는 것과 없는 것을 한두 문장으로 말해 주세요.",
    ),
    "number": Phrase(
        "Concretely: I'm after one number.", "구체적으로는, 숫자 하나를 묻는 것입니다."
    ),
    "name": Phrase(
        "Concretely: I'm after the exact wording, as the customer sees it.",
        "구체적으로는, 고객에게 보이는 그대로의 표현을 묻는 것입니다.",
    ),
}
SECTION = Phrase('It concerns "{path}".', "'{path}'에 관한 질문입니다.")
EASIER = Phrase("No problem; here is an easier one.", "괜찮습니다. 더 쉬운 질문을 드릴게요.")
HINT_CHOICES = Phrase("Hint: it is one of {choices}.", "힌트: {choices} 중 하나입니다.")
HINT_START = Phrase('Hint: it begins with "{start}…".', "힌트: '{start}…'(으)로 시작합니다.")

VERDICTS = {
    "right": Phrase("That matches the help center:", "도움말 센터의 내용과 일치합니다."),
    "partly": Phrase(
        "That is part of it. The help center says:", "일부는 맞습니다. 도움말 센터의 내용입니다."
    ),
    "wrong": Phrase(
        "That doesn't match the help center, which says:",
        "도움말 센터의 내용과 다릅니다. 원문은 다음과 같습니다.",
    ),
    "unclear": Phrase(
        "Compare your answer with the help center:", "도움말 센터의 내용과 비교해 보세요."
    ),
    "none": Phrase("On the last question, the help center says:", "마지막 질문의 답입니다."),
}
SUMMARY = Phrase(
    "**That ends the interview. Concepts to study:**", "**면접이 끝났습니다. 공부할 개념입니다.**"
)
REVIEW = Phrase("(review this first)", "(먼저 복습하세요)")

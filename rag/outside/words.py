"""What outside answers say to people."""

from rag.text.phrase import Phrase

RATING = Phrase("Checking whether the model knows", "모델이 답을 아는지 확인하는 중")
SEARCHING_WEB = Phrase("Searching the web", "웹을 검색하는 중")
READING_RESULTS = Phrase("Reading the results", "검색 결과를 읽는 중")
CHOOSING = Phrase("Looking for a GitHub repository", "GitHub 저장소를 찾는 중")
INDEXING = Phrase("Reading and indexing {name}", "{name} 저장소를 읽고 색인하는 중")
SEARCHING_REPOSITORY = Phrase("Searching {name}", "{name} 저장소를 검색하는 중")

DIRECT = Phrase(
    "*Not from the help center: this is the AI model's own knowledge, and has no source to cite.*",
    "*도움말 센터의 내용이 아닙니다. AI 모델 자체의 지식이며, 인용할 출처가 없습니다.*",
)
WEB = Phrase(
    "*Not from the help center: this comes from a web search.*",
    "*도움말 센터의 내용이 아닙니다. 웹 검색 결과입니다.*",
)
WEB_EXCERPT = Phrase(
    "*Not from the help center: this is an excerpt from the closest web result.*",
    "*도움말 센터의 내용이 아닙니다. 가장 가까운 웹 검색 결과에서 발췌했습니다.*",
)
REPOSITORY = Phrase(
    "*Not from the help center: this comes from the GitHub repository {name}.*",
    "*도움말 센터의 내용이 아닙니다. GitHub 저장소 {name}의 내용입니다.*",
)
REPOSITORY_EXCERPT = Phrase(
    "*Not from the help center: this is an excerpt from the GitHub repository {name}.*",
    "*도움말 센터의 내용이 아닙니다. GitHub 저장소 {name}에서 발췌했습니다.*",
)

NOT_COVERED = Phrase(
    "The help center doesn't cover this. {cause}", "도움말 센터에는 없는 내용입니다. {cause}"
)
WEB_DOWN = Phrase(
    "I can't search the web right now; please try again later.",
    "지금은 웹을 검색할 수 없으니 잠시 후 다시 시도해 주세요.",
)
GITHUB_DOWN = Phrase(
    "I can't read GitHub right now; please try again later.",
    "지금은 GitHub를 읽을 수 없으니 잠시 후 다시 시도해 주세요.",
)
TOO_LARGE = Phrase(
    "The repository {name} might, but it is too large for me to read.",
    "{name} 저장소에 있을 수도 있지만, 너무 커서 읽을 수 없습니다.",
)
TOO_SLOW = Phrase(
    "The repository {name} might, but reading it took too long.",
    "{name} 저장소에 있을 수도 있지만, 읽는 데 시간이 너무 오래 걸렸습니다.",
)
BUSY = Phrase(
    "I'm busy reading other repositories; please ask again in a few minutes.",
    "다른 저장소를 읽는 중이니 몇 분 뒤에 다시 질문해 주세요.",
)

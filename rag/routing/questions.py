"""Whether a message asks for help, and whether it says enough to search for."""

import re

from rag.routing.chatter import is_small_talk, without_formulas
from rag.text.markdown import prose

LONGEST_VAGUE_MESSAGE = 200

_SAYS_NOTHING = frozenset(
    """a again all am an and any anybody anymore anyone anything are aren't arent asap ask at be
    been bit broke broken bug but can can't cannot cant confused could crashed did didn't didnt do
    does doesn't doesnt don't dont error errors everyone fail failed failing fails fix folks for get
    gets getting go going got guys had hand happened happening has have having help here hmm how i
    i'm i've idea im is isn't isnt issue issues it it's its just keep keeps lost may me message my
    need no nope not nothing now on out please pls plz problem problems properly question questions
    quick really right seem seems so some somebody someone something still stopped stuck team that
    that's the there there's thing things this to trouble ugh up urgent very want was we weird went
    what what's whats why with won't wont work worked working works wrong yes you""".split()  # noqa: SIM905
)
_SAYS_NOTHING_IN_KOREAN = re.compile(
    r"(?:이거|이게|그거|그게|저거|저기요?|왜|자꾸|계속|갑자기|아직도?|여전히|또|잘|좀|뭔가|지금"
    r"|전혀|그냥|하나"
    r"|안|못|제대로|어떻게|어떡해요?|어떡하죠|(?:작동|동작|오류|에러|문제|질문|문의|고장|도움"
    r"|먹통)[이가은는을도]?"
    r"|(?:[돼되됩됨됐]|[해하합함]|[나납났]|[있없]|생[겼겨기]|발생|[떠뜨뜹]|이상|도와|필요|모르"
    r"|드[려립]|급[해합]|[주줘]|이에|입)"
    r"[가-힣]{0,5}?(?:요|다|까|데|죠|어|지)?|[ㅠㅜ]+|네|아니요)+"
)
# Here a word such as "team" or "issue" is the product's, and help is the subject.
_NAMES_A_SUBJECT = re.compile(
    r"\bwhat(?:'s| is| are)(?: an?)? (?:team|issue|message|bug|idea)s?\b"
    r"|\bhow (?:do|can) (?:i|we) (?:get (?:help|an?)|ask)\b|\b(?:a|my) team\b",
    re.IGNORECASE,
)
_OPENS_A_QUESTION = re.compile(
    r"(?:^|[.!,:|\n] *)(?:(?:so|and|but|also|btw|team|all|folks|guys|everyone|there),? ){0,4}"
    r"(?:(?:how|what|where|when|why|which|who)(?:'s|s| (?:do|does|did|can|could|should|would|will"
    r"|is|are|was|to|long|much|many|often|come|about|happens|if|isn't|doesn't|can't|won't))"
    r"|(?:what|which) \w+ (?:do|does|is|are|can|should)"
    r"|(?:is|are|does|do|did|can|could|should|will|would|has|may|am)"
    r" (?:i|we|you|it(?= \w+ \w)|there|this|that|my|our|the|any\w*|some\w+)"
    r"|(?:does|is|are) \w+|any(?:one|body) (?:know|else|seen|tried|have)"
    r"|any (?:idea|way|tips|chance))\b"
)
_STATES_A_NEED = re.compile(
    r"\b(?:(?:can'?t|cannot|unable to|not able to) (?!wait|believe|make it|agree|join)\w+"
    r"|(?:not|isn'?t|aren'?t|stopped) (?:work|load|show|sync|open|track|appear|updat|receiv"
    r"|arriv)\w*"
    r"|(?:doesn'?t|don'?t|won'?t|didn'?t|hasn'?t|does not|never) "
    r"(?:work|load|show|sync|open|start|appear|update|arrive|receive|let)\w*"
    r"|(?:get|getting|got|see|seeing|shows?|throws?|gives?)(?: \w+){0,3} error|keeps? \w+ing"
    r"|need (?:some )?help|(?:having|have) (?:trouble|an? (?:issue|problem))|wondering"
    r"|(?:trying|want|need|like) to (?:know|find|figure|understand)|looking for (?:a way|the|docs)"
    r"|not sure (?:how|where|why)|(?:know|me|out) how to|(?:i|we) (?:forgot|lost) (?:my|our))\b"
    r"|[가-힣](?:나요|까요|가요|니까|는지요?)(?![가-힣])|어떻게|어떡|방법|며칠|얼마|궁금|문의"
    r"|알려 ?[주줘]"
    r"|안 ?(?:돼|되|됩|와|떠|보여|열)|오류가|에러가|[吗呢]|如何|怎么|ですか|ますか"
)
_ADDRESSED_TO_PEOPLE = re.compile(
    r"\b(?:lunch|coffee|dinner|drinks|stand-?up|weekend plans)\b.{0,20}\?"
    r"|\b(?:who'?s|who is|anyone|anybody) (?:up for|in for|joining|coming|free|wants?)\b"
    r"|\b(?:right|huh|eh|really|no way|you know)\?\W*$|점심|회식"
)


def is_vague(text: str) -> bool:
    """True for "it doesn't work" and "도와주세요": a plea that names no subject."""
    if len(text) > LONGEST_VAGUE_MESSAGE or _NAMES_A_SUBJECT.search(text):
        return False
    return all(
        word in _SAYS_NOTHING or (len(word) <= 12 and _SAYS_NOTHING_IN_KOREAN.fullmatch(word))
        for word in re.findall(r"[\w']+", without_formulas(text))
    )


def looks_like_question(text: str) -> bool:
    """Picks out requests for help in a channel's talk, with or without a question mark."""
    if is_small_talk(text) or is_vague(text):
        return False
    said = without_formulas(prose(text))
    if _OPENS_A_QUESTION.search(said) or _STATES_A_NEED.search(said):
        return True
    return bool(re.search(r"[?？¿]", said)) and not _ADDRESSED_TO_PEOPLE.search(said)

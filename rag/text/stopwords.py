"""Words that say nothing about a question's subject."""

import re

from rag.text.terms import terms

STOP_WORDS = """
a about actually after again all already also am an and any anybody anyone anything anyway are
aren't as at be because been before being both but by can can't cannot could couldn't did didn't do
does doesn't doing don't each either else even ever exactly for from get gets getting got had has
have haven't having he her here hers him his how i i'd i'll i'm i've if im in into is isn't it its
ive just kind know let like many maybe me mean might much must my myself need no nor not now of oh
ok okay on or our ours please pls possible quite rather really shall she should so some somebody
someone something still such tell than thanks that thats the their them then there these they thing
this those to too trying us very want wanna was wasn't way we we'd we'll we're we've were what whats
when where whether which while who whom whose why will with without won't wondering would you you'd
you'll you're you've your yours
"""
STOP_TERMS = frozenset(terms(STOP_WORDS))

_KOREAN_FILLERS = re.compile(
    r"(?:어떻게|어떡|어디|언제|얼마|무엇|무슨|어떤|어느|혹시|제가|저는|저희|그럼|그러면|그리고|근데|그거|"
    r"그건|이거|이건|알려|궁금|설명해|설명하|가능한가|가능해|가능할|가능하|하나요|하려|하고|하면|해야|해요|"
    r"해주|할까|합니까|되나|되는|되요|돼요|됩니까|있나|있어|있을|있는|있습|없나|없어|싶|주세요|며칠)[가-힣]*"
    r"|뭐[가-힣]*|왜|좀|수|할|몇|안|못|것|거|때|잘|더|다|제|내|나요|건가요"
)
_KOREAN_ENDING = re.compile(
    r"(?<=[가-힣]{2})(?:[하되했됐]?(?:나요|는데요?|려면|습니까|습니다|어요)|인가요|이에요|예요|입니까|인데요?|"
    r"[해돼]요|[할될]까요|[하되](?:면|고|는|려고)|에서[는도]?|으로[는도]?|에게|까지|부터|이랑|에[는도]?|"
    r"[은는이가을를의도만과와로랑할한요])$"
)
_KOREAN_VERB = re.compile(r"(?:[요까데고면니죠다게야줘지]|(?<!에)서)\W*$")


def is_korean_verb(word: str) -> bool:
    """Judged by its ending alone."""
    return bool(_KOREAN_VERB.search(word))


def content_words(text: str) -> list[str]:
    """The text's words without Korean question words, particles and endings."""
    words = re.split(r"[\s,;!?()\"“”]+", text)
    kept = (word for word in words if not _KOREAN_FILLERS.fullmatch(word.rstrip(".~")))
    return [_KOREAN_ENDING.sub("", word.rstrip(".~")) for word in kept if content_terms(word)]


def content_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in STOP_TERMS]


def question_terms(text: str) -> list[str]:
    return content_terms(" ".join(content_words(text)))

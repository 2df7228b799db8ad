"""Small talk: a message that is a social formula and nothing else."""

import re
import unicodedata
from typing import Literal

Chatter = Literal["hello", "thanks", "goodbye", "abilities"]

LONGEST_SMALL_TALK = 200

_YOU = r"(?:you|u|ya|y'?all|everyone|everybody|(?:the |my )?(?:ai|bot))"
_FINE = r"(?:ok|okay|well|good|fine|alright|all right)"
_TALK = r"(?:talk|chat+|speak|convers|catch)(?:ing|e|ed|ation|s)?"
_THINGS = r"(?:things?|stuff|questions?|subjects?|subject areas|topics?|tasks?|queries|information)"
_WHAT = (
    rf"(?:what|which|the)(?: (?:are|is) the| all| else| exactly)?(?: (?:kind|sort|type)s? of)?"
    rf"(?: {_THINGS})?(?: that)?"
)
_BEING = (
    r"(?:(?:an? )?(?:real |actual |live )*(?:person|human(?: being)?|ai|bot|chatbot|robot|computer"
    r"|machine)|real|alive|automated)"
)
# The rest of a last clause, unless it turns into a question or a complaint.
_FOR_WHAT = (
    r"(?: (?!(?:but|and|also|now|how|what|where|when|why|which|can|is|do|does|not|still|i|my)\b)"
    r"[a-z']+){1,6}$"
)
_FORMULAS: dict[Chatter, str] = {
    "abilities": rf"""
        (?:(?:tell me|let me know|i (?:want|need|would like) to know) )?{_WHAT}
            (?: (?:(?:can|could|do|are|would) {_YOU}|{_YOU} (?:can|are))(?: be)?(?: able to)?
                \ (?:do|help|assist|answer|know|handle|capable of|good at|familiar with|respond to)
                (?: me| us)?(?: with| about)?
            | (?:can|may|should) (?:i|we) ask(?: of)?(?: {_YOU})?(?: about)?)
        |how (?:can|could) {_YOU} (?:help|assist)|how (?:do|can) i use (?:you|this bot)
        |how (?:do you|does this bot) work|(?:who|what) (?:are|r) (?:you|u)|introduce yourself
        |tell me about yourself|what(?:'?s| is| are) your (?:name|capabilities|skills|purpose)
        |(?:are you|am i (?:talking|speaking|chatting) (?:to|with)) {_BEING}(?: or {_BEING})?
        |do you have a name|^help$
        |(?:너는? |넌 |당신은 )?(?:뭐|뭘|무엇을?|무슨 일을?|어떤 (?:걸|것을?|일을?|질문을?)) ?
            (?:할 ?(?:수|줄) ?[있알아]|도와 ?[줄주]
            |물어 ?[볼봐보])[가-힣]*(?: 수)?(?: ?[있되돼][가-힣]*)?
        |(?:너는? ?|넌 |당신은 )?누구[세야니예신냐][가-힣]*|(?:너는? ?|넌 )뭐[야니]|^도움말$
        |(?:너 |넌 )?(?:이름이 뭐|봇이|사람이[야에세니])[가-힣]*""",
    "goodbye": rf"""
        (?:must say )?(?:good ?|buh ?)?bye+
        |good ?night|fa(?:re|ir)well|so long|cheerio|ta ?ta|too[dt]les|ttyl|cya
        |adi[oó]s|sa?yonara|ciao|au revoir|tsch[uü]ss|peace(?: out)?|take (?:care|it easy)
        |(?:see|catch) (?:you|ya|u)(?= (?:later|soon|around|again|tomorrow|next|in a)|$)|^laters?
        |{_TALK}(?: (?:to|with) {_YOU})? (?:later|soon)|(?:un)?til+ (?:next time|later|then|we meet)
        |have an? (?:good|nice|great|lovely|wonderful) (?:one|day|night|evening|weekend)
        |(?:(?:have|got|need|ought|time|about) to|gotta|must|better|should)
            \ (?:go|run|leave|get going|head (?:out|off)|be going)
        |(?:i'?m|i am|be) (?:leaving|off|out(?:ta| of)? here|out|done|heading (?:out|off))
        |signing (?:off|out)|(?:that'?s|that is|that will be|that'?ll be) (?:all|it)
        |(?:nice|good|great|fun|cool|glad|pleasure|pleasant|enjoy\w*|lovely|wonderful|happy|loved?
        |liked)
            (?: (?:to|we|i|got|could|be|able|have|having|had|a|our|the|this|little))* (?:{_TALK}
            |get in touch)
            (?: it out| up)?
        |안녕히 ?[계가][가-힣]*|잘 ?(?:가|있어|자)요?|바이(?:바이)?|ㅂㅂ|수고[하많했해요][가-힣]*
        |수고
        |좋은 (?:하루|저녁|주말|밤) ?(?:되|보내)[가-힣]*
        |(?:다음에|또|나중에) ?(?:봐|뵐|뵙|만나)[가-힣]*
        |再见|さようなら""",
    "thanks": rf"""
        (?:thanks|thank you|thankful|grateful)(?: (?:so much|very much|a lot|again))? for{_FOR_WHAT}
        |(?<!would )(?<!'d )(?<=\w )appreciate (?:you|your|what you){_FOR_WHAT}
        |(?:can'?t|can ?not) thank you enough|(?:happy|pleased) with (?:your|that|the) answer
        |you(?:'?re| are| were) (?:so|very|too) (?:kind|nice|sweet|thoughtful)(?: to{_FOR_WHAT})?
        |(?:that|this)(?:'ll| will) (?:work|do)
        |tha+n+k(?:s+|ful| ?(?:you|ya|u))?|thank?x|thx|tnx|thnks|tysm|tyvm|ty|cheers|kudos
        |appreciat(?:e|ed|ive|ion)|grateful|gratitude|obliged|gracias|merci(?: beaucoup)?|danke
        |grazie|obrigad[oa]|(?:good|great|nice) (?:job|work|one)|well done|i owe you(?: one)?
        |(?:big|great|huge) help
        |you(?:'?re| are) (?:the best|an? \w+saver|a (?:star|gem|doll)|amazing)
        |you rock|(?:that|it|this|you)(?: really)? (?:helps|helped|worked|works
        |(?:fixed|solved|did) it)
        |(?:your|the|that) (?:answer|help|response) (?:was|is)|got it|understood|makes sense
        |all set|never ?mind|nvm|^(?:no|nope|nah),? thank(?:s| you)|good looking out
        |감사(?:[합해했드][가-힣]*|요)?|고[맙마][가-힣]+|땡큐|ㄱㅅ|ㅇㅋ|오케이|알겠[가-힣]+
        |알았[가-힣]+|넵+
        |(?:도움이?|해결이?) ?(?:많이 )?(?:됐|되었|했)[가-힣]+|최고[가-힣]*|좋[아네]요|[ㅋㅎ]+
        |谢谢你?|ありがとう(?:ございま(?:す|した))?""",
    "hello": rf"""
        h+i+(?:ya)?|he+y+a?|h[ea]l+o+|yo+|sup|wh?a[sz]+up|howdy|ahoy|greetings|salutations|gm|aloha
        |hola|ol[aá]|bonjour|salut|namaste|(?:good )?(?:morning|afternoon|evening)|good day|g'?day
        |how(?:'?s|'?re|'?ve| is| are| r| has| have| was| goes)
            \ (?:{_YOU}|things|everything|life|your \w+ing|your (?:day|week|weekend)
            |it(?= going| hanging|$))
            (?: been)?(?: (?:doing|going|feeling|hanging|treating|holding up))?
        |(?:(?:can you )?tell me )?how (?:do )?you(?:'?re|'?ve| are| have)?
            \ (?:do|doing|feel|feeling|been)
        |what(?:'?s| is) (?:up|new|good|happening|going on|shaking)(?: with {_YOU})?
        |what (?:are you|have you been) up to|long time no see
        |(?:are|have|hope) (?:you|things)(?:'re| are| been)?(?: (?:doing|feeling|going))? {_FINE}
        |is (?:everything|all)(?: going)? {_FINE}
        |(?:is )?(?:any(?:one|body)|(?:are )?you) (?:there|here)
        |(?:nice|good|great|glad|pleased) (?:to )?(?:see|seeing|meet|meeting|hear from) you
        |안녕[가-힣]{{0,5}}|안뇽|하이(?:요|루)?|헬로우?|ㅎㅇ|반[가갑][가-힣]+|여보세요
        |좋은 아침[가-힣]*
        |잘 ?지[내냈][가-힣]*|처음 뵙겠습니다|[你您]好|こんにちは|こんばんは
        |おはよう(?:ございます)?|привет""",
}
# Line breaks and indentation only lay the patterns out; a space that starts a line is escaped.
_PATTERNS = {
    kind: re.compile(r"(?<![\w'])(?:" + re.sub(r"\n *", "", formulas) + r")(?![\w'])")
    for kind, formulas in _FORMULAS.items()
}
_ACKNOWLEDGEMENT = re.compile(
    r"\b(?:ok(?:ay)?|kk?|cool|great|awesome|perfect|excellent|nice|lol|(?:ha){2,})\b"
)
_FILLER = frozenset(
    """a about again ai all alligator also always am and answer answered answering answers anyway
    are around as assist assistance assistant assisting awesome be been big bot buddy but can't chat
    chatting citedesk conversation day dear did dude effort efforts enough ever every everybody
    everyone everything fast feedback fellow fine folks for friend friends from gave gator give
    giving glad good got guys had happy has have help helped helpful helping here huge i i'd i'll
    i'm i've ill im in indeed info information input is it it's its just kind kindly know later let
    letting like lot lots lovely made man many mate me million much my need needed next now of oh
    okay on our out patience please pleased providing question questions quick really reply response
    right say saying should sir so soon such super support sure sweet talk talking team that that's
    thats the then there this time tip to today tomorrow ton tonight too truly u useful very want
    wanted was we we'll well what while will wish with wonderful would wow ya yeah yep yes you
    you're you've your 네 예 아 오 와 응 정말 너무 진짜 많이 많으셨습니다 대단히 항상 늘 그럼 다들
    모두 여러분 봇 오늘도 답변 도움 설명 안내 친절한 빠른 덕분에 잘 알려주셔서 알려줘서 도와주셔서
    도와줘서 주셔서 답변해 하세요 alexa chatgpt siri
    """.split()  # noqa: SIM905
)
# Small talk in "thanks for the chat", but a subject in "hi, chat support hours?".
_ONLY_IN_LOOKING_BACK = frozenset(
    """answer answers chat conversation feedback info information input reply response time tip
    답변 설명 안내""".split()  # noqa: SIM905
)
_ASKS_ON = re.compile(
    r"(?:^|[,.!?;|] *)(?:(?:and|but|so) )?(?:is|are|was|did|will|would|should|what) \w"
)
_NAME = re.compile(r"(?<=\w) (?!I\b)[A-Z][a-z]+(?=[!.]*$)|[가-힣]{2,4}님\b|@\w+")
_EMOJI_CODE = re.compile(r":[a-z_+-][a-z0-9_+-]*:|(?<!\S)[:;]-?[)(dp](?!\S)|^\+1$")


def small_talk(text: str) -> Chatter | None:
    if len(text) > LONGEST_SMALL_TALK:
        return None
    text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    return _kind(text) or (_kind(bare) if (bare := _NAME.sub("", text)) != text and bare else None)


def is_small_talk(text: str) -> bool:
    return small_talk(text) is not None


def without_formulas(text: str) -> str:
    """In lower case, with a bar in place of each greeting, thanks or goodbye."""
    return _remove_formulas(text.replace("’", "'").lower())[0]


def _remove_formulas(text: str) -> tuple[str, list[Chatter]]:
    kinds = []
    for kind, pattern in _PATTERNS.items():
        text, count = pattern.subn("|", text)
        kinds += [kind] * count
    return _ACKNOWLEDGEMENT.subn("|", text)[0], kinds or ["thanks"] * bool(
        _ACKNOWLEDGEMENT.search(text)
    )


def _kind(text: str) -> Chatter | None:
    plain = _EMOJI_CODE.sub("", text.lower())
    if not re.search(r"\w", plain):
        return "thanks" if re.search("[👍🙏❤👌🙌]|\\+1|thumbsup|pray", text) else "hello"
    # Formulas that must end or be the message do so before its punctuation and emoji.
    core = re.sub(r"^\W*(?:why,? (?=hello|hi\b|thank))?|\W+$", "", plain).replace("-", " ")
    rest, kinds = _remove_formulas(core)
    words = re.findall(r"[\w']+", rest)
    if not kinds or _ASKS_ON.search(rest) or not _FILLER.issuperset(words):
        return None
    looks_back = kinds[0] != "hello" and "?" not in plain
    if not looks_back and _ONLY_IN_LOOKING_BACK.intersection(words):
        return None
    if "?" in plain and kinds[0] in ("thanks", "goodbye") and "hello" not in kinds:
        return None
    return kinds[0]

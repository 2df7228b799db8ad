"""The set phrases of small talk, as patterns for text in lower case."""

import re
from typing import Literal

Chatter = Literal["hello", "thanks", "goodbye", "abilities"]

_YOU = r"(?:you|u|ya|y'?all|everyone|everybody|(?:the |my )?(?:ai|bot))"
_FINE = r"(?:ok|okay|well|good|fine|alright|all right)"
_NICE = r"(?:good|nice|great|lovely|wonderful|pleasant|fine)"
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
    r"(?: (?!(?:but|and|also|now|how|what|where|when|why|which|can|is|do|does|not|still|i|"
    r"(?<!for )(?<!with )my)\b)[a-z']+){1,6}$"
)
_WORDINGS: dict[Chatter, str] = {
    "abilities": rf"""
        (?:(?:tell me|let me know|i (?:want|need|would like) to know) )?{_WHAT}
            (?: (?:(?:can|could|do|are|would) {_YOU}|{_YOU} (?:can|are))(?: be)?(?: able to)?
                \ (?:do|help|assist|answer|know|handle|capable of|good at|familiar with|respond to)
                (?: me| us)?(?: with| about)?
            | (?:can|may|should) (?:i|we) ask(?: of)?(?: {_YOU})?(?: about)?)
        |how (?:can|could) {_YOU} (?:help|assist)|how (?:do|can) i use (?:you|this bot)
        |how (?:do you|does this bot) work|(?:who|what) (?:are|r) (?:you|u)(?! up to| doing)
        |introduce yourself|tell me about yourself
        |what(?:'?s| is| are) your (?:name|capabilities|skills|purpose)
        |(?:are you|am i (?:talking|speaking|chatting) (?:to|with)) {_BEING}(?: or {_BEING})?
        |do you have a name|^help$
        |(?:너는? |넌 |당신은 )?(?:뭐|뭘|무엇을?|무슨 일을?|어떤 (?:걸|것을?|일을?|질문을?)) ?
            (?:할 ?(?:수|줄) ?[있알아]|도와 ?[줄주]
            |물어 ?[볼봐보])[가-힣]*(?: 수)?(?: ?[있되돼][가-힣]*)?
        |(?:너는? ?|넌 |당신은 )?누구[세야니예신냐][가-힣]*|(?:너는? ?|넌 )뭐[야니]|^도움말$
        |(?:너 |넌 )?(?:이름이 뭐|봇이|사람이[야에세니])[가-힣]*""",
    "goodbye": rf"""
        (?:must say )?(?:good ?|buh ?)?bye+
        |good ?night|fa(?:re|ir)well|^so long|adieu|hasta la vista|over and out
        |cheerio|ta ?ta|too[dt]les|ttyl|cya
        |adi[oó]s|sa?yonara|ciao|au revoir|tsch[uü]ss|peace(?: out)?|take (?:care|it easy)
        |(?:see|catch) (?:you|ya|u)(?= (?:later|soon|around|again|tomorrow|next|in a)|$)|^laters?
        |(?:let'?s )?{_TALK}(?: up)?(?: (?:to|with) {_YOU})?(?: again)? (?:later|soon)
        |(?:un)?til+ (?:next time|later|then|we (?:meet|{_TALK}))|be well|stay safe|^i'?ll be going
        |^it(?:'s| has) been (?:real|fun)|(?:that's|that is) enough|end of {_TALK}|we're done here
        |(?<!you )have an? {_NICE} (?:one|day|night|evening|weekend|rest of)
        |(?:(?:have|got|need|ought|time(?: for me)?|about) to|gotta|must|better|should)
            \ (?:go|run|leave|get (?:going|off)|head (?:out|off)|be going)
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
        |(?:that|this)(?:'ll| will) (?:work|do)|(?:express|accept) my thanks|bless you|in your debt
        |(?:that|this)(?:'s| is| was)(?: exactly| just)? what i (?:needed|wanted|was looking for)
        |(?:that|you) answer(?:s|ed) my question|you (?:made my day|saved me)|props to you
        |(?:couldn't have done it|what would i do) without you|glad you could help
        |(?:(?:you have )?my )?(?:special|sincere(?:st)?|heartfelt|warm(?:est)?|deep(?:est)?)
            \ (?:thanks|gratitude|appreciation)|you have my (?:thanks|gratitude)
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
        h+i+(?:ya)?|he+y+(?:a|o+)?|h[ea]l+o+|yo+|sup|wh?a[sz]+up|howdy|ahoy|greetings|salutations|gm|aloha
        |hola|ol[aá]|bonjour|salut|namaste|(?:good )?(?:morning|afternoon|evening)|good day|g'?day
        |how(?:'?s|'?re|'?ve| is| are| r| has| have| was| goes)
            \ (?:{_YOU}|things|everything|life|your \w+ing|your (?:day|week|weekend)
            |it(?= going| hanging|$))
            (?: been)?(?: (?:doing|going|feeling|hanging|treating|holding up))?
        |(?:(?:can you )?tell me )?how (?:do )?you(?:'?re|'?ve| are| have)?
            \ (?:do$|doing|feel|feeling|been)
        |how (?:you|things) are|how (?:art thou|might you be)|how'?s (?:tricks|your mood)
        |what(?:'?s| is)? (?:up|new|good|happening|going on|(?:shak|cook|crack)ing?)
            (?: with {_YOU})?
        |what (?:are you|have you been) (?:up to|doing)|long time no see
        |(?:are|have|hope) (?:you|things)(?:'re| are| been)?(?: (?:doing|feeling|going))? {_FINE}
        |(?:(?:are|did|have|hope) )?you(?:'re| are)? (?:having|have|had) an? {_NICE} (?:day|week)
        |(?:is |^)(?:everything|all|you|your day)(?: going)? (?:{_FINE}|smoothly)
        |(?:is )?(?:any(?:one|body)|(?:are )?you) (?:there|here)
        |(?:nice|good|great|glad|pleased) (?:to )?(?:see|seeing|meet|meeting|hear from) you
        |안녕[가-힣]{{0,5}}|안뇽|하이(?:요|루)?|헬로우?|ㅎㅇ|반[가갑][가-힣]+|여보세요
        |좋은 아침[가-힣]*
        |잘 ?지[내냈][가-힣]*|처음 뵙겠습니다|[你您]好|こんにちは|こんばんは
        |おはよう(?:ございます)?|привет""",
}
# Line breaks and indentation only lay the patterns out; a space that starts a line is escaped.
FORMULAS = {
    kind: re.compile(r"(?<![\w'])(?:" + re.sub(r"\n *", "", formulas) + r")(?![\w'])")
    for kind, formulas in _WORDINGS.items()
}
ACKNOWLEDGEMENT = re.compile(
    r"\b(?:ok(?:ay)?|kk?|cool|great|awesome|perfect|excellent|nice|lol|(?:ha){2,})\b"
)
# Too weak to be formulas, these count only in a message that is all filler.
HINTS: dict[Chatter, re.Pattern[str]] = {
    "hello": re.compile(
        r"^(?!how (?:long|much|many|far|soon|do (?:i|we)|to)\b)(?:.* )?how\b.*"
        r"\b(?:doing|feel\w*|been|going|goes|day|life|things|today|treating|morning)\b"
        r"|^what.* you (?:feel|doing)|\bwake up\b|\bawake\b|\bhope\b.*\b(?:well|good|fine)\b"
        r"|^(?:are|did|do|have|is) your? .*\b(?:well|good|fine|happy|ok|okay|alright)(?: today)?$"
    ),
    "goodbye": re.compile(
        r"^(?!how|what|when|do\b).*(?:\b(?:later|leaving|next time|see you|pleasure)\b"
        r"|\b(?:talk|chat|speak|convers)\w*\b.*\b(?:fun|nice|good|great|again|soon)\b"
        r"|\b(?:done|finished|enjoy\w*|nice|good|great|fun)\b.*\b(?:talk|chat|speak|spoke|convers)"
        r"|\b(?:going|gonna|will|i'll) (?:to )?(?:go|leave)\b)"
    ),
    "thanks": re.compile(
        r"^(?!how|what|when|do\b|.*\b(?:need|want|would|if)\b).*\b(?:glad|happy|pleased|helpful"
        r"|helped|useful|kind|thoughtful|enjoy\w*|best|loved?|amazing|wonderful|fantastic|easier"
        r"|brilliant|terrific|informative|(?:good|like that|like your) (?:answer|help))\b"
    ),
}

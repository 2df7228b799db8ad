"""Words that name no subject, and so may stand in small talk."""

FILLER = frozenset(
    """a about absolutely afternoon again ai alexa all alligator also always am amazing and answer
    answered answering answers anyhow anyway appreciated are around as assist assistance assistant
    assisting at attention awake away awesome back be beautiful been being best better big bot
    brilliant bro brother bud buddy bunch but by can't care chance chat chatgpt chatted chatting
    citedesk conversation cooperation day day's days dear deeply definitely delightful did do doing
    done dude easier easy efficient effort efforts enjoy enjoyable enjoyed enjoying enough evening
    ever every everybody everyone everything everything's excellent extremely fabulous fantastic far
    fast feedback feel feeling feels fellow fine finished folks for forward friend friends from fun
    gator gave gesture get getting give giving glad go goes going gone gonna good got greatly guys
    had hanging happy has have hear help helped helpful helping here here's hope hoping how how's
    huge hun i i'd i'll i'm i've if ill im in incredibly indeed info information informative input
    interesting is it it'll it's its just kind kindly know lately later learned leave leaving let
    letting life life's like little long look looking lot lots love loved lovely m madam made make
    makes making man many mate me meet million mind moment more morning most mr much my myself need
    needed next nice night now of off oh okay on one our out pal patience pleasant please pleased
    pleasure pretty provided providing question questions quick r really reply response rest right
    robot say saying see seeing seen should sincerely sir siri sis so some someone soon speak
    speaking splendid spoke such super support sure sweet taking talk talked talking team tell
    terrific than that that's thats the then there these things think thinking this those thoughtful
    time timely tip to today together told tomorrow ton tonight too treating truly try trying u up
    ur us useful valuable very wake want wanted was way we we'll welcome well were what what's whats
    when while will wish wishing with without wonderful world would wow y'all ya yeah yep yes yo you
    you'll you're you've your youre yours yourself 그럼 너무 네 늘 다들 답변 답변해 대단히 덕분에
    도와주셔서 도와줘서 도움 많으셨습니다 많이 모두 봇 빠른 설명 아 안내 알려주셔서 알려줘서 여러분
    예 오 오늘도 와 응 잘 정말 주셔서 진짜 친절한 하세요 항상
    """.split()  # noqa: SIM905
)
# Small talk in "thanks for the chat", but a subject in "hi, chat support hours?".
ONLY_IN_LOOKING_BACK = frozenset(
    """answer answers chat conversation feedback info information input reply response time tip
    답변 설명 안내""".split()  # noqa: SIM905
)

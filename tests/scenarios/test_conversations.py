"""Whole conversations about the sample shop, through the real SDKs, desk, ledger and graph."""

import asyncio

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.answers import build_answerer
from ingestion.attachments import read_attachment
from tests.fixtures.screenshots import screenshot
from tests.scenarios.conversation import Conversation, Stage, Turn
from tests.standins.chat import Upload
from tests.standins.openai import prompt_of

REFUND = "How long do I have to ask for a refund?"
PASSWORD = "How do I reset my password?"
EXPRESS = "How much is express shipping?"
UNCOVERED = "Do you sponsor chess tournaments?"
ANY = ""
CALLED = "team"
LOG = "INFO cart loaded\n" * 300 + "ERROR checkout failed: PAY-402 card declined ref=zq81x\n"
SCREEN = Upload("screen.png", screenshot("Error PAY-409: duplicate payment"), "image/png")


CONVERSATIONS = [
    Conversation(
        "yes to the offer of a person calls one",
        [
            Turn("ann", f"@bot {REFUND}", "7 days"),
            Turn("ann", "wtf", ANY),
            Turn("ann", "are you even reading my messages", "a person"),
            Turn("ann", "yes please", CALLED, case="waiting"),
        ],
        card=REFUND,
    ),
    Conversation(
        "a colleague calls the bot in, and the customer carries on",
        [
            Turn("ann", REFUND),
            Turn("staff", "@bot can you answer this?", "7 days", case="open"),
            Turn("ann", "When does the refund money arrive?", "3 business days"),
            Turn("ann", "that solved it", ANY, case="resolved"),
        ],
    ),
    Conversation(
        "a bare mention looks past the talk in between",
        [
            Turn("ann", PASSWORD),
            Turn("staff", "Good morning! Our zebra team is looking at it."),
            Turn("staff", "@bot", "Forgot password"),
            Turn("staff", "Does that help you?"),
        ],
        never_stored="zebra",
    ),
    Conversation(
        "the customer pushes back on the answer to a colleague's question",
        [
            Turn("ann", "I am locked out of my account"),
            Turn("bob", f"@bot {PASSWORD}", "Forgot password"),
            Turn("ann", "that didn't work", ANY, lacks="Forgot password"),
            Turn("ann", "that solved it", ANY, case="resolved"),
        ],
    ),
    Conversation(
        "a caret points at the message above",
        [
            Turn("ann", EXPRESS),
            Turn("bob", "@bot ^", "$12", how="channel"),
            Turn("bob", "hope that helps"),
            Turn("ann", "thanks!"),
        ],
    ),
    Conversation(
        "a forward is answered for whoever brought it",
        [
            Turn("ann", REFUND),
            Turn("bob", "@bot", "7 days", how="forward"),
            Turn("bob", "Which items cannot be refunded?", "Gift cards"),
        ],
    ),
    Conversation(
        "a reply points at a message",
        [
            Turn("ann", PASSWORD),
            Turn("bob", "@bot can you help with this one?", "Forgot password", how="reply"),
            Turn("bob", "that didn't work", ANY, lacks="Forgot password"),
        ],
    ),
    Conversation(
        "the shortcut answers a message, and a vote resolves it",
        [
            Turn("ann", EXPRESS),
            Turn("staff", "", "$12", how="shortcut"),
            Turn("bob", "helpful", how="click", case="open"),
            Turn("ann", "helpful", how="click", case="resolved"),
        ],
    ),
    Conversation(
        "pushback gets something new, and then a person first",
        [
            Turn("ann", f"@bot {PASSWORD}", "Forgot password"),
            Turn("ann", "that didn't work", ANY, lacks="Forgot password"),
            Turn("ann", "still nothing", ANY, lacks="Forgot password"),
            Turn("ann", "that's wrong", "person", offers_person=True),
            Turn("ann", "human", CALLED, how="click", case="waiting"),
        ],
        card=PASSWORD,
    ),
    Conversation(
        "yes takes up the offer of a person",
        [
            Turn("ann", f"@bot {PASSWORD}", "Forgot password"),
            Turn("ann", "that didn't work", ANY, lacks="Forgot password"),
            Turn("ann", "still nothing", ANY, lacks="Forgot password"),
            Turn("ann", "that's wrong", "person", offers_person=True),
            Turn("ann", "yes", CALLED, case="waiting"),
        ],
        card=PASSWORD,
    ),
    Conversation(
        "only the asker's Not helpful brings the next attempt",
        [
            Turn("ann", f"@bot {REFUND}", "7 days"),
            Turn("bob", "unhelpful", how="click"),
            Turn("ann", "unhelpful", ANY, lacks="within 7 days", how="click"),
            Turn("ann", "never mind", ANY, lacks="welcome", case="resolved"),
        ],
    ),
    Conversation(
        "added detail is searched with the question",
        [
            Turn("ann", "@bot it doesn't work", "?"),
            Turn("ann", "checkout says error 500-12", "30 minutes"),
            Turn("ann", "that fixed it, thanks", ANY, case="resolved"),
            Turn("ann", EXPRESS, "$12", case="open"),
        ],
    ),
    Conversation(
        "people talk among themselves under an answer",
        [
            Turn("ann", f"@bot {REFUND}", "7 days"),
            Turn("ann", "@bob can you take a look?"),
            Turn("bob", "Did you keep the walrus box?"),
            Turn("ann", "yes, in the garage"),
            Turn("ann", f"@bot {EXPRESS}", "$12"),
        ],
    ),
    Conversation(
        "a bystander does not silence the asker",
        [
            Turn("ann", f"@bot {PASSWORD}", "Forgot password"),
            Turn("bob", "same here"),
            Turn("ann", "I don't see that option", ANY, lacks="Forgot password"),
        ],
    ),
    Conversation(
        "a hand-off is seen through",
        [
            Turn("ann", f"@bot {UNCOVERED}", ANY),
            Turn("ann", "open a ticket", CALLED, case="waiting"),
            Turn("ann", "ok thanks", case="waiting"),
            Turn("ann", "It is for our club's spring tournament", "Noted"),
            Turn("ann", "anyone there?", CALLED),
            Turn("staff", "Hello, we do not, sorry.", case="claimed"),
            Turn("ann", "anyone there?"),
            Turn("ann", "that solved it", case="resolved"),
        ],
        card="chess",
    ),
    Conversation(
        "the asker calls a hand-off off",
        [
            Turn("ann", f"@bot {REFUND}", "7 days"),
            Turn("ann", "is anyone from the team around?", CALLED, case="waiting"),
            Turn("ann", "never mind", ANY, case="resolved"),
        ],
        card=REFUND,
    ),
    Conversation(
        "a subject of the operator's calls a person as well",
        [
            Turn("ann", "@bot hello", ANY),
            Turn("ann", REFUND, ["7 days", CALLED], case="waiting"),
            Turn("staff", "I can do that for you.", case="claimed"),
        ],
        config='bot.escalate = ["refunds"]',
        card=REFUND,
    ),
    Conversation(
        "a direct conversation",
        [
            Turn("ann", "hi", ANY),
            Turn("ann", EXPRESS, "$12"),
            Turn("ann", "what is 12% of 250?", "30"),
            Turn("ann", "can I talk to a person?", CALLED, case="waiting"),
            Turn("ann", "any update?", CALLED, case="waiting"),
        ],
        direct=True,
        card=EXPRESS,
    ),
    Conversation(
        "auto answers an opener, and neither staff nor people's talk",
        [
            Turn("staff", f"Reminder: {PASSWORD} It's on the sign-in page.", how="channel"),
            Turn("bob", "good morning everyone", how="channel"),
            Turn("ann", REFUND, "7 days", how="channel"),
            Turn("ann", "@bob nice, which colour?", how="channel"),
            Turn("bob", EXPRESS, how="channel"),
        ],
        mode="auto",
        never_stored="good morning",
    ),
    Conversation(
        "a log is read, and not kept",
        [
            Turn(
                "ann",
                "@bot what does this mean?",
                "bank refused",
                file=Upload("a.log", LOG.encode()),
            ),
            Turn("ann", EXPRESS, "clip.mp4", file=Upload("clip.mp4", b"x", "video/mp4")),
            Turn("ann", "all sorted now", ANY, case="resolved"),
        ],
        never_stored="cart loaded",
    ),
    Conversation(
        "a colleague points at a screenshot",
        [
            Turn("ann", "", file=SCREEN),
            Turn("bob", "@bot can you look at this?", "charged only once"),
            Turn("ann", "helpful", how="click", case="resolved"),
        ],
    ),
    Conversation(
        "in Korean, called in and solved",
        [
            Turn("ann", "환불은 며칠 이내에 신청해야 하나요?"),
            Turn("staff", "@bot 이거 답변해 줄래?", "7일"),
            Turn("ann", "환불할 수 없는 상품도 있나요?", "기프트 카드"),
            Turn("ann", "해결됐어요", "다", case="resolved"),
        ],
    ),
    Conversation(
        "in Korean, pushback and a hand-off",
        [
            Turn("ann", "@bot 비밀번호를 잊어버렸어요. 어떻게 하나요?", "비밀번호 찾기"),
            Turn("ann", "해 봤는데 안 돼요", "니다", lacks="비밀번호 찾기"),
            Turn("ann", "상담원 연결해 주세요", "담당자", case="waiting"),
            Turn("ann", "아무도 없나요?", "담당자"),
        ],
        card="비밀번호를 잊어버렸어요",
    ),
    Conversation(
        "with a chat model, called in and pushed back",
        [
            Turn("ann", REFUND),
            Turn("staff", "@bot can you answer this?", "You have 7 days"),
            Turn("ann", "that's wrong", ANY, lacks="You have 7 days"),
            Turn("ann", "ok that worked", ANY, case="resolved"),
        ],
        drafts=["You have 7 days from delivery to request a refund [1]."] * 3,
    ),
    Conversation(
        "with a chat model, in Korean, down to a person",
        [
            Turn("ann", "@bot 환불은 며칠 이내에 신청해야 하나요?", "7일 이내에 신청하시면"),
            Turn("ann", "unhelpful", "요", lacks="신청하시면 됩니다", how="click"),
            Turn("ann", "사람이랑 얘기하고 싶어요", "담당자", case="waiting"),
        ],
        drafts=["환불은 상품 수령 후 7일 이내에 신청하시면 됩니다[1]."],
        card="환불은 며칠",
    ),
]


def chat_model(drafts):
    """Passes every draft, and has nothing more to say once they are used up."""
    drafts = iter(drafts)

    def reply(request):
        if "<draft>" in prompt_of(request):
            return {"grounded": True, "relevant": True, "reason": "It is stated."}
        return next(drafts, "NOT_ENOUGH")

    return reply


async def read_here(name, data):
    """A child process would load the readers anew for each file. test_files.py covers that."""
    return await asyncio.to_thread(read_attachment, name, data, ocr_model=None, keep_image=False)


@pytest.mark.parametrize("conversation", CONVERSATIONS, ids=lambda one: one.name)
@pytest.mark.full
async def test_conversation(conversation, chat, idle_bot, sample_index, request):
    bot = idle_bot
    bot.settings["CITEDESK_FILE_SECONDS"] = "80"
    bot.config.write_text(f'channels.default.mode = "{conversation.mode}"\n{conversation.config}')
    if conversation.drafts:
        server = request.getfixturevalue("openai_server")
        server.default = chat_model(conversation.drafts)
        bot.settings |= server.environment
    bot.answerer = build_answerer(load_settings(bot.settings), sample_index)
    await bot.start()
    bot.desk.context.understander = bot.answerer.parts.understander
    bot.desk.context.attachments.reader = read_here

    await Stage(chat, bot, conversation).play()

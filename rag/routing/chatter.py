"""Small talk: a message that is a social formula and nothing else."""

import re
import unicodedata
from difflib import get_close_matches

from rag.routing.filler import FILLER, ONLY_IN_LOOKING_BACK
from rag.routing.formulas import ACKNOWLEDGEMENT, FORMULAS, HINTS, Chatter

LONGEST_SMALL_TALK = 200
MOST_STRANGE_WORDS = 2

_ASKS_ON = re.compile(
    r"(?:^|[,.!?;|] *)(?:(?:and|but|so) )?(?:is|are|was|did|will|would|should|what'?s?|do) \w"
    r"|\bwhen (?:is|are|do|did|will|was)\b"
)
_ASKS_HOW = re.compile(r"\bhow (?:long|much|many|far|soon|to|about|do (?:i|we|you))\b")
_REQUESTS = re.compile(
    r"\b(?:tell|give|show|make|play|write|say|said|please|want|need|can|could|how|what|who|where"
    r"|why|which|but|not|no)\b|(?<!for )(?<!with )\bmy\b|(?<!\bi did)n't|[\d?]"
)
_OFTEN_MISSPELT = ("hello", "thanks", "thank", "appreciate", "grateful", "goodbye", "morning")
_AS_SPOKEN = {
    re.compile(r"\b(do|go|feel|hang|talk|chatt|morn|even)in'?(?!\w)"): r"\1ing",
    re.compile(r"\bhows?(?: are| r)? (?:ya|u)\b"): "how are you",
}
_NAME = re.compile(r"(?<=\w) (?!I\b)[A-Z][a-z]+(?=[!.]*$)|[가-힣]{2,4}님\b|@\w+")
_EMOJI_CODE = re.compile(r":[a-z_+-][a-z0-9_+-]*:|(?<!\S)[:;]-?[)(dp](?!\S)|^\+1$")


def small_talk(text: str) -> Chatter | None:
    if len(text) > LONGEST_SMALL_TALK:
        return None
    text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    return _kind(text) or (_kind(bare) if (bare := _NAME.sub("", text)) != text and bare else None)


def likely_small_talk(text: str) -> Chatter | None:
    """Allows for a nickname or a typo, so it is only for messages that the docs don't cover."""
    if len(text) > LONGEST_SMALL_TALK:
        return None
    words = text.replace("’", "'").lower().split()
    mended = ((get_close_matches(word, _OFTEN_MISSPELT, 1, 0.8) or [word])[0] for word in words)
    return _kind(" ".join(mended), MOST_STRANGE_WORDS)


def is_small_talk(text: str) -> bool:
    return small_talk(text) is not None


def without_formulas(text: str) -> str:
    """In lower case, with a bar in place of each greeting, thanks or goodbye."""
    return _remove_formulas(text.replace("’", "'").lower())[0]


def _remove_formulas(text: str) -> tuple[str, list[Chatter]]:
    kinds = []
    for kind, pattern in FORMULAS.items():
        text, count = pattern.subn("|", text)
        kinds += [kind] * count
    text, acknowledged = ACKNOWLEDGEMENT.subn("|", text)
    return text, ["thanks"] if acknowledged and not kinds else kinds


def _kind(text: str, most_strange: int = 0) -> Chatter | None:
    plain = _EMOJI_CODE.sub("", text.lower())
    for spoken, written in _AS_SPOKEN.items():
        plain = spoken.sub(written, plain)
    if not re.search(r"\w", plain):
        return "thanks" if re.search("[👍🙏❤👌🙌]|\\+1|thumbsup|pray", text) else "hello"
    # Formulas that must end or be the message do so before its punctuation and emoji.
    core = re.sub(r"^\W*(?:why,? (?=hello|hi\b|thank))?|\W+$", "", plain).replace("-", " ")
    rest, kinds = _remove_formulas(core)
    words = re.findall(r"[\w']+", rest)
    strange = sum(word not in FILLER for word in words)
    if strange > most_strange or (strange and kinds and _REQUESTS.search(rest + plain[-1])):
        return None
    if not kinds and (not strange or re.search(r"\byou|\bya\b", core)):
        kinds = [kind for kind, hint in HINTS.items() if hint.search(core)]
        about_the_bot = re.search(r"\byou", core) and not _ASKS_HOW.search(core)
        if kinds[:1] == ["hello"] and about_the_bot and ONLY_IN_LOOKING_BACK.isdisjoint(words):
            return "hello"
    if not kinds or _ASKS_ON.search(rest) or _ASKS_HOW.search(rest):
        return None
    looks_back = kinds[0] != "hello" and "?" not in plain
    if not looks_back and ONLY_IN_LOOKING_BACK.intersection(words):
        return None
    if "?" in plain and kinds[0] in ("thanks", "goodbye") and "hello" not in kinds:
        return None
    return kinds[0]

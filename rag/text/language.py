"""Which language a text is in: by script, then by the commonest words.

No library does this for chat messages. py3langid and lingua take a third of short English ones for
another language, and need 100 MB or more. CLD2 takes half of short Korean ones for English.
"""

import re
import unicodedata

from rag.errors import UsageError
from rag.text.markdown import prose

SAMPLE_CHARACTERS = 1000

LANGUAGE_NAMES = {
    "en": "English",
    "ko": "Korean",
    "ja": "Japanese",
    "zh": "Chinese",
    "es": "Spanish",
    "fr": "French",
    "de": "German",
    "pt": "Portuguese",
    "it": "Italian",
    "nl": "Dutch",
    "ru": "Russian",
    "uk": "Ukrainian",
    "ar": "Arabic",
    "he": "Hebrew",
    "el": "Greek",
    "hi": "Hindi",
    "th": "Thai",
}
CODES_BY_NAME = {name.lower(): code for code, name in LANGUAGE_NAMES.items()}
CODES_BY_NAME |= {"영어": "en", "한국어": "ko"}

_LATIN_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ÿŒœ]+")
_KANA = re.compile(r"[ぁ-ゖァ-ヺ]")
_UKRAINIAN = re.compile(r"[іїєґ]")
# Each match is about one word; scripts without spaces are counted in short runs.
_SCRIPTS = {
    "ko": re.compile(r"[가-힣ㄱ-ㅣ]+"),
    "zh": re.compile(r"[ぁ-ヺー一-鿿]{1,2}"),
    "ru": re.compile(r"[а-яёіїєґ]{2,}"),
    "ar": re.compile(r"[\u0621-\u064a]{2,}"),
    "he": re.compile(r"[\u05d0-\u05ea]{2,}"),
    "el": re.compile(r"[ά-ώ]{3,}"),
    "hi": re.compile(r"[\u0900-\u097f]+"),
    "th": re.compile(r"[\u0e01-\u0e4e]{1,4}"),
}
_KOREAN_SENTENCE = re.compile(r"[가-힣](?:요|까|니다|죠|줘|나|데|지|야|해|돼)[\s?!.~]*$")
_COMMON_WORDS = {
    "en": "the a an is are was do does did how what why where when which who can could i my me we "
    "you your to of in on for with and or not no it this that have has there be if from as at",
    "es": "el los las una es son cómo qué cuál cuánto cuántos cuándo dónde puedo mi mis para por "
    "con del hay está que de la en un se hola gracias tengo quiero adiós",
    "fr": "le les une est sont comment quel quelle quels pourquoi où combien je puis mon mes pour "
    "avec des du pas vous que de la en un et ce bonjour merci dans peut",
    "de": "der die das ein eine einen ist sind wie wo warum wann kann ich mein meine meinen für "
    "mit und nicht gibt zu den dem von auf es habe danke hallo",
    "pt": "uma é são como qual quanto quantos onde posso meu minha para por não você que de em um "
    "da dos olá obrigado obrigada tenho faço está",
    "it": "il gli una è sono quale quanto dove perché posso mio mia con che di la un della ciao "
    "grazie si faccio cosa",
    "nl": "het een zijn hoe wat waar waarom kan ik mijn voor met en niet van de op bedankt heb",
}
_MARKERS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_ENOUGH_ALONE = frozenset(
    "hola gracias adiós bonjour merci danke olá obrigado obrigada grazie bedankt "  # noqa: SIM905
    "cómo cuánto pourquoi combien warum perché waarom".split()
)


def parse_language(typed: str) -> str:
    """The code, given a code or a name."""
    code = CODES_BY_NAME.get(typed.lower(), typed.lower())
    if code not in LANGUAGE_NAMES:
        raise UsageError(f"There is no language {code}. Use {', '.join(LANGUAGE_NAMES)}.")
    return code


def detect_language(text: str, default: str = "en") -> str:
    """An ISO 639-1 code; `default` for a text without words.

    Product names and code are English everywhere, so only English grammar counts for English.
    """
    sample = prose(unicodedata.normalize("NFC", text[:SAMPLE_CHARACTERS]))
    latin = _LATIN_WORD.findall(sample)
    if not sample.isascii() and (language := _by_script(sample.lower(), latin)):
        return language
    return _by_words(latin) if latin else default


def _by_script(text: str, latin: list[str]) -> str | None:
    counts = {language: len(script.findall(text)) for language, script in _SCRIPTS.items()}
    language = max(counts, key=counts.__getitem__)
    if _KOREAN_SENTENCE.search(text) and len(latin) <= 20 * counts["ko"]:
        return "ko"
    if counts[language] <= max(
        sum(word.lower() in _MARKERS["en"] for word in latin) - 0.5, len(latin) / 20
    ):
        return None
    if language == "zh" and _KANA.search(text):
        return "ja"
    return "uk" if language == "ru" and _UKRAINIAN.search(text) else language


def _by_words(words: list[str]) -> str:
    """A capital in mid-sentence marks a name or a code, which is no sign of another language."""
    every = {word.lower() for word in words}
    lower = {word for word in words if word.islower()}
    plain = lower | {words[0].lower()} | (every & _ENOUGH_ALONE) if lower else every
    found = {code: (every if code == "en" else plain) & own for code, own in _MARKERS.items()}
    best = max(found, key=lambda code: len(found[code]))
    # Two letters are as often a language code or a borrowed word: "en", "de", "es".
    is_clear = len(found[best]) >= (2 if any(len(word) > 2 for word in found[best]) else 3)
    return best if is_clear or found[best] & _ENOUGH_ALONE else "en"

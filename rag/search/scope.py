"""Tells a question that is not about the product from one that the docs merely don't cover."""

import re

from rag.search.keywords import wording
from rag.search.meaning import Meaning
from rag.search.ranking import Ranking

NEAR_SIMILARITY = 0.42
FAR_SIMILARITY = 0.22
NEAR_RELEVANCE = -7.0
ANSWERING_RELEVANCE = 4.0
NEAR_MULTILINGUAL_RELEVANCE = 1.0
"""That reranker gives unrelated texts logits up to about 0."""
NEAR_SHARE = 0.2
CLEAR_MARGIN = 0.2
ALIKE = 0.28
"""The similarity from which a question is like one of those below."""

# What people ask of any business, whether or not its help center has a page on it.
_SUPPORT = (
    "Do you support this feature?",
    "Do you support SSO or SAML login?",
    "Do you have a mobile app?",
    "Is there an integration, a plugin or an API?",
    "How much does the plan cost?",
    "Is there a discount or a coupon?",
    "Do you sell this product, and is it in stock?",
    "Where do your products come from, and what are they made of?",
    "Where is your store or office?",
    "Which carrier delivers my order?",
    "How do I get a refund, a repair or a replacement?",
    "Can I pay with this payment method, and get an invoice?",
    "How do I change my account settings?",
    "How do I export or delete my data?",
    "Are you certified for security and privacy compliance?",
    "How do I contact customer support?",
    "The app shows an error and does not work.",
    "How do I install and set it up?",
    "Are you hiring, or do you have a partner program?",
)
_GENERAL = (
    "What is the weather forecast for tomorrow?",
    "Give me a recipe to cook for dinner.",
    "Recommend a good restaurant nearby.",
    "Who won the football game?",
    "What is the capital of that country?",
    "When was this famous person born?",
    "Write me a poem, a story or a joke.",
    "Recommend a movie, a book or a song.",
    "What is in the news about the election?",
    "Explain this fact of science and nature.",
    "What should I do about my headache?",
    "How do I take care of my dog?",
    "Where should I travel on holiday?",
    "Translate this word into Spanish.",
    "Help me with my programming homework.",
    "Which stocks should I invest in?",
)
_CLOCK = (
    "What time is it now in Paris?",
    "Which time zone is that country in?",
    "What day and date is it today?",
)
_GENERAL_IN_KOREAN = re.compile(
    r"날씨|미세먼지|[비눈] 와|레시피|끓이|맛집|메뉴 추천"
    r"|영화|드라마|노래|축구|야구|수도[가는]|대통령|로또|운세|농담"
)


def is_off_topic(ranking: Ranking) -> bool:
    """When unsure it says no, because only then is the question counted as a gap in the docs."""
    if not ranking.best:
        return False
    similarity = max(each.candidate.similarity for each in ranking.best)
    relevance = max(each.relevance for each in ranking.best)
    if ranking.query.language != "en":
        return relevance < NEAR_MULTILINGUAL_RELEVANCE and _is_plainly_general(ranking)
    near = NEAR_MULTILINGUAL_RELEVANCE if ranking.multilingual else NEAR_RELEVANCE
    if similarity >= NEAR_SIMILARITY or relevance >= near:
        return relevance < ANSWERING_RELEVANCE and _asks_the_clock(ranking.meaning, similarity)
    support, general = _likeness(ranking.meaning)
    like_nothing = similarity < FAR_SIMILARITY and support < ALIKE
    return like_nothing or general >= max(support, ALIKE)


def _is_plainly_general(ranking: Ranking) -> bool:
    """Outside English a right passage often has a low similarity, so that proves nothing."""
    passages = [each.passage for each in ranking.best]
    if subject := _GENERAL_IN_KOREAN.search(ranking.query.text):
        return not any(subject[0] in passage.search_text for passage in passages)
    if any(ranking.keywords.share(wording(passage).terms) >= NEAR_SHARE for passage in passages):
        return False
    support, general = _likeness(ranking.meaning)
    return general >= max(support + CLEAR_MARGIN, 2 * ALIKE)


def _asks_the_clock(meaning: Meaning, docs_similarity: float) -> bool:
    """Most docs have a page on dates or time zones, which such a question comes near."""
    return max(meaning.similarities(_CLOCK)) > max(docs_similarity, 2 * ALIKE)


def _likeness(meaning: Meaning) -> tuple[float, float]:
    return max(meaning.similarities(_SUPPORT)), max(meaning.similarities(_GENERAL))

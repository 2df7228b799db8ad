"""Tells a question that is not about the product from one that the docs merely don't cover."""

from rag.search.keywords import wording
from rag.search.ranking import Ranked, Ranking

NEAR_SIMILARITY = 0.42
FAR_SIMILARITY = 0.22
NEAR_RELEVANCE = -7.0
NEAR_MULTILINGUAL_RELEVANCE = 1.0
NEAR_SHARE = 0.2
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


def is_off_topic(ranking: Ranking) -> bool:
    """When unsure it says no, because only then is the question counted as a gap in the docs."""
    if not ranking.best:
        return False
    similarity = max(each.candidate.similarity for each in ranking.best)
    if similarity >= NEAR_SIMILARITY or any(_is_near(each, ranking) for each in ranking.best):
        return False
    support = max(ranking.meaning.similarities(_SUPPORT))
    general = max(ranking.meaning.similarities(_GENERAL))
    like_nothing = similarity < FAR_SIMILARITY and support < ALIKE
    return like_nothing or general >= max(support, ALIKE)


def _is_near(ranked: Ranked, ranking: Ranking) -> bool:
    if not ranking.multilingual:
        return ranked.relevance >= NEAR_RELEVANCE
    # The multilingual reranker gives unrelated texts logits up to about 0.
    shared = ranking.keywords.share(wording(ranked.passage).terms)
    return ranked.relevance >= NEAR_MULTILINGUAL_RELEVANCE or shared >= NEAR_SHARE

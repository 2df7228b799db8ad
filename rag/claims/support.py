"""The soft part of the claim check: sentences whose words the passages don't seem to support."""

from rag.text.terms import terms

_GLUE = frozenset(
    terms(
        """a about above after again all also an and any are as at be because been before being both
        but by can could did do does each for from had has have he her here his how however i if in
        into is it its may me might more most must my no not of on once one only or other our out
        over own same she should so some such than that the their them then there these they this
        those through to too under until up us very was we were what when where which while who
        why will with would you your yes"""
    )
)


def content_terms(text: str) -> set[str]:
    return set(terms(text)) - _GLUE

"""Which addresses count as the place that the operator named."""

from urllib.parse import urlsplit

from rag.urls import web_url


def origin_of(url: str) -> str:
    """As it is spelled, since pages are stored under it: yarl would respell host and port."""
    address = urlsplit(url)
    return f"{address.scheme}://{address.netloc}"


def same_site(url: str, named: str) -> bool:
    """The same host, with or without `www.`, on the same port or on both default ports."""
    site = _site(url)
    return site is not None and site == _site(named)


def within_origin(url: str, named: str) -> bool:
    """As `same_site`, but never from https down to http."""
    return same_site(url, named) and urlsplit(url).scheme in ("https", urlsplit(named).scheme)


def _site(text: str) -> tuple[str, int | None] | None:
    url = web_url(text)
    # Parsers disagree on where the host is in an address with a user or a backslash.
    if url is None or not url.raw_host or {"@", "\\"} & set(url.raw_authority):
        return None
    return url.raw_host.removeprefix("www."), None if url.is_default_port() else url.port

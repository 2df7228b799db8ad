"""Which addresses count as the place that the operator named."""

from urllib.parse import urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    address = urlsplit(url)
    return f"{address.scheme}://{address.netloc}"


def same_site(url: str, named: str) -> bool:
    """The same host, with or without `www.`, on the same port or on both default ports."""
    site = _site(url)
    return site is not None and site == _site(named)


def within_origin(url: str, named: str) -> bool:
    """As `same_site`, but never from https down to http."""
    return same_site(url, named) and urlsplit(url).scheme in ("https", urlsplit(named).scheme)


def _site(url: str) -> tuple[str, int | None] | None:
    try:
        address = urlsplit(url)
        port = None if address.port == _DEFAULT_PORTS[address.scheme] else address.port
        host = (address.hostname or "").encode("idna").decode()
    except (KeyError, ValueError):
        return None
    # Parsers disagree on where the host is in an address with these characters.
    if not host or "@" in address.netloc or "\\" in address.netloc:
        return None
    return host.removeprefix("www."), port

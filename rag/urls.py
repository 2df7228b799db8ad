"""Checking and resolving web addresses."""

import ipaddress
from urllib.parse import urljoin

from yarl import URL


def web_url(text: str, schemes: tuple[str, ...] = ("http", "https")) -> URL | None:
    """None unless it is a whole address: one of the schemes, a host and a usable port."""
    try:
        url = URL(text)
        is_whole = url.scheme in schemes and url.host and " " not in url.host and url.port
    except ValueError:
        return None
    return url if is_whole else None


def require_url(text: str, schemes: tuple[str, ...] = ("http", "https")) -> str:
    """A pydantic validator that keeps the address as it was typed."""
    if web_url(text, schemes) is None:
        starts = " or ".join(f"{scheme}://" for scheme in schemes)
        raise ValueError(f"write a whole address that starts with {starts}")
    return text


def absolute(base: str, target: str) -> str:
    """Empty when `target` is empty or no address at all. Unlike yarl, it keeps the spelling."""
    try:
        return urljoin(base, target.strip()) if target.strip() else ""
    except ValueError:
        return ""


def is_loopback(url: str) -> bool:
    host = URL(url).host or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

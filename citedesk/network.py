"""Proxies and certificates, which HTTP clients read from the process's environment alone."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from rag.errors import UsageError

PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")
CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
MODEL_HUB = ("HF_ENDPOINT", "HF_TOKEN", "HF_HUB_OFFLINE")
LOOPBACK = "localhost,127.0.0.1,::1"


def export_network_settings(env_file: dict[str, str]) -> None:
    """Call it before a client library is imported: some read these only once."""
    for name in (*PROXIES, "NO_PROXY", *CERTIFICATES, *MODEL_HUB):
        if (value := env_file.get(name)) and not _exported(name):
            if name in CERTIFICATES and not Path(value).exists():
                raise UsageError(f"{name}: there is no {value}. Correct it in .env.")
            os.environ[name] = value
    exempt = _exported("NO_PROXY")
    if any(map(_exported, PROXIES)) and exempt != "*" and not exempt.endswith(LOOPBACK):
        os.environ["NO_PROXY"] = os.environ["no_proxy"] = f"{exempt},{LOOPBACK}".lstrip(",")


def proxy_for(url: str) -> str | None:
    """As HTTPS_PROXY, HTTP_PROXY and NO_PROXY say, for a client that does not read them itself."""
    from urllib.request import getproxies, proxy_bypass

    from rag.urls import is_loopback

    parts = urlsplit(url)
    if is_loopback(url) or proxy_bypass(parts.hostname or ""):
        return None
    return getproxies().get(parts.scheme)


def _exported(name: str) -> str:
    return os.environ.get(name.lower()) or os.environ.get(name, "")

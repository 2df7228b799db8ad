import os
import ssl
from pathlib import Path
from urllib.request import proxy_bypass

import certifi
import pytest

from citedesk.network import CERTIFICATES, PROXIES, export_network_settings
from tests.standins.loopback import loopback_only
from tests.standins.website import Website, page


@pytest.fixture(autouse=True)
def no_network_settings(fetched_models, monkeypatch):
    for name in (*PROXIES, "NO_PROXY", *CERTIFICATES):
        for spelling in (name, name.lower()):
            monkeypatch.setenv(spelling, "")  # So that what the test exports is undone.
            monkeypatch.delenv(spelling)


def test_a_proxy_in_env_carries_a_sync(cli):
    with Website() as proxy, loopback_only() as refused:
        proxy.pages["/"] = page("Refunds", "Ask for a refund within 7 days of delivery.")
        Path(".env").write_text(f"http_proxy={proxy.url}\n")
        assert cli("ingest", "http://help.shop.test/").status == 0
    assert "http://help.shop.test/" in [request.target for request in proxy.requests]
    assert refused == []


def test_an_exported_proxy_wins_and_spares_this_machine(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://exported.test")
    export_network_settings({"HTTPS_PROXY": "http://file.test", "NO_PROXY": "wiki.test"})
    assert "HTTPS_PROXY" not in os.environ
    hosts = "localhost", "127.0.0.1", "wiki.test", "shop.test"
    assert [bool(proxy_bypass(host)) for host in hosts] == [True, True, True, False]


def test_certificates_in_env_are_used_or_named_as_missing(cli):
    Path(".env").write_text("SSL_CERT_FILE=missing.pem\n")
    ran = cli("status")
    assert (ran.status, "SSL_CERT_FILE: there is no missing.pem" in ran.err) == (2, True)
    Path(".env").write_text(f"SSL_CERT_FILE={certifi.where()}\n")
    assert cli("status").status == 0
    assert ssl.get_default_verify_paths().cafile == certifi.where()

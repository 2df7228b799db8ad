"""A safety net: refuses every connection that would leave this machine.

`python -m tests.standins.loopback ARGS` runs `citedesk ARGS` under it.
"""

import ipaddress
import runpy
import sys
from contextlib import contextmanager
from functools import cache

_guards = []


def is_loopback(host):
    if isinstance(host, bytes):
        host = host.decode()
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _audit(event, arguments):
    if not _guards or event not in ("socket.getaddrinfo", "socket.connect"):
        return
    if event == "socket.getaddrinfo":
        host = arguments[0]
    else:
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    if host is not None and not is_loopback(host):
        _guards[-1].append(host)
        raise ConnectionRefusedError(f"Tests stay on loopback; refused {host}")


@cache
def _install():
    sys.addaudithook(_audit)  # It cannot be removed, so it is switched instead.


@contextmanager
def loopback_only():
    """Yields the list of hosts that were refused."""
    _install()
    _guards.append([])
    try:
        yield _guards[-1]
    finally:
        _guards.pop()


if __name__ == "__main__":
    with loopback_only():
        runpy.run_module("citedesk", run_name="__main__")

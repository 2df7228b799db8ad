"""A website with ETags, whose pages a test writes into `pages`."""

import hashlib
import mimetypes
from urllib.parse import unquote

from tests.standins.http import Response, StandIn

LOGIN_PAGE = """<html><head><title>Acme</title></head><body><h1>Welcome back</h1>
<form><input name="email"><input type="password"><button>Continue</button></form></body></html>"""
SCRIPT_PAGE = """<html><head><title>Acme</title></head><body><div id="root"></div>
<noscript>Please enable JavaScript.</noscript><script src="/app.js"></script>"""


def page(title, text="", links=(), head=""):
    menu = "".join(f'<a href="{link}">Menu item</a>' for link in links)
    return f"""<!doctype html><html><head><title>{title} | Acme</title>{head}</head><body>
    <nav>{menu}</nav><main><h1>{title}</h1><p>{text or f"All about {title}."}</p></main>
    <footer>Copyright Acme</footer></body></html>"""


class Website(StandIn):
    def __init__(self):
        super().__init__()
        self.pages = {}
        """From a path, with or without its query, to text, bytes or a Response."""

    def sitemap(self, *paths, kind="urlset"):
        tag = "url" if kind == "urlset" else "sitemap"
        urls = (path if "://" in path else self.url + path for path in paths)
        entries = "".join(f"<{tag}><loc>\n {url} </loc></{tag}>" for url in urls)
        namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
        return (
            f'<?xml version="1.0" encoding="UTF-8"?><{kind} xmlns="{namespace}">{entries}</{kind}>'
        )

    def answer(self, request):
        found = self.pages.get(unquote(request.target), self.pages.get(request.path))
        if found is None:
            return Response(404, page("Page not found"), {"Content-Type": "text/html"})
        if isinstance(found, Response):
            return found
        body = found.encode() if isinstance(found, str) else found
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if request.headers["If-None-Match"] == etag:
            return Response(304, headers={"ETag": etag})
        kind = mimetypes.guess_type(request.path)[0] or "text/html"
        return Response(200, body, {"Content-Type": kind, "ETag": etag})

"""A whole web page: its article, its links, and whether it is an article at all."""

import re
from functools import cached_property

from lxml.html import HtmlElement

from ingestion.formats.content import (
    MAX_LISTED,
    Content,
    NeedsJavaScript,
    Resolver,
    Unreadable,
    links_from,
)
from ingestion.formats.html.convert import to_markdown
from ingestion.formats.html.hidden import apply_style_sheets
from ingestion.formats.html.main_content import main_content
from ingestion.formats.html.meaning import UNREAD_ICON
from ingestion.formats.html.tree import drop, parse, words
from ingestion.formats.looks import UNREAD_FRAME
from rag.text.decoding import decode, normalize
from rag.text.markdown import one_line

SHORT_PAGE_CHARACTERS = 600
SHELL_CHARACTERS = 150

_CHARSET = re.compile(rb"""<meta[^>]{0,200}?charset\s*=\s*["']?([\w-]+)""", re.I)
_TITLE_PARTS = re.compile(r" +[|·–—»:-] +")
_LOGIN_TITLE = re.compile(r"(?:please )?(?:sign|log)[ -]?(?:in|on)\b.{0,40}|로그인.{0,12}", re.I)
_LOGIN_DEMAND = re.compile(
    r"(?:sign|log)(?:ged|ed)?[ -]?in (?:is required|required|to (?:continue|view|see|access|read))"
    r"|continue with (?:google|sso|okta|microsoft)|로그인이 필요|로그인 후 이용",
    re.I,
)
_ERROR_TITLE = re.compile(
    r"(?:(?:error |http )?[45]\d\d\W*)?(?:error|(?:page |article |file )?not found|forbidden"
    r"|access denied|unauthori[sz]ed|(?:internal )?server error|bad gateway|too many requests"
    r"|service (?:temporarily )?unavailable|(?:down for|under) maintenance|something went wrong"
    r"|we.ll be (?:right )?back(?: soon)?|just a moment|attention required"
    r"|페이지를 찾을 수 없습니다|(?:서비스|시스템) 점검 ?중(?:입니다)?|)\W*",
    re.I,
)
_SCRIPT_DEMAND = re.compile(r"(?:enable|requires?|turn on) javascript|^loading\W*$|^$", re.I)


class Page:
    def __init__(self, data: bytes, url: str = "", charset: str = "") -> None:
        declared = _CHARSET.search(data[:4096])
        self._root = parse(decode(data, charset or (declared[1].decode() if declared else "")))
        resolve = links_from(url)
        base = self._root.xpath("//base/@href")
        self.resolve = links_from(resolve(base[0])) if base else resolve
        self.links = [url for href in self._root.xpath("//a/@href") if (url := self.resolve(href))]
        self.canonical = self._first_url(self._root.xpath("//link[@rel='canonical']/@href"))
        refresh = self._meta("http-equiv", "refresh")
        self.forwards_to = self._first_url(
            re.findall(r"(?i)^\d\s*;\s*url=['\"]?([^'\"]+)", refresh)
        )
        self.robots = self._meta("name", "robots").lower()

    def content(self, resolve: Resolver | None = None) -> Content:
        """Raises Unreadable for a login page, an error page or an empty shell. Call it once."""
        titles = self._titles
        has_script = bool(self._root.xpath("//script"))
        apply_style_sheets(self._root)
        drop(self._root.xpath("//script|//style|//template|//noscript"))
        main = main_content(self._root)
        asks_password = bool(
            main.xpath(".//input[translate(@type, 'PASWORD', 'pasword')='password']")
        )
        has_form = bool(main.xpath(".//form|.//button|.//input"))
        heading = next(iter(main.xpath(".//h1")), None)
        frames = dict.fromkeys(src.partition("?")[0][:80] for src in main.xpath(".//iframe/@src"))
        text = to_markdown(main, resolve or self.resolve)
        title = words(heading) if heading is not None else ""
        _refuse_non_article(words(main), [title, *titles], asks_password, has_form, has_script)
        unread = (("an icon in a table", "it has no label"),) * (UNREAD_ICON in text)
        unread += tuple((f"frame {src}", UNREAD_FRAME) for src in list(frames)[:MAX_LISTED])
        return Content(normalize(title or next(iter(titles), "")), text, left_out=unread)

    @cached_property
    def _titles(self) -> list[str]:
        """The title without the site's name, then the other parts of it."""
        whole = one_line(self._root.findtext("head/title") or "")
        parts = _TITLE_PARTS.split(whole)
        headings = [text for heading in self._root.iter("h1") if (text := words(heading))]
        return [
            *(text for text in headings if text.split()[0] in parts[0] and text in whole),
            *parts,
        ]

    def _meta(self, attribute: str, value: str) -> str:
        tags: list[HtmlElement] = self._root.xpath(f"//meta[@{attribute}][not(ancestor::noscript)]")
        return " ".join(t.get("content", "") for t in tags if t.get(attribute).lower() == value)

    def _first_url(self, targets: list[str]) -> str:
        return self.resolve(targets[0]) if targets else ""


def _refuse_non_article(
    text: str, titles: list[str], asks_password: bool, has_form: bool, has_script: bool
) -> None:
    """Only a short page is doubted, so that an article about logging in or errors is read."""
    titles = [title for title in titles if title]
    if len(text) < SHORT_PAGE_CHARACTERS:
        named_login = any(map(_LOGIN_TITLE.fullmatch, titles))
        demands_login = len(text) < SHELL_CHARACTERS and _LOGIN_DEMAND.search(text)
        if asks_password or demands_login or (named_login and has_form):
            raise Unreadable("login page")
        if any(map(_ERROR_TITLE.fullmatch, titles)) and len(text) < SHORT_PAGE_CHARACTERS // 2:
            raise Unreadable("error page")
    elif asks_password and any(map(_LOGIN_TITLE.fullmatch, titles)):
        raise Unreadable("login page")
    if has_script and len(text) < SHELL_CHARACTERS and _SCRIPT_DEMAND.search(text):
        raise NeedsJavaScript("needs JavaScript")

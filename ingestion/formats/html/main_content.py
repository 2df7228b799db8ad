"""Finding the article in a page, and clearing away what surrounds it."""

import re

from lxml.html import HtmlElement

from ingestion.formats.html.furniture import furniture
from ingestion.formats.html.tree import drop, having, link_share, words

_ARTICLE_BODIES = (
    "//*[@itemprop='articleBody']",
    *(
        f"//*[{having(name)}]"
        for name in ("theme-doc-markdown", "md-content__inner", "article-body", "markdown-body")
    ),
)
_MAIN = (
    "//main",
    "//*[@role='main']",
    "//article",
    "//*[@id='main-content' or @id='content' or @id='main']",
)
_CHROME_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "toolbar"}
)
# Whole class names, or their last words: `share-settings` and `cookie-policy` are content.
_CHROME_NAME = re.compile(
    r"(?:.*[-_])?(?:nav|navbar|navigation|breadcrumbs?|sidebar|footer|toc|pagination|pager"
    r"|cookie-?(?:banner|consent|notice|bar)|skip-?(?:link|nav)|edit-this-page|social-share"
    r"|share-buttons|related-articles|recent-articles|article-(?:votes|comments|relatives|meta)"
    r"|table-of-contents|feedback-widget|md-feedback|md-source-file|md-content__button|site-header)"
    r"|(?:breadcrumbs|tableOfContents|tocCollapsible|tocMobile|skipToContent)[_\w-]*",
    re.I,
)
# In a page that marks its article, these may be parts of it.
_FRAME_NAME = re.compile(
    r"(?:main|top|sub|search)?[-_]?menu|header|masthead|top-?bar|tagline|logo|copyright"
    r"|nav(?:bar)?[-_]?(?:header|footer|links)",
    re.I,
)


def main_content(root: HtmlElement) -> HtmlElement:
    """The element that holds the article, without navigation. It changes the tree."""
    body = root.find("body")
    main = _only(root, _MAIN, body)
    main = _only(root, _ARTICLE_BODIES, main)
    size = len(words(main))
    drop([e for e in main.iterdescendants() if _is_chrome(e, size, is_whole_page=main is body)])
    drop(furniture(main))
    return main


def _only(root: HtmlElement, paths: tuple[str, ...], otherwise: HtmlElement) -> HtmlElement:
    """The first path with exactly one match; several matches are cards or comments."""
    for path in paths:
        found = [each for each in root.xpath(path) if each.get("hidden") is None]
        if len(found) == 1 and (
            path in _MAIN[:2] or len(words(found[0])) * 5 > len(words(otherwise))
        ):
            return found[0]
    return otherwise


def _is_chrome(element: HtmlElement, main_size: int, is_whole_page: bool) -> bool:
    if element.get("role") == "tablist" or element.xpath(
        "boolean(*[@role='tab' or @role='tablist'])"
    ):
        return False
    if element.tag in ("nav", "dialog") or element.get("role") in _CHROME_ROLES:
        return True
    if element.tag == "footer":
        return not element.xpath("ancestor::blockquote")
    if element.tag == "header":
        return is_whole_page and not element.xpath("ancestor::article|ancestor::section")
    if element.tag == "aside":
        return link_share(element) > 0.5
    names = element.get("class", "").split()
    if element.tag in ("div", "ul", "ol"):
        # An id may just as well be the anchor of a section about sidebars or pagination.
        names += (
            []
            if element.xpath("h2|h3|h4") and link_share(element) < 0.5
            else [element.get("id", "")]
        )
    patterns = [_CHROME_NAME, *[_FRAME_NAME] * (is_whole_page and element.tag != "span")]
    is_named = any(pattern.fullmatch(name) for pattern in patterns for name in names)
    if not is_named or element.xpath("ancestor::pre|.//h1"):
        return False
    # A wrapper such as `with-sidebar` holds the article itself.
    return len(words(element)) * 3 < main_size * 2 or link_share(element) > 0.5

"""JSX components, Liquid tags and shortcodes: their names and props become labels.

What a component draws is up to the site's code, so a label never forms a sentence.
"""

import re

from ingestion.formats.icons import icon_text
from ingestion.formats.markdown.page import GAP, Page
from rag.text.markdown import one_line

Props = dict[str, str]
"""Names are in lower case. A prop without a value is "true"; unnamed ones are "0", "1"…"""

BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_VALUE = rf"""(?:"[^"<]*+"|'[^'<]*+'|"[^"\n]*+"|{BRACES}|(?:[^\s"'<>{{/]|/(?!>))++)"""
ATTRIBUTES = rf"(?:\s++(?:[\w:@#.-]++(?:\s*+=\s*+{_VALUE})?|{BRACES}))*+"
TAG = re.compile(rf"<(/?)([A-Za-z][\w.-]*+)({ATTRIBUTES})\s*+(/?) ?>|</?>")
SHORTCODE = re.compile(r"\{\{[<%]\s*+(/?) *+([\w/.-]*\w)([^{}]{0,2000}?)(/?) ?[>%]\}\}")
LIQUID = re.compile(r"\{%-?\s*+([\w-]++)((?:[^{}]|\{\{[^{}]*+\}\}){0,2000}?)-?%\}")
_PROP = re.compile(rf"""(?:([\w:@.-]++)\s*+=\s*+)?("[^"]*+"|'[^']*+'|{BRACES}|[^\s"'{{=]++)""")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


CALLOUTS = _set("note tip info warning caution danger important hint success attention notice")
_CALLOUT_FRAMES = _set("callout admonition alert aside hint notice pageinfo")
_TITLES = (
    *("title", "label", "header", "heading", "summary", "question", "term", "name", "tabname"),
    *("body", "query", "path", "caption"),
)
_TEXTS = ("description", "text", "content", "subtitle", "message", "tip", "footer")
_DEFAULTS = ("default", "defaultvalue")
_FLAGS = ("required", "optional", "deprecated", "beta", "experimental", "readonly", "nullable")
_LAYOUT = _set(
    """tab tabs item tabpane pane group steps step stepper accordion accordions expandable card
    cards cardpane column columns col row grid frame panel container wrapper provider layout
    section block blocks code details collapse collapsible expand tooltip highlight center tree
    folder file list toc updates update link button span box text view lead cover feature field
    example tile fragment raw rawhtml markdown md head ref figure image img zoom divider spacer
    badge prompt client visibility browser window check"""
)
"""A name that ends so says nothing itself."""
_FURNITURE = _set("cta newsletter advert toc feedback divider spacer br")
_BADGES = _set(
    """required optional deprecated beta alpha preview experimental new only badge plan pro premium
    enterprise business paid free cloud"""
)
_MEDIA = _set("img image figure screenshot video youtube vimeo loom iframe imgproc")
_UNDRAWN = "only the site's own code can draw it"
_UNSHOWN = re.compile(
    r"[:@#]|v-|(?:data|aria)-|on[a-z]|.*(?:class|style|colou?r|icon|width|height|size|align|token"
    r"|secret|password|.key|internal|private|comment|todo)|(?:id|groupid|href|to|url|link|src|img"
    r"|image|alt|cols|variant|theme|target|rel|ref|for|lang|codelang|language|querystring|persist"
    r"|overflow|linenumbers|expandable|shape|actions|rss|markdown|position|open)$"
)


def props_of(text: str, unnamed: bool = False) -> Props:
    """An expression's value is unknown, and left empty, unless it is written out."""
    props: Props = {}
    for at, (name, value) in enumerate(_PROP.findall(text)):
        if not name and not unnamed:
            name, value = value, "true"
        elif value[0] == "{":
            value = value[1:-1].strip()
            if value[:1] == "[" and "{" not in value:
                value = re.sub(r"""["'\[\]]""", "", value)
            elif value[:1] == "<" and "{" not in value:
                value = TAG.sub("", value)
            elif not re.fullmatch(r"""-?[\d.]+|true|false|"[^"]*"|'[^']*'""", value):
                value = ""
        props[name.lower() or str(at)] = value[1:-1] if value[:1] in ("'", '"') else value
    return props


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name).lower()) or [""]


def callout(kind: str, title: str = "") -> str:
    """How every dialect's notes, warnings and tabs begin in plain Markdown."""
    title = title.strip().replace("**", "")
    if kind.lower() not in CALLOUTS or kind.lower() == title.lower():
        return f"**{title}**" if title else ""
    return f"**{kind.capitalize()}: {title}**" if title else f"**{kind.capitalize()}:**"


def label(name: str, props: Props, has_body: bool, page: Page, in_sentence: bool = False) -> str:
    words = words_of(name)
    spoken, props = " ".join(words).capitalize(), {k: one_line(v) for k, v in props.items() if v}
    if _FURNITURE.intersection(words):
        return ""
    if words[-1] in _MEDIA:
        return props.get("caption") or props.get("title") or ""
    drawn = props.get("0") or props.get("name", "") if words == ["icon"] else " ".join(words)
    if not has_body and (symbol := icon_text(drawn)):
        return symbol
    if in_sentence and not has_body and not (_BADGES | CALLOUTS | _CALLOUT_FRAMES) & set(words):
        return props.get("text") or page.leave_out(f"component {name}", _UNDRAWN, GAP)
    kind = words[-1]
    if kind in _CALLOUT_FRAMES:
        kinds = (props.pop(key, "") for key in ("type", "style", "color", "variant", "0"))
        kind = next((each for each in kinds if each.lower() in CALLOUTS), kind)
    elif len(words) > 1 and not has_body:
        kind = ""
    is_layout = words[-1] in _LAYOUT | _CALLOUT_FRAMES or kind.lower() in CALLOUTS
    titles = (*_TITLES, *(("value", "0") if has_body and is_layout else ()))
    title = next((props.pop(key) for key in titles if key in props), "")
    if title and (target := props.get("href") or props.get("to") or props.get("url")):
        title = f"[{title}](<{target}>)"
    if words[0] in ("tab", "tabs", "tabpane"):
        props = {}  # The rest only say which tab opens first.
    elif words[-1] == "badge":
        props.pop("type", None)  # Its colour.
    texts = [props.pop(key) for key in _TEXTS if props.get(key, "true") not in ("true", "false")]
    facts = _facts(props)
    if words[-1] == "tooltip":
        texts = [f"({text})" for text in texts]
    if not has_body and not (title or facts):
        if texts or _BADGES.intersection(words):
            shown = " ".join(texts) or spoken.lower()
            is_badge = _BADGES.intersection(words)
            return f"({shown})" if is_badge else f"{callout(kind)} {shown}".strip()
        return page.leave_out(f"component {name}", _UNDRAWN)
    is_named = (facts and kind.lower() not in CALLOUTS) or not is_layout
    head = callout(kind, title or (spoken if is_named else ""))
    return " ".join(filter(None, (head, facts and f"({facts})", *texts)))


def _facts(props: Props) -> str:
    facts = []
    for name, value in props.items():
        if name in _FLAGS:
            facts += [name] * (value != "false")
        elif name.isdigit():
            facts.append(value)
        elif not _UNSHOWN.match(name) and (value not in ("true", "false") or name in _DEFAULTS):
            facts.append(f"{name}: {value}")
    return ", ".join(facts)

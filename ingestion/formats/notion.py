"""A Notion page's properties and blocks to ordinary HTML."""

from collections.abc import Iterable, Mapping
from html import escape
from itertools import groupby
from typing import Any, Protocol

from ingestion.formats.visibility import is_for_insiders, is_status

Json = Mapping[str, Any]
MAX_DEPTH = 20
MAX_BLOCKS = 20_000

_STYLES = {"code": "code", "bold": "strong", "italic": "em", "strikethrough": "del"}
_LISTS = {"bulleted_list_item": "ul", "to_do": "ul", "numbered_list_item": "ol"}
_FORMS = {
    "paragraph": "<p>{text}</p>{children}",
    **{f"heading_{n}": f"<h{n + 1}>{{text}}</h{n + 1}>{{children}}" for n in (1, 2, 3, 4)},
    **dict.fromkeys(_LISTS, "<li>{text}{children}</li>"),
    **dict.fromkeys(("quote", "callout"), "<blockquote><p>{text}</p>{children}</blockquote>"),
    "toggle": "<details><summary>{text}</summary>{children}</details>",
    **dict.fromkeys(("column_list", "column", "tab", "synced_block"), "{children}"),
    "table": "<table>{children}</table>",
    "table_row": "<tr>{text}</tr>",
    "code": "<pre><code>{text}</code></pre>",
    "equation": "<p><code>{text}</code></p>",
    **dict.fromkeys(("bookmark", "embed", "link_preview", "image", "video"), "<p>{text}</p>"),
}
_NO_TEXT = {"divider", "breadcrumb", "table_of_contents", "template"}
_PAGES_OF_THEIR_OWN = {"child_page", "child_database", "link_to_page"}


class Workspace(Protocol):
    is_internal: bool

    def children(self, block_id: str) -> Iterable[Json]: ...

    def address(self, key: str) -> str:
        """Of a page; empty if this source's readers cannot open it."""

    def shows_original(self, block_id: str) -> bool:
        """A synced copy is blank for whoever cannot open the page of its original."""


class NotionPage:
    def __init__(self, page: Json, workspace: Workspace) -> None:
        self._page, self._workspace = page, workspace
        self._properties: Json = page.get("properties") or {}
        titles = (value for value in self._properties.values() if value.get("type") == "title")
        self.title = "".join(map(property_text, titles))
        self.left_out: dict[str, str] = {}
        self._blocks_read = 0

    def html(self) -> str:
        """A database's row may hold its answer in a property."""
        fields = []
        for name, value in self._properties.items():
            if value.get("type") in ("title", "status") or is_status(name):
                continue
            if is_for_insiders(name) and not self._workspace.is_internal:
                if property_text(value):
                    self.left_out[f"property {name}"] = "named as not public"
            elif shown := self._property(value):
                fields.append(f"<p><strong>{escape(name)}:</strong> {shown}</p>")
        return "".join(fields) + self._children(self._page["id"], depth=1)

    def _property(self, value: Json) -> str:
        if runs := value.get("rich_text"):
            return self._rich(runs)
        words = escape(property_text(value))
        return f'<a href="{words}">{words}</a>' if value.get("url") else words

    def _children(self, block_id: str, depth: int, header: bool = False) -> str:
        if depth > MAX_DEPTH or self._blocks_read > MAX_BLOCKS:
            self.left_out["some blocks"] = f"over {MAX_DEPTH} deep or {MAX_BLOCKS:,} in all"
            return ""
        blocks, pieces = list(self._workspace.children(block_id)), []
        self._blocks_read += len(blocks)
        for tag, group in groupby(blocks, lambda block: _LISTS.get(block.get("type", ""))):
            items = list(group)
            inner = "".join(self._block(one, depth, header and one is blocks[0]) for one in items)
            start = (items[0].get("numbered_list_item") or {}).get("list_start_index") or 1
            pieces.append(f'<{tag} start="{escape(str(start))}">{inner}</{tag}>' if tag else inner)
        return "".join(pieces)

    def _block(self, block: Json, depth: int, is_header: bool) -> str:
        kind = block.get("type", "unsupported")
        body = block.get(kind) or {}
        if kind not in _FORMS:
            if kind not in _NO_TEXT | _PAGES_OF_THEIR_OWN:
                self.left_out[f"{kind} block"] = "not read through Notion's API"
            return ""
        original = (body.get("synced_from") or {}).get("block_id")
        if original and not self._workspace.shows_original(original):
            self.left_out["synced block"] = "its original is on a page that readers cannot open"
            return ""
        children = ""
        if block.get("has_children"):
            header = bool(body.get("has_column_header"))
            children = self._children(original or block["id"], depth + 1, header)
        return _FORMS[kind].format(text=self._text(kind, body, is_header), children=children)

    def _text(self, kind: str, body: Json, is_header: bool) -> str:
        if kind == "table_row":
            tag = "th" if is_header else "td"
            return "".join(f"<{tag}>{self._rich(cell)}</{tag}>" for cell in body.get("cells", ()))
        if kind in ("code", "equation"):
            return escape(body.get("expression") or _plain(body.get("rich_text")))
        words = self._rich(body.get("rich_text") or body.get("caption") or ())
        if url := escape(body.get("url") or ""):
            return f'<a href="{url}">{words or url}</a>'
        if emoji := (body.get("icon") or {}).get("emoji"):
            return f"{escape(emoji)} {words}"
        return {True: "☑ ", False: "☐ ", None: ""}[body.get("checked")] + words

    def _rich(self, runs: Iterable[Json]) -> str:
        return "".join(map(self._run, runs))

    def _run(self, run: Json) -> str:
        words, address = escape(run.get("plain_text") or "").replace("\n", "<br>"), run.get("href")
        mention = run.get("mention") or {}
        if named := mention.get("page") or mention.get("database"):
            address = self._workspace.address(named["id"])
            if not address:  # Its text is the title of a private page.
                self.left_out["mention"] = "it names a page that readers cannot open"
                return "…"
        for style, tag in _STYLES.items():
            if (run.get("annotations") or {}).get(style):
                words = f"<{tag}>{words}</{tag}>"
        return f'<a href="{escape(address)}">{words}</a>' if address else words


def property_text(value: Json) -> str:
    """Empty for people, files, relations and what Notion computes."""
    kind = value.get("type", "")
    content = value.get(kind)
    if kind in ("title", "rich_text"):
        return _plain(content)
    if kind in ("number", "url") and content is not None:
        return str(content)
    if kind == "date" and content:
        days = " – ".join(filter(None, [content.get("start"), content.get("end")]))
        return f"{days} {content.get('time_zone') or ''}".strip()
    if kind == "checkbox":
        return "yes" if content else "no"
    if kind in ("select", "status", "multi_select") and content:
        options = content if isinstance(content, list) else [content]
        return ", ".join(option.get("name", "") for option in options)
    return ""


def _plain(runs: Iterable[Json] | None) -> str:
    return "".join(run.get("plain_text") or "" for run in runs or ())

"""Notion's API, in pages of two."""

import json
import re

from tests.standins.http import StandIn, as_json

TOKEN = "ntn_standin0123456789"


def refusal(status, code):
    return as_json({"object": "error", "status": status, "code": code, "message": code}, status)


def run(words, href=None, mention=None, **annotations):
    kind = {"type": "mention", "mention": {"type": "page", "page": {"id": mention}}}
    common = {"plain_text": words, "href": href, "annotations": annotations}
    return common | (kind if mention else {"type": "text", "text": {"content": words}})


def block(kind, *runs, children=(), **fields):
    rich = [run(one) if isinstance(one, str) else one for one in runs]
    return {"type": kind, kind: fields | ({"rich_text": rich} if rich else {}), "below": children}


class Notion(StandIn):
    environment = {"NOTION_TOKEN": TOKEN}

    def __init__(self):
        super().__init__()
        self.location = f"notion:{self.url}"
        self.pages, self.blocks, self.children = {}, {}, {}
        self.unsearchable = set()

    def add(self, key, title, *blocks, published=True, **properties):
        self.pages[key] = {
            "object": "page",
            "id": key,
            "in_trash": False,
            "url": f"https://www.notion.example/{key}",
            "public_url": f"https://shop.notion.example/{key}" if published else None,
            "properties": {"Name": {"type": "title", "title": [run(title)]}, **properties},
        }
        self._keep(key, blocks, {"type": "page_id", "page_id": key})

    def _keep(self, key, blocks, parent):
        self.children[key] = []
        for n, one in enumerate(blocks):
            fields = {"object": "block", "id": f"{key}-{n}", "parent": parent, **one}
            below = fields.pop("below")
            is_copy = bool(one.get("synced_block", {}).get("synced_from"))
            self.blocks[fields["id"]] = fields | {"has_children": bool(below) or is_copy}
            self.children[key].append(self.blocks[fields["id"]])
            self._keep(fields["id"], below, {"type": "block_id", "block_id": fields["id"]})

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return refusal(401, "unauthorized")
        if not request.headers["Notion-Version"]:
            return refusal(400, "missing_version")
        if (request.method, request.path) == ("POST", "/v1/search"):
            body = json.loads(request.body)
            if body.keys() - {"filter", "page_size", "start_cursor", "sort", "query"}:
                return refusal(400, "validation_error")
            pages = [page for key, page in self.pages.items() if key not in self.unsearchable]
            return _list([page for page in pages if not page["in_trash"]], body)
        found = re.fullmatch(r"/v1/(pages|blocks)/([\w-]+)(/children)?", request.path)
        if request.method != "GET" or not found:
            return refusal(400, "invalid_request_url")
        store = self.children if found[3] else getattr(self, found[1])
        if found[2] not in store:
            return refusal(404, "object_not_found")
        return _list(store[found[2]], request.query) if found[3] else as_json(store[found[2]])


def _list(items, options):
    if int(options.get("page_size", 100)) > 100:
        return refusal(400, "validation_error")
    start = int(options.get("start_cursor", 0))
    more = start + 2 < len(items)
    page = {"results": items[start : start + 2], "next_cursor": str(start + 2) if more else None}
    return as_json({"object": "list", "has_more": more, **page})

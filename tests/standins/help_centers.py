"""Zendesk, Intercom, Freshdesk and Confluence, over the same six articles in pages of three."""

import base64
import json
import re
from dataclasses import dataclass, replace

from tests.standins.http import Response, StandIn, as_json

PAGE_SIZE = 3
NOT_FOUND = as_json({"error": "RecordNotFound"}, 404)
UNAUTHORIZED = as_json({"error": "Couldn't authenticate you"}, 401)


@dataclass
class Article:
    title: str
    body: str | None
    draft: bool = False
    restricted: bool = False
    korean: str = ""
    """The body of its translation."""


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class HelpCenter(StandIn):
    KIND = ""
    LOCALE = "/en"
    SECOND_PAGE = ""
    """What only the address of a listing's second page contains."""
    environment = {}

    def __init__(self):
        super().__init__()
        self.location = f"{self.KIND}:{self.url}"
        self.articles = {
            1: Article(
                "Refunds", "<p>Refunds take 7 days.</p>", korean="<p>환불은 7일 걸립니다.</p>"
            ),
            2: Article("Launch plan", "<p>The launch is in May.</p>", draft=True),
            3: Article("Discount codes", "<p>Staff get code OTTER.</p>", restricted=True),
            4: Article("Placeholder", None),
            5: Article("Shipping", "<p>Parcels leave within 2 days.</p>"),
            6: Article("Warranty", "<p>The warranty lasts 3 years.</p>"),
        }

    def id_of(self, number):
        return f"{number}{self.LOCALE}"


def _page(items, start):
    """A page, and where the next one starts."""
    return items[start : start + PAGE_SIZE], start + PAGE_SIZE < len(items) and start + PAGE_SIZE


class Zendesk(HelpCenter):
    KIND, LOCALE, SECOND_PAGE = "zendesk", "/en-us", "page[after]"
    environment = {"ZENDESK_CLIENT_ID": "bot", "ZENDESK_CLIENT_SECRET": "zendesk-secret"}
    TOKEN = "zendesk-access-token"
    requires_login = False

    def answer(self, request):
        if (request.method, request.path) == ("POST", "/oauth/tokens"):
            grant = json.loads(request.body)
            given = (
                grant["grant_type"],
                grant["client_id"],
                grant["client_secret"],
                grant["scope"],
            )
            is_right = given == ("client_credentials", "bot", "zendesk-secret", "read")
            return as_json({"access_token": self.TOKEN}) if is_right else UNAUTHORIZED
        credential = request.headers["Authorization"]
        if credential != f"Bearer {self.TOKEN}" and (credential or self.requires_login):
            return UNAUTHORIZED
        if request.path == "/api/v2/help_center/locales":
            return as_json({"locales": ["en-us", "ko"], "default_locale": "en-us"})
        route = re.fullmatch(
            r"/api/v2/help_center/(?:(en-us|ko)/)?articles(?:/(\d+))?", request.path
        )
        if not route:
            return NOT_FOUND
        items = self._items(route[1] or "en-us")
        visible = [i for i in items if credential or not (i["draft"] or i["user_segment_id"])]
        if route[2]:
            item = next((item for item in items if item["id"] == int(route[2])), None)
            return (
                as_json({"article": item})
                if item in visible
                else UNAUTHORIZED
                if item
                else NOT_FOUND
            )
        if not 0 < int(request.query.get("page[size]", 0)) <= 100:
            return as_json({"error": "InvalidPaginationParameter"}, 400)
        articles, more = _page(visible, int(request.query.get("page[after]", "=0")[1:]))
        following = f"{self.url}{request.path}?page%5Bsize%5D=100&page%5Bafter%5D=%3D{more}"
        meta = {"has_more": bool(more), "after_cursor": f"={more}"}
        return as_json({"articles": articles, "meta": meta, "links": {"next": following}})

    def _items(self, locale):
        return [
            {
                "id": number,
                "locale": locale,
                "title": article.title,
                "body": article.korean if locale == "ko" else article.body,
                "html_url": f"{self.url}/hc/{locale}/articles/{number}",
                "draft": article.draft,
                "user_segment_id": 77 if article.restricted else None,
                "user_segment_ids": [77] if article.restricted else [],
            }
            for number, article in self.articles.items()
            if locale != "ko" or article.korean
        ]


class Intercom(HelpCenter):
    KIND, SECOND_PAGE = "intercom", "starting_after"
    environment = {"INTERCOM_TOKEN": "intercom-token"}
    next_as_address = False
    names_audience = True
    """The API's description allows null, and does not say what that means."""

    def __init__(self):
        super().__init__()
        self.kept_from_bots = set()
        """Pairs of an article's number and a locale."""

    def answer(self, request):
        if page := re.fullmatch(r"/\w+/articles/(\d+)", request.path):
            assert not request.headers["Authorization"]
            article = self.articles[int(page[1])]
            return Response(200, f"<h1>{'Log in' if article.restricted else article.title}</h1>")
        if request.headers["Authorization"] != "Bearer intercom-token":
            return as_json({"type": "error.list", "errors": [{"code": "unauthorized"}]}, 401)
        if request.path != "/articles":
            return NOT_FOUND
        items = [self._item(number, article) for number, article in self.articles.items()]
        if request.headers["Intercom-Version"] != "2.16":
            for item in items:
                del item["help_center_audience"]
        data, more = _page(items, int(request.query.get("starting_after", 0)))
        following = {"per_page": PAGE_SIZE, "starting_after": str(more)}
        if self.next_as_address:
            following = f"{self.url}/articles?starting_after={more}"
        pages = {"type": "pages", "next": following if more else None}
        return as_json({"type": "list", "data": data, "total_count": len(items), "pages": pages})

    def _item(self, number, article):
        def content(locale, body):
            state = "draft" if article.draft else "published"
            url = f"{self.url}/{locale}/articles/{number}"
            fields = {"title": article.title, "body": body, "state": state, "url": url}
            return fields | {"ai_chatbot_availability": (number, locale) not in self.kept_from_bots}

        audience = "restricted" if article.restricted else "everyone"
        translations = {"en": content("en", article.body), "de": None}
        translations["ko"] = content("ko", article.korean) if article.korean else None
        return {
            "id": str(number),
            **translations["en"],
            "default_locale": "en",
            "help_center_audience": audience if self.names_audience else None,
            "translated_content": {"type": "article_translated_content", **translations},
        }


class Freshdesk(HelpCenter):
    """Restricted articles are in folder 21, which is open itself but inside the agents' 20."""

    KIND, SECOND_PAGE = "freshdesk", "&page=2"
    environment = {"FRESHDESK_API_KEY": "freshdesk-key"}
    FIXED = {
        "categories": [{"id": 1, "visible_in_portals": [9]}],
        "categories/1/folders": [
            {"id": 10, "visibility": 1, "sub_folders_count": 0},
            {"id": 20, "visibility": 3, "sub_folders_count": 1},
        ],
        "folders/20/subfolders": [{"id": 21, "visibility": 1, "parent_folder_id": 20}],
        "folders/20/articles": [],
    }

    is_custom_domain = False
    """Which serves the portal, but not the API."""

    def answer(self, request):
        if self.is_custom_domain:
            return Response(404, "<h1>The page you were looking for doesn't exist</h1>")
        if request.headers["Authorization"] != basic("freshdesk-key", "X"):
            return as_json({"code": "invalid_credentials"}, 401)
        if request.path == "/api/v2/settings/helpdesk":
            return as_json({"primary_language": "en", "portal_languages": ["ko"]})
        if int(request.query.get("per_page", 30)) > 100:
            return as_json({"description": "Validation failed"}, 400)
        path = request.path.removeprefix("/api/v2/solutions/")
        if path in self.FIXED:
            return as_json(self.FIXED[path])
        if not (route := re.fullmatch(r"folders/(10|21)/articles(/ko)?", path)):
            return NOT_FOUND
        items = [
            {
                "id": number,
                "title": article.title,
                "description": article.korean if route[2] else article.body,
                "status": 1 if article.draft else 2,
            }
            for number, article in self.articles.items()
            if article.restricted == (route[1] == "21") and (article.korean or not route[2])
        ]
        number = int(request.query.get("page", 1))
        articles, more = _page(items, (number - 1) * PAGE_SIZE)
        link = f'<{self.url}{request.path}?per_page=100&page={number + 1}>; rel="next"'
        return as_json(articles, headers={"Link": link} if more else None)


class Confluence(HelpCenter):
    KIND, LOCALE, SECOND_PAGE = "confluence", "", "cursor="
    environment = {"CONFLUENCE_EMAIL": "bot@example.com", "CONFLUENCE_API_TOKEN": "wiki-token"}
    is_open = True
    """Whether anonymous visitors may see the space."""
    lists_restricted_pages = False
    has_scoped_token = False
    """Such a token works only at the gateway, where nobody is anonymous."""
    GATEWAY = "/ex/confluence/0a1b-2c3d"

    def __init__(self):
        super().__init__()
        self.parents = {}
        """A parent that is not an article is a folder, a draft or in the trash: it answers 404."""

    def answer(self, request):
        credential = request.headers["Authorization"]
        if credential not in (None, basic("bot@example.com", "wiki-token")):
            return UNAUTHORIZED
        is_gateway = request.path.startswith(self.GATEWAY)
        if is_gateway != bool(credential) and (is_gateway or self.has_scoped_token):
            return UNAUTHORIZED
        request = replace(request, target=request.target.removeprefix(self.GATEWAY))
        sees_space = credential or self.is_open
        sees_all = credential or self.lists_restricted_pages
        visible = {
            n: a for n, a in self.articles.items() if sees_space and (sees_all or not a.restricted)
        }
        if request.path == "/wiki/api/v2/spaces":
            is_asked = "HELP" in request.query.get("keys", "HELP").split(",")
            spaces = (
                [{"id": "7", "key": "HELP", "type": "global"}] if sees_space and is_asked else []
            )
            return as_json({"results": spaces, "_links": {"base": f"{self.url}/wiki"}})
        if request.path == "/wiki/api/v2/spaces/7/pages" and sees_space:
            return self._pages(request, visible)
        route = re.fullmatch(
            r"/wiki/api/v2/pages/(\d+)|/wiki/rest/api/content/(\d+)/restriction/byOperation/read",
            request.path,
        )
        if not route or not (article := visible.get(int(route[1] or route[2]))):
            return NOT_FOUND
        groups = [{"name": "staff"}] if article.restricted else []
        restrictions = {"user": {"results": []}, "group": {"results": groups}}
        return as_json(
            {"id": route[1], "status": "current"} if route[1] else {"restrictions": restrictions}
        )

    def _pages(self, request, visible):
        has_body = request.query.get("body-format") == "storage"
        items = [
            {
                "id": str(number),
                "status": "draft" if article.draft else "current",
                "title": article.title,
                "parentId": self.parents.get(number),
                "body": {"storage": {"value": article.body}} if has_body and article.body else None,
                "_links": {"webui": f"/spaces/HELP/pages/{number}"},
            }
            for number, article in visible.items()
            if not (article.draft and request.query.get("status") == "current")
        ]
        results, more = _page(items, int(request.query.get("cursor", 0)))
        following = f"{request.target.partition('&cursor')[0]}&cursor={more}"
        return as_json({"results": results, "_links": {"next": following} if more else {}})

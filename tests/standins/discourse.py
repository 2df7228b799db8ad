"""A Discourse forum with the Solved plug-in, in pages of two topics and of three posts."""

import re
from dataclasses import dataclass, field

from tests.standins.http import Response, StandIn, as_json

KEY = "discourse-key-0123"
CATEGORIES = [
    {"id": 1, "slug": "support", "read_restricted": False},
    {"id": 2, "slug": "guides", "read_restricted": False},
    {"id": 3, "slug": "staff", "read_restricted": True},
    {"id": 4, "slug": "billing", "read_restricted": False, "parent_category_id": 2},
]
FORBIDDEN = as_json({"errors": ["Not permitted."], "error_type": "invalid_access"}, 403)
NOT_FOUND = as_json({"errors": ["Not found."], "error_type": "not_found"}, 404)


@dataclass
class Topic:
    title: str
    posts: list
    """Each is its HTML, or a dict of its fields."""
    category: int = 1
    solutions: list = field(default_factory=list)
    visible: bool = True


class Discourse(StandIn):
    environment = {"DISCOURSE_API_KEY": KEY}
    requires_login = False
    allows_several_solutions = True

    def __init__(self):
        super().__init__()
        self.location = f"discourse:{self.url}"
        self.topics = {}

    def answer(self, request):
        key = request.headers["Api-Key"]
        if (key or self.requires_login) and not (key == KEY and request.headers["Api-Username"]):
            return FORBIDDEN
        path = request.path.removesuffix(".json")
        if path == request.path and request.headers["Accept"] != "application/json":
            return Response(200, "<html>The forum</html>", {"Content-Type": "text/html"})
        categories = [one for one in CATEGORIES if key or not one["read_restricted"]]
        open_ids = {one["id"] for one in categories}
        if path == "/site":
            return as_json({"categories": categories})
        if path == "/latest":
            return self._list(request, path, open_ids)
        if (found := re.fullmatch(r"/c/[\w-]+/(\d+)", path)) and int(found[1]) in open_ids:
            below = {c["id"] for c in categories if c.get("parent_category_id") == int(found[1])}
            return self._list(request, path, {int(found[1]), *below})
        found = re.fullmatch(r"/t/(\d+)|/posts/by_number/(\d+)/(\d+)", path)
        if not found or not (topic := self.topics.get(int(found[1] or found[2]))):
            return NOT_FOUND
        if topic.category not in open_ids:
            return FORBIDDEN
        posts = [
            {"post_number": n, "post_type": 1, "hidden": False, "staff": False, "wiki": False}
            | (post if isinstance(post, dict) else {"cooked": post})
            for n, post in enumerate(topic.posts, 1)
        ]
        if found[3]:
            return as_json(posts[int(found[3]) - 1])
        whole = self._summary(int(found[1])) | {"post_stream": {"posts": posts[:3]}}
        if accepted := [{"post_number": n} for n in topic.solutions]:
            several = self.allows_several_solutions
            whole |= {"accepted_answers": accepted} if several else {"accepted_answer": accepted[0]}
        return as_json(whole)

    def _summary(self, number):
        topic = self.topics[number]
        return {
            "id": number,
            "title": topic.title,
            "slug": re.sub(r"\W+", "-", topic.title.lower()).strip("-"),
            "archetype": "regular",
            "visible": topic.visible,
            "category_id": topic.category,
        }

    def _list(self, request, path, categories):
        only_solved, page = request.query.get("solved") == "yes", int(request.query.get("page", 0))
        topics = [
            self._summary(number) | {"has_accepted_answer": bool(topic.solutions)}
            for number, topic in self.topics.items()
            if topic.visible and topic.category in categories
            if topic.solutions or not only_solved
        ]
        listing = {"topics": topics[2 * page : 2 * page + 2]}
        if listing["topics"][1:]:
            listing["more_topics_url"] = f"{path}?page={page + 1}" + "&solved=yes" * only_solved
        return as_json({"topic_list": listing})

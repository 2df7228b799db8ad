"""A Discourse forum: accepted solutions, and what staff wrote in the chosen categories.

A question is no evidence, so of a solved topic only the title and the solution are kept. Unless
the source is internal it is read anonymously, and Discourse itself decides what is public.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import closing
from urllib.parse import quote

from bs4 import BeautifulSoup

from ingestion.sources.base import Failed, Incomplete, Private, Skipped, SourceError
from ingestion.sources.http import Reply
from ingestion.sources.services.api import Api, ApiError, Json, link, objects, part
from ingestion.sources.services.articles import Article, HelpCenter, Listed, carrying_on, text

_REGULAR_POST = 1
_ADVICE = (
    "A forum that needs a login is read only by an internal source, with DISCOURSE_API_KEY and "
    "DISCOURSE_API_USERNAME."
)


class DiscourseSource(HelpCenter):
    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        with closing(Api("Discourse", self.base, self.limits, _ADVICE)) as api:
            if self.spec.internal and self.login.secret:
                api.client.authorize(self.login.secret, "Api-Key")
                api.client.authorize(self.login.user, "Api-Username")
            try:
                yield from self._topics(api, known)
            except ApiError as error:
                if error.status == 403 and not self.spec.internal:
                    yield from (Private(key, "the forum now needs a login") for key in known)
                raise

    def _topics(self, api: Api, known: Collection[str]) -> Iterator[Listed]:
        categories = objects(api.object("/site.json").get("categories"))
        chosen = [one for one in categories if one.get("slug") in self.spec.spaces]
        for slug in sorted(set(self.spec.spaces) - {one["slug"] for one in chosen}):
            yield Incomplete(f"Discourse shows no category {slug}. Name one as its address does.")
        ids = {one.get("id") for one in chosen}
        ids |= {one.get("id") for one in categories if one.get("parent_category_id") in ids}
        paths = [f"/c/{quote(one['slug'])}/{one.get('id')}.json" for one in chosen]
        seen: set[str] = set()

        def listed(path: str) -> Iterator[Listed]:
            for topic in api.listing(path, "topic_list.topics", _next_page):
                key = str(topic["id"])
                if key not in seen and (chosen or topic.get("has_accepted_answer")):
                    seen.add(key)
                    yield self._topic(api, key, ids)

        for path in paths if self.spec.spaces else ["/latest.json?solved=yes"]:
            yield from carrying_on(listed(path))
        # A topic that is bumped meanwhile moves to a page already read; a hidden one just goes.
        for key in sorted(set(known) - seen):
            yield self._topic(api, key, ids)
        if not (seen or known or self.spec.spaces):
            raise SourceError("Discourse shows no solved topic. Choose categories with --category.")

    def _topic(self, api: Api, key: str, categories: Collection[object]) -> Listed:
        try:
            topic = api.optional(f"/t/{quote(key)}.json", (403, 404, 410))
            if topic.get("archetype") != "regular" or not topic.get("visible"):
                return Private(key, "unlisted, hidden or deleted")
            if self.spec.spaces and topic.get("category_id") not in categories:
                return Private(key, "not in a chosen category")
            solutions = _solutions(api, key, topic)
        except ApiError as error:
            return Failed(key, str(error))
        opening = objects(part(topic, "post_stream").get("posts"))[:1]
        guides = [one for one in opening if one.get("staff") or one.get("wiki")]
        if not (posts := solutions or (guides if self.spec.spaces else [])):
            return Skipped(key, "not solved, and no guide by staff", drop=True)
        if not (posts := list(filter(_is_shown, posts))):
            return Private(key, "its answer is hidden")
        url = f"{api.base}/t/{quote(text(topic.get('slug'))) or '-'}/{key}"
        url += f"/{posts[0].get('post_number')}" if solutions else ""
        return Article(key, text(topic.get("title")), "".join(map(_own_words, posts)), url)


def _solutions(api: Api, key: str, topic: Json) -> list[Json]:
    """Newer forums allow several. A topic's reply holds only its first posts."""
    accepted = objects(topic.get("accepted_answers") or [topic.get("accepted_answer")])
    at_hand = objects(part(topic, "post_stream").get("posts"))
    posts = {post.get("post_number"): post for post in at_hand}
    return [
        posts.get(number) or api.optional(f"/posts/by_number/{quote(key)}/{number}.json")
        for number in (answer.get("post_number") for answer in accepted)
        if isinstance(number, int)
    ]


def _is_shown(post: Json) -> bool:
    """Whispers to staff have another type."""
    is_withdrawn = any(post.get(mark) for mark in ("hidden", "deleted_at", "user_deleted"))
    return post.get("post_type") == _REGULAR_POST and not is_withdrawn


def _own_words(post: Json) -> str:
    """A quotation is often the very thing that the solution corrects."""
    tree = BeautifulSoup(text(post.get("cooked")), "html.parser")
    for title in tree.select("aside.onebox article :is(h3, h4):has(a)"):
        if article := title.find_parent("article"):
            title.name = "p"
            article.insert_after(title)
    for box in tree.select(".chcklst-box"):
        box.replace_with("☑" if "checked" in box.get_attribute_list("class") else "☐")
    for image in tree.select("img.emoji"):
        image.replace_with(_emoji(str(image.get("alt") or image.get("title") or "")))
    for foreign in tree.select("aside.quote, aside.onebox article, .lightbox-wrapper .meta"):
        foreign.decompose()
    for preview in tree.select("aside.onebox, aside.onebox header"):
        preview.name = "div"
    return str(tree)


def _emoji(shortcode: str) -> str:
    """Without its skin tone, as in `:+1:t3:`. A forum's own emoji keeps its name."""
    import emoji  # Its table takes a while to load.

    return emoji.emojize(re.sub(r"(?<=:)t[1-6]:$", "", shortcode), language="alias")


def _next_page(page: Json, reply: Reply) -> str:
    return link(reply, part(page, "topic_list").get("more_topics_url"))

"""A JSON API, with errors that tell the operator what to do."""

import base64
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ingestion.sources.base import SourceError
from ingestion.sources.http import Client, FetchError, LeavesOrigin, Reply
from ingestion.sources.limits import Limits
from rag.urls import absolute

Json = dict[str, Any]
REFUSED = (401, 403)
NOT_FOR_US = (401, 403, 404)


class ApiError(SourceError):
    def __init__(self, message: str, status: int = 0, is_passing: bool = False) -> None:
        super().__init__(message)
        self.status = status
        """0 unless the service gave a considered answer, such as 401 or 404."""
        self.is_passing = is_passing


@dataclass(frozen=True, slots=True)
class Login:
    """Empty for anonymous reading."""

    token: str = field(default="", repr=False)
    user: str = ""
    """An account's email address, or an OAuth client's id."""
    secret: str = field(default="", repr=False)
    """That user's."""


class Api:
    def __init__(
        self,
        service: str,
        base: str,
        limits: Limits,
        advice: str,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """`advice` says what to do when the service refuses."""
        self.base = base.rstrip("/")
        self.client = Client(base, limits, {"Accept": "application/json", **(headers or {})})
        self._service = service
        self._advice = advice

    def close(self) -> None:
        self.client.close()

    def object(self, path: str, post: Json | None = None) -> Json:
        reply = self.reply(path, post)
        value = self._json(reply)
        if not isinstance(value, dict):
            raise self._unexpected(reply)
        return value

    def optional(self, path: str, statuses: Collection[int] = NOT_FOR_US) -> Json:
        """An empty object where the service answers with one of these statuses."""
        try:
            return self.object(path)
        except ApiError as error:
            if error.status not in statuses:
                raise
            return {}

    def listing(
        self, path: str, key: str, next_page: Callable[[Any, Reply], str]
    ) -> Iterator[Json]:
        """The items under the dotted `key`, or in a bare array, on every page. May raise midway."""
        visited: set[str] = set()
        while path:
            if path in visited or len(visited) >= self.client.limits.pages:
                raise ApiError(f"{self._service}'s listing does not end.")
            visited.add(path)
            reply = self.reply(path)
            page = self._json(reply)
            *outer, name = key.split(".")
            items = part(page, *outer).get(name) if key else page
            if not isinstance(items, list) or not all(part(item).get("id") for item in items):
                raise self._unexpected(reply)
            yield from items
            path = next_page(page, reply)

    def reply(self, path: str, post: Json | None = None) -> Reply:
        """`path` is below the base, or a whole address on its origin."""
        url = self.base + path if path.startswith("/") else path
        try:
            reply = self.client.fetch(url, json=post) if post else self.client.follow(url)
        except FetchError as error:
            raise ApiError(
                f"{self._service} at {url.partition('?')[0]}: {error}.",
                is_passing=not isinstance(error, LeavesOrigin),
            ) from None
        if reply.status != 200 and not (post and reply.status == 201):
            raise self.failure(reply)
        return reply

    def failure(self, reply: Reply) -> ApiError:
        message = f"{self._service} answered {reply.problem} at {reply.url.partition('?')[0]}."
        if reply.is_temporary_failure:
            return ApiError(f"{message} Try again later.", is_passing=True)
        advice = self._advice if reply.status in REFUSED else "Check the address."
        return ApiError(f"{message} {advice}", reply.status)

    def _json(self, reply: Reply) -> Any:
        try:
            return json.loads(reply.body)
        except (ValueError, RecursionError):
            raise self._unexpected(reply) from None

    def _unexpected(self, reply: Reply) -> ApiError:
        where = reply.url.partition("?")[0]
        return ApiError(f"{where} did not answer as {self._service}'s API does. Check the address.")


def part(value: Any, *keys: str) -> Json:
    """The object under these keys; an empty one where the reply has null or something else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def link(reply: Reply, target: Any) -> str:
    return absolute(reply.url, target) if isinstance(target, str) else ""


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()

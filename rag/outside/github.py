"""Finding public repositories through GitHub's API."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, Field

from rag.remote import Remote, RemoteError

CANDIDATES = 5
MAX_KEYWORDS = 200
"""Characters; GitHub refuses a query over 256."""

_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}/[A-Za-z0-9_.-]{0,99}[A-Za-z0-9_-]"
_LINK = re.compile(rf"(?<![\w.-])(?:www\.)?github\.com/({_NAME})")
_BARE = re.compile(rf"(?<![A-Za-z0-9_/.:-])({_NAME})(?![A-Za-z0-9_/-])")
_NOT_OWNERS = frozenset({"topics", "orgs", "features", "marketplace", "sponsors", "collections"})


class Repository(BaseModel, frozen=True):
    full_name: str = Field(pattern=rf"^{_NAME}$")
    private: bool
    description: str | None = None


class _Listing(BaseModel):
    items: list[Repository]


def linked_repositories(text: str) -> list[str]:
    names = (name.removesuffix(".git") for name in _LINK.findall(text))
    return list(dict.fromkeys(name for name in names if name.split("/")[0] not in _NOT_OWNERS))


def named_repositories(text: str) -> list[str]:
    """Links, or else what looks like owner/name."""
    return linked_repositories(text) or _BARE.findall(text)


class GitHub:
    """Offers only public repositories: the operator's token may well open private ones."""

    def __init__(self, url: str, token: str | None, owners: Sequence[str] = ()) -> None:
        headers = {"Accept": "application/vnd.github+json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        fixes = {
            401: "Check GITHUB_TOKEN.",
            403: "Its rate limit may be used up; GITHUB_TOKEN raises it.",
            422: "Check CITEDESK_GITHUB_OWNERS.",
        }
        self._remote = Remote("GitHub", url, headers, fixes)
        self._owners = owners

    async def look_up(self, names: Sequence[str]) -> list[Repository]:
        """Those that exist and may be read. Raises RemoteError."""
        found = []
        for name in [name for name in names if self._listed(name)][:CANDIDATES]:
            try:
                found.append(await self._remote.fetch(f"/repos/{name}", Repository))
            except RemoteError as error:
                if error.status not in (404, 451):
                    raise
        return self._allowed(found)

    async def search(self, keywords: str) -> list[Repository]:
        """Raises RemoteError."""
        # Words only, in lower case: the asker's text must not become a qualifier or an operator.
        words = " ".join(re.findall(r"\w[\w.+#-]*", keywords.lower()))[:MAX_KEYWORDS]
        if not words:
            return []
        query = " ".join([words, "is:public", *(f"user:{owner}" for owner in self._owners)])
        listing = await self._remote.fetch(
            "/search/repositories", _Listing, params={"q": query, "per_page": CANDIDATES}
        )
        return self._allowed(listing.items)

    def _allowed(self, repositories: Sequence[Repository]) -> list[Repository]:
        """A name may have led to a repository that has since moved to another owner."""
        return [r for r in repositories if not r.private and self._listed(r.full_name)]

    def _listed(self, name: str) -> bool:
        return not self._owners or name.split("/")[0].lower() in self._owners

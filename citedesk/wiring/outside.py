"""Builds the outside subgraph and the services behind it."""

from citedesk.settings import Settings
from citedesk.wiring.repositories import build_repository_cache
from rag.drafts.writer import Writer
from rag.outside.branch import OutsideBranch
from rag.outside.github import GitHub
from rag.outside.scout import Scout
from rag.outside.web import Searxng, Tavily, WebSearch
from rag.search.results import Searcher


def build_outside_branch(
    settings: Settings, searcher: Searcher, writer: Writer | None
) -> OutsideBranch:
    token = settings.github_token.get_secret_value() if settings.github_token else None
    github = GitHub(settings.github_api_url, token, settings.github_owners)
    return OutsideBranch(
        frozenset(settings.outside),
        searcher=searcher,
        writer=writer,
        web=_web_search(settings),
        scout=Scout(github, build_repository_cache(settings), settings.repository_seconds),
        threshold=settings.direct_threshold,
    )


def _web_search(settings: Settings) -> WebSearch | None:
    if key := settings.tavily_api_key:
        return Tavily(settings.tavily_api_url, key.get_secret_value(), settings.web_domains)
    return Searxng(settings.searxng_url, settings.web_domains) if settings.searxng_url else None

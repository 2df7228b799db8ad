import re
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from citedesk.settings.group import CommaList, SettingsGroup, WebAddress
from citedesk.settings.storage import UserPath

OUTSIDE = ("direct", "web", "github")


def _outside(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if name.lower() not in OUTSIDE:
            raise ValueError(f"{name} is not one of {', '.join(OUTSIDE)}")
    return tuple(name.lower() for name in names)


def _domains(names: tuple[str, ...]) -> tuple[str, ...]:
    domains = tuple(re.sub(r"^(https?://|\*\.)|/$", "", name.lower()) for name in names)
    for domain in domains:
        if not re.fullmatch(r"[\w.-]+", domain):
            raise ValueError(f"{domain} is not a domain such as docs.example.com")
    return domains


def _owners(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if not re.fullmatch(r"[\w-]+", name):
            raise ValueError(f"{name} is not the name of a GitHub user or organisation")
    return tuple(name.lower() for name in names)


class BeyondSettings(SettingsGroup):
    """Tools, outside answers and quizzes"""

    places: UserPath | None = Field(
        default=None, description="A CSV of places for the nearest-place tool."
    )
    place_words: CommaList = Field(
        default=(),
        description="What people call those places, such as pharmacy,약국. Default: common words.",
    )
    geocoder_url: WebAddress | None = Field(
        default=None,
        description="A Nominatim-compatible geocoder, for locations that the CSV does not name.",
    )
    tool_seconds: float = Field(default=15, gt=0, description="How long one tool call may take.")
    outside: Annotated[CommaList, AfterValidator(_outside)] = Field(
        default=(),
        description="Where answers may come from when the docs have none: direct,web,github.",
    )
    direct_threshold: int = Field(
        default=100,
        ge=1,
        le=100,
        description="The certainty, from 1 to 100, at which the model answers by itself.",
    )
    tavily_api_key: SecretStr | None = Field(
        default=None, alias="TAVILY_API_KEY", description="Web search through Tavily."
    )
    tavily_api_url: WebAddress = Field(
        default="https://api.tavily.com",
        alias="TAVILY_API_URL",
        description="Tavily's address, for proxies and tests.",
    )
    searxng_url: WebAddress | None = Field(
        default=None,
        alias="SEARXNG_URL",
        description="Web search through your SearXNG server, when there is no Tavily key.",
    )
    web_domains: Annotated[CommaList, AfterValidator(_domains)] = Field(
        default=(), description="Web answers come only from these domains. Default: any."
    )
    github_owners: Annotated[CommaList, AfterValidator(_owners)] = Field(
        default=(), description="Only these owners' repositories are read. Default: any."
    )
    repository_seconds: float = Field(
        default=300, gt=0, description="The deadline for reading and indexing one repository."
    )
    repository_megabytes: float = Field(
        default=10, gt=0, description="The most text, in MB, in a repository that is indexed."
    )
    repository_count: int = Field(
        default=10, ge=1, description="How many indexed repositories are kept."
    )
    repository_days: float = Field(
        default=7, gt=0, description="After how many days an indexed repository is read again."
    )
    quiz_rounds: int = Field(
        default=3, ge=1, le=20, description="The replies in a quiz before its summary."
    )

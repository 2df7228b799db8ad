from typing import Literal

from pydantic import Field

from citedesk.settings.group import SettingsGroup
from citedesk.settings.storage import UserPath


class SearchSettings(SettingsGroup):
    """Search"""

    strictness: Literal["strict", "balanced", "eager"] = Field(
        default="balanced",
        description="How sure the bot must be to answer with an excerpt: strict, balanced, eager.",
    )
    threshold: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="The confidence, 0 to 1, needed for an excerpt; overrides the strictness.",
    )
    embedding_model: str | None = Field(
        default=None,
        description="A name on the model hub or a folder; by default chosen by the docs' language.",
    )
    reranking_model: str | None = Field(
        default=None,
        description="A name on the model hub or a folder; by default chosen by the language.",
    )
    model_cache: UserPath | None = Field(
        default=None,
        description="The folder of prepared local models; by default in the user's cache folder.",
    )
    cores: int | None = Field(
        default=None,
        ge=1,
        le=1024,
        description="Cores for the local models; by default all that the container may use.",
    )

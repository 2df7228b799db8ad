"""The base of each group of settings."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from rag.urls import require_url


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return tuple(part.strip() for part in value.split(",") if part.strip())
    return value


CommaList = Annotated[tuple[str, ...], BeforeValidator(_split_commas)]
WebAddress = Annotated[str, AfterValidator(require_url)]


class SettingsGroup(BaseModel):
    """A field `ingest_at` is read from CITEDESK_INGEST_AT, unless it has an alias.

    Its description is its line in `.env.example`, and the class's docstring is their heading.
    """

    model_config = ConfigDict(
        frozen=True,
        validate_by_name=True,
        alias_generator=lambda name: f"CITEDESK_{name.upper()}",
        hide_input_in_errors=True,
    )

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from citedesk.settings.group import SettingsGroup, WebAddress


def _json_object(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError('write a JSON object, such as {"top_p": 0.9}') from None


class ModelSettings(SettingsGroup):
    """The chat model"""

    model: str | None = Field(
        default=None,
        description="The chat model's name. Unset, the bot answers with excerpts and calls no API.",
    )
    openai_api_key: SecretStr | None = Field(
        default=None, alias="OPENAI_API_KEY", description="The key for the model's server."
    )
    openai_base_url: WebAddress | None = Field(
        default=None,
        alias="OPENAI_BASE_URL",
        description="Any OpenAI-compatible server, such as http://localhost:11434/v1.",
    )
    judge_model: str | None = Field(
        default=None, description="The model that checks each draft; by default the chat model."
    )
    eval_model: str | None = Field(
        default=None, description="The model that grades answers in `citedesk eval`."
    )
    unjudged: Literal["post", "excerpt"] = Field(
        default="post",
        description="When the judge fails: `post` a draft whose every sentence the local check "
        "supports, or always the `excerpt`.",
    )
    model_sees_images: bool = Field(
        default=False,
        description="Sends askers' screenshots to the chat model as images, which are not masked.",
    )
    deadline_seconds: float = Field(
        default=45, ge=1, le=3600, description="The time allowed for one question."
    )
    max_model_calls: int = Field(
        default=10, ge=2, le=50, description="The most model requests for one question."
    )
    model_timeout_seconds: float = Field(
        default=30, gt=0, le=3600, description="The time allowed for one model request."
    )
    model_retries: int = Field(
        default=2, ge=0, le=5, description="How often a refused or failed request is repeated."
    )
    model_temperature: float | None = Field(
        default=None, ge=0, le=2, description="The sampling temperature; unset, none is sent."
    )
    model_reasoning_effort: Annotated[str, AfterValidator(str.lower)] | None = Field(
        default=None,
        description="How long the model thinks, such as `none` or `low`; unset, its own default.",
    )
    model_extra_body: Annotated[dict[str, Any], BeforeValidator(_json_object)] | None = Field(
        default=None,
        description='JSON added to each model request, such as {"top_p": 0.9}.',
    )
    cached_answers: int = Field(
        default=1000, ge=0, description="How many recent answers are kept for repeats; 0 for none."
    )

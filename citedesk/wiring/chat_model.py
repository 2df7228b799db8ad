"""Builds the chat models that the settings name."""

from dataclasses import replace

from citedesk.settings import Settings
from rag.errors import UsageError
from rag.models.chat import ChatModel, ChatOptions


def build_chat_model(
    settings: Settings, name: str | None = None, temperature: float | None = None
) -> ChatModel | None:
    """The model `name`, or else CITEDESK_MODEL; None when neither is given."""
    if not (name := name or settings.model):
        return None
    options = ChatOptions(
        model=name,
        timeout=settings.model_timeout_seconds,
        retries=settings.model_retries,
        temperature=settings.model_temperature if temperature is None else temperature,
        reasoning_effort=settings.model_reasoning_effort,
        extra_body=settings.model_extra_body,
    )
    if settings.openai_base_url:
        options = replace(options, base_url=settings.openai_base_url)
    if settings.openai_api_key:
        options = replace(options, api_key=settings.openai_api_key.get_secret_value())
    elif not settings.openai_base_url:
        raise UsageError(
            f"The model {name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."
        )
    return ChatModel(options)

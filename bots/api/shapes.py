"""What goes in and out as JSON. The OpenAPI description and MCP's schemas are made from these."""

from typing import Literal, Self

from pydantic import AliasChoices, BaseModel, Field

from rag.exchange import Intent, Outcome, Reply


class Said(BaseModel):
    role: Literal["user", "assistant"]
    text: str = Field(validation_alias=AliasChoices("text", "content"))


class AskRequest(BaseModel):
    question: str
    history: list[Said] | None = Field(None, description="The earlier turns, oldest first.")


class SyncRequest(BaseModel, extra="forbid"):
    """With neither key, every source is synced."""

    source: str | None = Field(None, description="A configured source's name.")
    page: str | None = Field(None, description="The address or path of one page of a source.")


class SyncAccepted(BaseModel):
    accepted: bool = True


class Failure(BaseModel):
    error: str = Field(description="The cause, in words.")


class Article(BaseModel):
    source: str
    doc_id: str
    title: str
    url: str


class Cited(Article):
    n: int = Field(description="Its mark in the text, as in [1].")
    quote: str


class ReplyObject(BaseModel):
    id: None = None
    intent: Intent
    outcome: Outcome
    text: str = Field(description="Markdown with citation marks.")
    citations: list[Cited]
    retrieved: list[str]
    llm_calls: int
    ms: int
    log: list[str] = Field(description="Always empty: the steps are for staff.")
    related: list[Article] = Field(description="What a not_found notice offers, best first.")

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls.model_validate(reply.to_json())


class Section(Article):
    heading: str
    text: str


class SearchResult(BaseModel):
    passages: list[Section] = Field(description="The nearest first. They may not answer.")
    notice: str = Field(description="What staff say of a current incident; usually empty.")

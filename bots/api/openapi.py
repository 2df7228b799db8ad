"""The description that GET /openapi.json serves."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from bots.api.shapes import AskRequest, Failure, ReplyObject, SyncAccepted, SyncRequest

SCHEMAS = "#/components/schemas/{model}"
FAILURES = {
    "400": "The body is wrong.",
    "401": "The token is missing or wrong.",
    "413": "The body is too large.",
    "429": "Too many calls. Retry-After says how many seconds to wait.",
    "503": "Paused, busy or unable to store the call. Retry-After says when to try again.",
}


def describe() -> dict[str, Any]:
    shapes = AskRequest, ReplyObject, SyncRequest, SyncAccepted, Failure
    _, schemas = models_json_schema([(one, "validation") for one in shapes], ref_template=SCHEMAS)
    ask = _post("ask", "Answer a question from the public sources", AskRequest, "200", ReplyObject)
    sync = _post("sync", "Start a sync, or join the next", SyncRequest, "202", SyncAccepted)
    return {
        "openapi": "3.1.0",
        "info": {"title": "citedesk", "version": "1"},
        "security": [{"token": []}],
        "paths": {"/v1/ask": ask, "/v1/sync": sync},
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _post(
    name: str, summary: str, body: type[BaseModel], status: str, result: type[BaseModel]
) -> dict[str, Any]:
    is_required = any(field.is_required() for field in body.model_fields.values())
    failures = {code: {"description": text, **_json(Failure)} for code, text in FAILURES.items()}
    operation = {
        "operationId": name,
        "summary": summary,
        "requestBody": {"required": is_required, **_json(body)},
        "responses": {status: {"description": "Success.", **_json(result)}, **failures},
    }
    return {"post": operation}


def _json(shape: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": SCHEMAS.format(model=shape.__name__)}
    return {"content": {"application/json": {"schema": schema}}}

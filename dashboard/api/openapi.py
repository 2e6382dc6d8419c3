"""The API's calls as data, and the OpenAPI document that describes them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import getdoc
from typing import Any

from flask import Response
from pydantic import BaseModel, TypeAdapter

from core.types import Role
from dashboard.api.parameters import ErrorAnswer, NoParameters

Json = dict[str, Any]

API_VERSION = "2"
PATH_VARIABLE = re.compile(r"<(?:\w+:)?(\w+)>")
BINARY = {"type": "string", "format": "binary"}
ERRORS = {
    "401": "No token, or one that no longer works",
    "403": "The token's role is too low",
    "422": "Refused, and nothing changed",
    "500": "A fault",
}


@dataclass(frozen=True)
class Call:
    """One call of the API. Both its route and its part of the document are made from this."""

    method: str
    path: str  # as Flask writes it
    role: Role
    view: Callable[..., Response]  # takes the site, the parameters and the path's variables
    parameters: type[BaseModel] = NoParameters
    answer: type | None = None  # the form of its JSON
    media_types: Sequence[str] = ("application/json",)
    takes_files: bool = False
    for_export_tokens: bool = False


def document(calls: Sequence[Call]) -> Json:
    """Returns the OpenAPI 3.1 document of these calls."""
    schemas: Json = {}
    paths: Json = {}
    for call in calls:
        path = PATH_VARIABLE.sub(r"{\1}", call.path)
        paths.setdefault(path, {})[call.method.lower()] = _operation(call, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Cyclescope", "version": API_VERSION},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}],
    }


def _operation(call: Call, schemas: Json) -> Json:
    schema = _schema(call.parameters, schemas)
    fields, required = schema["properties"], schema.get("required", ())
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in PATH_VARIABLE.findall(call.path)
    ]
    roles = f"export or {call.role}" if call.for_export_tokens else call.role
    operation = {
        "operationId": call.view.__name__,
        "summary": (getdoc(call.view) or "").partition("\n")[0],
        "description": f"Needs a token with the role {roles}.",
        "parameters": parameters,
        "responses": _responses(call, schemas),
    }
    if call.takes_files:
        fields["file"] = {"type": "array", "items": BINARY}
        form = {"type": "object", "properties": fields, "required": ["file"]}
        content = {"multipart/form-data": {"schema": form}}
        operation["requestBody"] = {"required": True, "content": content}
    else:
        parameters += [
            {"name": name, "in": "query", "required": name in required, "schema": fields[name]}
            for name in fields
        ]
    return operation


def _responses(call: Call, schemas: Json) -> Json:
    answer = {"schema": _schema(call.answer, schemas)} if call.answer else {}
    error = {"application/json": {"schema": _schema(ErrorAnswer, schemas)}}
    responses = {"200": {"description": "Done", "content": dict.fromkeys(call.media_types, answer)}}
    for status, meaning in ERRORS.items():
        responses[status] = {"description": meaning, "content": error}
    return responses


def _schema(form: type, schemas: Json) -> Json:
    """Returns a type's JSON schema, and adds those that it refers to to `schemas`."""
    schema = TypeAdapter(form).json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(schema.pop("$defs", {}))
    return schema

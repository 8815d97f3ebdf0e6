"""JSON Schemas: made from type hints, and used to check values."""

import json
from typing import Any

import jsonschema_rs

from bedrock_rules import Json


def adapter_and_schema(annotation: Any, mode: Any = "validation") -> tuple[Any, Json]:
    """Pydantic's checker for a type or a function's parameters, and the schema that says the same."""
    from pydantic import TypeAdapter
    from pydantic.json_schema import GenerateJsonSchema

    class WithoutTitles(GenerateJsonSchema):  # a title only repeats the name, and costs tokens
        def field_title_should_be_set(self, schema: object) -> bool:
            return False

        def sort(self, value: Json, parent_key: str | None = None) -> Json:
            return value

    adapter = TypeAdapter(annotation)
    return adapter, adapter.json_schema(mode=mode, schema_generator=WithoutTitles)


def plain(value: object) -> Any:
    """Any value as plain JSON data: a model becomes a dict, and a date or anything unknown a string."""
    from pydantic_core import to_json

    return json.loads(to_json(value, fallback=str, bytes_mode="base64"), parse_constant=lambda _: None)  # no NaN


def no_fetching(uri: str) -> Any:
    raise ValueError(f"A schema cannot refer to another document ({uri}).")


def validator(schema: Json) -> Any:
    return jsonschema_rs.validator_for(schema, retriever=no_fetching)


def faults(checker: Any, value: object) -> str:
    """What is wrong with the value, in one line. Empty if nothing is."""
    places = [(".".join(map(str, error.instance_path)), error.message) for error in checker.iter_errors(value)]
    return "; ".join(f"{place}: {message}" if place else message for place, message in sorted(places))

"""What a value must be, in plain words. They come from its JSON Schema, whichever library checked it."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

import msgspec

Schema = dict[str, Any]

MOST_QUOTED = 40

_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}
_TYPES = {
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "string": "text",
    "array": "a list",
    "object": "an object",
}
_PLACED = re.compile(r"(.*) - at `\$([\w.\[\]]{1,100})`", re.DOTALL)
_FIELD_FAULT = re.compile(r"Object (?:contains (unknown)|missing required) field `(.*)`", re.DOTALL)
_VALUE_FAULTS = ("Expected ", "Invalid ", "Number out of range", "Integer value out of range", "Timestamp ")


def either(choices: Iterable[object]) -> str:
    *others, last = map(str, choices)
    return f"{', '.join(others)} or {last}" if others else last


def described(schema: Schema) -> str:
    """The values that a schema allows, apart from null.

    Example:
        >>> described({"anyOf": [{"type": "integer", "minimum": 0, "maximum": 3}, {"type": "null"}]})
        'a whole number from 0 to 3'
    """
    if "anyOf" in schema:
        return ", or ".join(described(one) for one in schema["anyOf"] if one.get("type") != "null")
    if "enum" in schema:
        return either(schema["enum"])
    if "examples" in schema:
        return f"text like {schema['examples'][0]}"
    if "maxLength" in schema:
        length = f"{schema['minLength']} to" if schema.get("minLength") else "at most"
        return f"text of {length} {schema['maxLength']} characters"
    if "maxItems" in schema:
        return f"a list of at most {schema['maxItems']}"
    return f"{_TYPES[schema.get('type', 'object')]} {bounds(schema)}".strip()


def bounds(schema: Schema) -> str:
    if "minimum" in schema and "maximum" in schema:
        return f"from {schema['minimum']:g} to {schema['maximum']:g}"
    return " and ".join(f"{words} {schema[bound]:g}" for bound, words in _BOUNDS.items() if bound in schema)


@cache
def schema_of(kind: Any) -> Schema:
    return msgspec.json.schema(kind)


def in_plain_words(
    error: msgspec.ValidationError, kind: Any, wanted: Mapping[str, str], whole: str = "each message"
) -> str:
    """Why msgspec refused a `kind`, or a list of them. `wanted` describes the fields that a schema cannot."""
    placed = _PLACED.fullmatch(str(error))
    fault, place = placed.groups() if placed else (str(error), "")
    where = f" - at `${place}`" if place else ""
    schema, names = _schema_at(schema_of(kind), re.sub(r"^\[\d+\]", "", place)), re.findall(r"\.(\w+)", place)
    if field := _FIELD_FAULT.fullmatch(fault):
        name = field[2][:MOST_QUOTED]
        if not field[1]:
            return f"`{name}` is missing{where}"
        likely = get_close_matches(name.lower(), _part(schema, "properties"), 1, 0.8)
        return f"unknown field `{name}`{f' (is it `{likely[0]}`?)' if likely else ''}{where}"
    if not fault.startswith(_VALUE_FAULTS):  # The struct's own check, which has its own words.
        return fault + where
    if not names:
        return f"{whole} must be {described(schema)}{where}"
    if place.endswith("]"):
        return f"each of `{names[-1]}` must be {described(schema)}{where}"
    return f"`{names[-1]}` must be {wanted.get(names[-1]) or described(schema)}{where}"


def _schema_at(root: Schema, place: str) -> Schema:
    def resolved(schema: Schema) -> Schema:
        if "anyOf" in schema:
            return {"anyOf": list(map(resolved, schema["anyOf"]))}
        return dict(root["$defs"][schema["$ref"].rpartition("/")[2]]) if "$ref" in schema else schema

    schema = resolved(root)
    for name in re.findall(r"\.(\w+)|\[\d+\]", place):
        schema = resolved(_part(schema, "properties").get(name, {}) if name else _part(schema, "items"))
    return schema


def _part(schema: Schema, key: str) -> Any:
    return next((one[key] for one in schema.get("anyOf", [schema]) if key in one), {})

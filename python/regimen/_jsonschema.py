"""The JSON Schema of a dataclass or a pydantic model that describes plain tables."""

import math
from typing import Any

from ._annotations import Reader
from ._parameters import is_model
from ._shapes import NULL, Description

_TYPES = {
    "bool": "boolean",
    "int": "integer",
    "float": "number",
    "string": "string",
    "path": "string",
    "array": "array",
    "tuple": "array",
    "table": "object",
}
_BOUNDS = {
    "gt": "exclusiveMinimum",
    "gte": "minimum",
    "lt": "exclusiveMaximum",
    "lte": "maximum",
    "multiple_of": "multipleOf",
}
_COUNTED = {"string": "Length", "array": "Items", "table": "Properties"}


def schema_of(record: Any) -> Description:
    if is_model(record):
        return dict(record.model_json_schema())
    description = Reader({}).read(record).description
    table = (
        description["members"][0] if description["type"] == "union" else description
    )  # A file is no array.
    return {"title": record.__name__, **_schema(table, "#", ())}


def _schema(description: Description, at: str, tables: tuple[str, ...]) -> Description:
    """Returns the schema that has the JSON pointer `at`. Those of the records around it are `tables`."""
    kind = description["type"]
    schema: Description = {"type": _TYPES[kind]} if kind in _TYPES else {}
    at += "/anyOf/0" if description.get("nullable") else ""
    if "like" in description:
        schema = {"$ref": tables[-description["like"]]}
    # A plain file has no blocks.
    described = [
        each for each in description.get("members", []) if kind == "tuple" or each["type"] != "block"
    ]
    keyword = "anyOf" if kind == "union" else "prefixItems"
    members = [_schema(member, f"{at}/{keyword}/{i}", tables) for i, member in enumerate(described)]
    if kind == "union":
        schema["anyOf"] = members
    elif kind == "tuple":
        schema |= {"prefixItems": members, "minItems": len(members), "maxItems": len(members)}
    if "choices" in description:
        schema["enum"] = description["choices"]
    if "params" in description:
        params = description["params"]
        tables += (at,)
        schema["properties"] = {
            key: _schema(param, f"{at}/properties/{key}", tables)
            for name, param in params.items()
            for key in param.get("keys", [name])
        }
        required = [param.get("keys", [name]) for name, param in params.items() if not param.get("optional")]
        schema["required"] = [keys[0] for keys in required if len(keys) == 1]
        schema["additionalProperties"] = False
    if "values" in description:
        keyword = "items" if kind == "array" else "additionalProperties"
        schema[keyword] = _schema(description["values"], f"{at}/{keyword}", tables)
    if "pattern" in description:
        schema["pattern"] = description["pattern"]
    schema |= _bounds(kind, description.get("validate", ""))
    if schema and description.get("nullable"):
        schema = {"anyOf": [schema, {"type": "null"}]}
    if "doc" in description:
        schema["description"] = description["doc"]
    if description.get("default", NULL) != NULL and _is_finite(description["default"]):
        schema["default"] = description["default"]
    return schema


def _bounds(kind: str, rules: str) -> Description:
    bounds: Description = {}
    for rule in rules.split(","):
        name, _, limit = rule.partition("=")
        if name in ("min", "max"):
            bounds[name + _COUNTED[kind]] = int(limit)
        elif name in _BOUNDS and math.isfinite(float(limit)):
            bounds[_BOUNDS[name]] = int(limit) if limit.lstrip("-").isdigit() else float(limit)
    return bounds


def _is_finite(value: Any) -> bool:
    """JSON cannot hold nan or inf."""
    if isinstance(value, (dict, list)):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)

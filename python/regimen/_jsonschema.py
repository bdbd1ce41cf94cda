"""The JSON Schema of a dataclass or a pydantic model that describes plain tables."""

import math
from typing import Any

from ._annotations import Reader
from ._parameters import is_model
from ._shapes import Description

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
    return {"title": record.__name__, **_schema(Reader({}).read(record).description)}


def _schema(description: Description) -> Description:
    kind = description["type"]
    schema: Description = {"type": _TYPES[kind]} if kind in _TYPES else {}
    members = [_schema(member) for member in description.get("members", [])]
    if kind == "union":
        schema["anyOf"] = members
    elif kind == "tuple":
        schema |= {"prefixItems": members, "minItems": len(members), "maxItems": len(members)}
    if "choices" in description:
        schema["enum"] = description["choices"]
    if "params" in description:
        params = description["params"]
        schema["properties"] = {key: _schema(param) for key, param in params.items()}
        schema["required"] = [key for key, param in params.items() if not param.get("optional")]
        schema["additionalProperties"] = False
    if "values" in description:
        schema["items" if kind == "array" else "additionalProperties"] = _schema(description["values"])
    schema |= _bounds(kind, description.get("validate", ""))
    if schema and description.get("nullable"):
        schema = {"anyOf": [schema, {"type": "null"}]}
    if "doc" in description:
        schema["description"] = description["doc"]
    if "default" in description and _is_finite(description["default"]):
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

"""Writes training_arguments.schema.json from the installed transformers: write_schema.py [MODULE:CLASS ...]

The schema refuses each key that TrainingArguments has had and has no longer. It lets other keys pass, since
TRL and LLaMA-Factory add their own. Name the further dataclasses that your script parses, such as trl:SFTConfig,
or just transformers:TrainingArguments, and it refuses every key that none of them has.
"""

import dataclasses
import enum
import inspect
import json
import pkgutil
import sys
import typing
from pathlib import Path
from typing import Any

import transformers

SCHEMA = Path(__file__).with_name("training_arguments.schema.json")
# The schema carries this list from one version to the next, since an installed class cannot tell what it has lost.
HISTORY = "x-keys-of-all-versions"
STRATEGIES = {"eval_strategy", "logging_strategy", "save_strategy"}
FROM_THE_TRAINER = {"optimizer", "num_warmup_steps", "num_training_steps"}


def rule_of(field: dataclasses.Field[Any]) -> dict[str, object]:
    """Checks only plain numbers and strategies, since the parser takes more spellings of other values than their annotations show."""
    if field.type in (int, float):
        return {"type": ["integer" if field.type is int else "number", "null"]}
    for member in typing.get_args(field.type):
        if isinstance(member, enum.EnumType) and field.name in STRATEGIES:
            return {"enum": [*member._value2member_map_, None]}
    return {}


def keys_of(arguments: Any) -> dict[str, object]:
    return {field.name: rule_of(field) for field in dataclasses.fields(arguments)}


def scheduler_rules() -> list[object]:
    """Refuses the keys of lr_scheduler_kwargs that the chosen scheduler would raise a TypeError for."""
    rules: list[object] = []
    functions: dict[Any, Any] = transformers.optimization.TYPE_TO_SCHEDULER_FUNCTION
    for kind, function in functions.items():
        parameters = inspect.signature(function).parameters
        if "kwargs" not in parameters and not kind.value.startswith(
            "constant"
        ):  # The constant ones get no kwargs.
            kwargs = {
                "properties": dict.fromkeys(sorted(parameters.keys() - FROM_THE_TRAINER), True),
                "additionalProperties": False,
            }
            chosen = {
                "required": ["lr_scheduler_type"],
                "properties": {"lr_scheduler_type": {"const": kind.value}},
            }
            rules.append({"if": chosen, "then": {"properties": {"lr_scheduler_kwargs": kwargs}}})
    return rules


def main() -> None:
    keys = keys_of(transformers.TrainingArguments)
    history = sorted({*keys, *json.loads(SCHEMA.read_text())[HISTORY]})
    named = sys.argv[1:]
    for name in named:
        keys |= keys_of(pkgutil.resolve_name(name))
    schema = {
        "title": f"TrainingArguments of transformers {transformers.__version__}",
        "properties": keys if named else dict.fromkeys(history, False) | keys,
        "additionalProperties": not named,
        "allOf": scheduler_rules() or [True],
        HISTORY: history,
    }
    SCHEMA.write_text(json.dumps(schema, indent=2) + "\n")


if __name__ == "__main__":
    main()

"""Writes training_arguments.schema.json from the installed transformers: write_schema.py [MODULE:CLASS ...]

The schema refuses each key that TrainingArguments has had and has no longer. It lets other keys pass, since
TRL and LLaMA-Factory add their own. Name the further dataclasses that your script parses, such as trl:SFTConfig,
or just transformers:TrainingArguments, and it refuses every key that none of them has.
"""

import dataclasses
import json
import pkgutil
import sys
from pathlib import Path
from typing import Any

import transformers

SCHEMA = Path(__file__).with_name("training_arguments.schema.json")
# The schema carries this list from one version to the next, since an installed class cannot tell what it has lost.
HISTORY = "x-keys-of-all-versions"


def keys_of(arguments: Any) -> dict[str, object]:
    """Gives a type only to plain numbers, since the parser takes more spellings of other values than their annotations show."""
    number = {"type": ["number", "null"]}
    return {
        field.name: number if field.type in (int, float) else {} for field in dataclasses.fields(arguments)
    }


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
        HISTORY: history,
    }
    SCHEMA.write_text(json.dumps(schema, indent=2) + "\n")


if __name__ == "__main__":
    main()

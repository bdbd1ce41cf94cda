"""The command `python -m regimen declare`."""

import argparse
import contextlib
import json
import pkgutil
import sys

from . import _registry
from ._jsonschema import schema_of
from ._parameters import is_record


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m regimen declare",
        description="Prints the declarations file of the components that modules register. "
        "MODULE:NAME names a catalogue registry to adopt, or a dataclass or pydantic model "
        "whose JSON Schema to print.",
    )
    parser.add_argument("modules", nargs="+", metavar="MODULE[:NAME]")
    references = parser.parse_args(arguments).modules
    with contextlib.redirect_stdout(sys.stderr):  # What a module prints must not end up in the file.
        text = _text(parser, references)
    sys.stdout.buffer.write(text.encode())


def _text(parser: argparse.ArgumentParser, references: list[str]) -> str:
    for reference in references:
        try:
            target = pkgutil.resolve_name(reference if ":" in reference else reference + ":")
        except (ImportError, AttributeError, ValueError) as error:
            parser.error(f"cannot import {reference}: {error}")
        if is_record(target) and len(references) > 1:
            parser.error(f"{reference} gives a JSON Schema, so it must be the only argument")
        elif is_record(target):
            return json.dumps(schema_of(target), indent=2) + "\n"
        elif ":" not in reference or isinstance(target, _registry.Registry):
            continue
        elif _registry.catalogues_in(target):
            _registry.adopt(target)
        else:
            parser.error(f"{reference} is no registry, dataclass or pydantic model")
    _registry.take_from_modules()
    text = _registry.declarations()
    if not text:
        parser.error("no component is registered; for the schema of a class, write MODULE:CLASS")
    return text

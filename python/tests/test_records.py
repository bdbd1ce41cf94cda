"""The small records that the package returns."""

import dataclasses
import subprocess
import sys

import pytest

import regimen
from regimen._errors import diagnostics_of
from regimen._run import _microbatches_of


@pytest.mark.parametrize("record", [regimen.Diagnostic, regimen.Batch, regimen.Microbatches])
def test_a_record_is_frozen_and_its_fields_have_no_order(record):
    values = {field.name: 1 for field in dataclasses.fields(record)}
    with pytest.raises(TypeError):
        record(*values.values())
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(record(**values), next(iter(values)), 2)


def test_fields_of_a_newer_binary_are_ignored():
    for record, read in [
        (regimen.Diagnostic, lambda reply: diagnostics_of([reply])[0]),
        (regimen.Microbatches, _microbatches_of),
    ]:
        values = {field.name: index for index, field in enumerate(dataclasses.fields(record))}
        assert read({**values, "newer": 1}) == record(**values)


def test_runs_are_imported_at_first_use():
    program = "import sys, regimen; assert 'regimen._run' not in sys.modules; from regimen import *; Run"
    subprocess.run([sys.executable, "-c", program], check=True)

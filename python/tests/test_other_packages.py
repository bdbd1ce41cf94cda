"""Components of other packages, and the command that declares them. Each test has a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import regimen


@pytest.fixture
def python(tmp_path):
    def python(*arguments, files, check=True):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        environment = os.environ | {"PYTHONPATH": str(Path(regimen.__file__).parent.parent)}
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout if check else done.stderr

    return python


THINC_CONFIG = """
[model]
@layers = "chain.v1"

[model.*.hidden]
@layers = "Relu.v1"
nO = 16
dropout = null
init_W = {"@initializers": "he_normal_init.v1"}

[model.*.out]
@layers = "Softmax.v1"

[ops]
@ops = "NumpyOps"

[optimizer]
@optimizers = "Adam.v1"

[optimizer.learn_rate]
@schedules = "plateau.v1"
max_patience = 2
scale = 0.5

[optimizer.learn_rate.schedule]
@schedules = "warmup_linear.v1"
initial_rate = 0.05
warmup_steps = 5
total_steps = 200
"""

THINC_TRAINER = """
import subprocess, sys, numpy, regimen, thinc.api as thinc

def train(model, optimizer):
    x = numpy.random.default_rng(0).normal(size=(64, 2)).astype("f")
    y = numpy.eye(2, dtype="f")[(x[:, 0] > 0).astype(int)]
    thinc.fix_random_seed(0)
    model.initialize(X=x, Y=y)
    rates = []
    for step in range(60):
        guess, backprop = model.begin_update(x)
        backprop(guess - y)
        model.finish_update(optimizer)
        optimizer.step_schedules()
        if step % 10 == 9:
            optimizer.last_score = 1.0
        rates.append(optimizer.learn_rate(optimizer.step, last_score=optimizer.last_score))
    return rates, float(((model.predict(x) - y) ** 2).mean())

regimen.adopt(thinc.registry)
subprocess.run([sys.executable, "-m", "regimen", "convert", "run.cfg"], stdout=open("run.toml", "w"), check=True)
config = regimen.load("run.toml")
assert isinstance(config.build("ops"), thinc.NumpyOps)
assert isinstance(config.build("optimizer.learn_rate"), regimen.Schedule)
rates, loss = train(config.build("model"), config.build("optimizer"))
original = thinc.registry.resolve(thinc.Config().from_disk("run.cfg"))
their_rates, their_loss = train(original["model"], original["optimizer"])
assert rates == their_rates, (rates, their_rates)
assert loss < 0.02 and abs(loss - their_loss) < 1e-4, (loss, their_loss)
try:
    config.replace(["+optimizer.beta1=high"])
except regimen.ConfigError as error:
    print(error.diagnostics[0].path)
"""


def test_a_converted_thinc_config_trains_as_thinc_does(python):
    pytest.importorskip("thinc")
    assert python("-c", THINC_TRAINER, files={"run.cfg": THINC_CONFIG}) == "optimizer.beta1\n"


def test_entry_points_are_read_only_for_an_unknown_name(python):
    files = {
        "acme-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n",
        "acme-1.0.dist-info/entry_points.txt": "[regimen.plugins]\nbroken = absent_module\nacme = acme\n",
        "acme.py": "import regimen\nregimen.Registry('acme').register('one.v1', lambda: 1)",
        "known.toml": "a = 1",
        "unknown.toml": 'a = { "@acme" = "one.v1" }',
    }
    script = """if True:
        import sys, regimen
        regimen.load("known.toml")
        print("acme" in sys.modules, regimen.load("unknown.toml").build("a"))
    """
    assert python("-c", script, files=files) == "False 1\n"


@pytest.mark.parametrize("name", ["shift.v1", "constant.v1"])
def test_a_registration_wins_over_a_built_in(python, name):
    script = f"""if True:
        import regimen
        regimen.Registry("schedules").register("{name}", lambda mine: mine)
        config = regimen.load("run.toml")
        print(config.build("a"), config.build("b")(0))
    """
    config = f"""
        a = {{ "@schedules" = "{name}", mine = 7 }}
        b = {{ "@schedules" = "clamp.v1", schedule = 0.5, max = 1 }}  # A number is still the built-in constant.
    """
    assert python("-c", script, files={"run.toml": config}) == "7 0.5\n"


def test_declare_prints_a_schema_for_a_class(python):
    module = """if True:
        import dataclasses, typing, annotated_types, pydantic
        print("noise")
        @dataclasses.dataclass
        class Plain:
            steps: typing.Annotated[int, annotated_types.Gt(0)]
            name: str | None = None
        class Model(pydantic.BaseModel):
            steps: int
    """
    declare = ("-m", "regimen", "declare")
    assert json.loads(python(*declare, "mine:Plain", files={"mine.py": module})) == {
        "title": "Plain",
        "type": "object",
        "properties": {
            "steps": {"type": "integer", "exclusiveMinimum": 0},
            "name": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        },
        "required": ["steps"],
        "additionalProperties": False,
    }
    assert json.loads(python(*declare, "mine:Model", files={}))["required"] == ["steps"]
    assert "cannot import absent" in python(*declare, "absent", files={}, check=False)
    assert "no component is registered" in python(*declare, "mine", files={}, check=False)

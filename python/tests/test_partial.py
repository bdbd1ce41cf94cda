"""Blocks that build to a callable, and modules that offer their classes and functions."""

import itertools
import pickle
import types

import pytest

import regimen

_numbers = itertools.count()


@pytest.fixture
def registry():
    """A registry that no other test has used."""
    return regimen.Registry(f"partial_{next(_numbers)}")


def block(registry, name, **params):
    return regimen.from_dict({"x": {f"@{registry.name}": name, **params}})


def plain(params, scale=1, lr: float = 0.1):
    return params, scale, lr


def by_position(lr: float, params, /, scale=1):
    return params, scale, lr


def by_name(*, scale=1, lr: float, params):
    return params, scale, lr


def open_ended(lr: float, scale=1, **more):
    return more["params"], scale, lr


@pytest.mark.parametrize("function", [plain, by_position, by_name, open_ended])
def test_a_partial_takes_its_arguments_by_position_or_by_name(registry, function):
    registry.register("f.v1", function, partial=["params", "scale"])
    make = block(registry, "f.v1", lr=0.5).build("x")
    assert make("p", 2) == make("p", scale=2) == make(scale=2, params="p") == ("p", 2, 0.5)
    assert make("q") == pickle.loads(pickle.dumps(make))("q") == ("q", 1, 0.5)


@pytest.mark.parametrize("function", [plain, by_position])
@pytest.mark.parametrize(
    ("arguments", "named"), [((), {}), ((1, 2), {}), ((1,), {"params": 1}), ((1,), {"lr": 1.0})]
)
def test_a_partial_takes_nothing_else(registry, function, arguments, named):
    registry.register("f.v1", function, partial=["params"])
    with pytest.raises(TypeError, match="params"):
        block(registry, "f.v1", lr=0.5).build("x")(*arguments, **named)


@pytest.mark.parametrize("function", [plain, open_ended])
@pytest.mark.parametrize(("params", "path"), [({"lr": 0.5, "params": 1}, "x.params"), ({"lr": "a"}, "x.lr")])
def test_the_block_of_a_partial_is_checked(registry, function, params, path):
    registry.register("f.v1", function, partial=["params"])
    with pytest.raises(regimen.ConfigError) as caught:
        block(registry, "f.v1", **params)
    assert [each.path for each in caught.value.diagnostics] == [path]


def test_a_partial_with_given_arguments_inside_another_block(registry):
    registry.register("inner.v1", plain, given=["scale"], partial=["params"])

    @registry.register("outer.v1")
    def outer(optimizer):
        return optimizer("weights")

    config = block(registry, "outer.v1", optimizer={f"@{registry.name}": "inner.v1"})
    assert config.build("x", scale=3) == ("weights", 3, 0.1)


@pytest.mark.parametrize(
    ("options", "said"),
    [({"partial": ["parms"]}, "partial names 'parms'"), ({"partial": ["lr"], "given": ["lr"]}, "in both")],
)
def test_mistakes_in_registering(registry, options, said):
    with pytest.raises(ValueError, match=said):
        registry.register("f.v1", plain, **options)


SOURCE = """
import json
from fractions import Fraction
from textwrap import dedent

LIMIT = 3

class Adam:
    def __init__(self, params, lr: float = 0.1):
        self.made_of = params, lr

def double(number: int):
    return 2 * number

def _hidden():
    pass
"""


def module_of(source=SOURCE, name="offering", **members):
    module = types.ModuleType(name)
    exec(source, vars(module))  # noqa: S102
    vars(module).update(members)
    return module


def offered(registry, names):
    """Returns those of some names that a config may use."""

    def is_known(name):
        try:
            block(registry, name)
        except regimen.ConfigError as error:
            return all(each.code != "unknown-name" for each in error.diagnostics)
        return True

    return [name for name in names.split() if is_known(name)]


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({}, ["Adam", "double", "Inner"]),
        ({"__all__": ["Adam", "dedent", "json", "LIMIT", "absent"]}, ["Adam", "dedent"]),
    ],
)
def test_what_a_module_offers(registry, members, expected):
    inner = module_of("class Inner: pass", "offering.inner").Inner
    neighbour = module_of("class Neighbour: pass", "offering_more").Neighbour
    registry.register_module(module_of(Inner=inner, Neighbour=neighbour, **members))
    names = "Adam double Inner Neighbour dedent Fraction json json.loads LIMIT _hidden absent Adam.__init__"
    assert offered(registry, names) == expected


def test_partial_applies_to_what_has_the_parameter(registry):
    registry.register_module(module_of(), partial=["params"])
    assert block(registry, "Adam", lr=0.5).build("x")("p").made_of == ("p", 0.5)
    assert block(registry, "double", number=4).build("x") == 8
    assert block(registry, "Adam")["x.lr"] == 0.1


@pytest.mark.parametrize(
    ("name", "params", "said"),
    [("Adan", {}, 'did you mean "Adam"'), ("double", {"numbr": 1}, "did you mean number")],
)
def test_a_misspelling_gets_a_hint(registry, name, params, said):
    registry.register_module(module_of())
    with pytest.raises(regimen.ConfigError, match=said):
        block(registry, name, **params)


def test_only_the_names_that_a_config_uses_are_looked_at(registry):
    asked = []

    def late(name):
        asked.append(name)
        return plain

    registry.register_module(module_of("", __all__=["first", "second", "third"], __getattr__=late))
    config = block(registry, "first", params=1)
    with pytest.raises(regimen.ConfigError, match='did you mean "third"'):
        block(registry, "thirt")
    assert {*asked} == {"first"}
    assert config.replace({f'x."@{registry.name}"': "second", "+x.params": 2}).build("x") == (2, 1, 0.1)
    assert {*asked} == {"first", "second"}


def test_a_name_is_offered_by_one_module_unless_it_is_the_same_thing(registry):
    first = module_of()
    registry.register_module(first)
    registry.register_module(module_of("", "again", __all__=["Adam"], Adam=first.Adam))
    with pytest.raises(ValueError, match="is offered twice"):
        registry.register_module(module_of(name="other"))
    with pytest.raises(TypeError, match="takes a module"):
        registry.register_module("offering")
    assert type(block(registry, "Adam", params=1).build("x")) is first.Adam


def test_a_module_that_is_run_again_replaces_its_offers(registry):
    registry.register_module(module_of())
    assert block(registry, "double", number=4).build("x") == 8
    registry.register_module(module_of(SOURCE.replace("2 *", "3 *")))
    assert block(registry, "double", number=4).build("x") == 12


def test_the_optimizers_of_torch(registry):
    torch = pytest.importorskip("torch")
    registry.register_module(torch.optim, partial=["params"])
    optimizer = block(registry, "AdamW", lr=0.5, betas=[0.5, 0.75]).build("x")([torch.zeros(1)])
    assert type(optimizer) is torch.optim.AdamW
    assert (optimizer.defaults["lr"], optimizer.defaults["betas"]) == (0.5, (0.5, 0.75))
    assert offered(registry, "SGD lr_scheduler lr_scheduler.StepLR") == ["SGD"]

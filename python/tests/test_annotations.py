"""Unions, aliases, factories and records: a block is refused at its line, or its values arrive as they were meant."""

import dataclasses
import datetime
import enum
import functools
import itertools
import os
import random
import re
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    NotRequired,
    Protocol,
    SupportsFloat,
    TypedDict,
    Unpack,
)

import pytest

import regimen
from regimen import _registry
from regimen._jsonschema import schema_of

at = pytest.importorskip("annotated_types")
pydantic = pytest.importorskip("pydantic")
Field, AliasChoices, AliasPath = pydantic.Field, pydantic.AliasChoices, pydantic.AliasPath

kinds = regimen.Registry("kinds")
numbers = itertools.count()


class Device:
    def __repr__(self):
        return "Device()"


@pytest.fixture
def block(load, monkeypatch):
    """Returns a function that registers a component, and loads a config whose block `it` is of that component."""
    names = {}
    # Every load sends the declarations of the whole process, so the cases must not pile up there.
    monkeypatch.setattr(_registry, "_registered", {})
    kinds.register("device.v1", Device)

    def block(component, body="", *overrides):
        name = names.setdefault(component, f"case{next(numbers)}.v1")
        kinds.register(name, component)
        return load(f'[it]\n"@kinds" = "{name}"\n{body}\n', *overrides)

    return block


def holder(annotation, **options):
    return dataclasses.make_dataclass("Holder", [("x", annotation, dataclasses.field(**options))])


def refusal(block, *arguments):
    with pytest.raises(regimen.ConfigError) as caught:
        block(*arguments)
    (diagnostic,) = caught.value.diagnostics
    return f"{diagnostic.message}; {diagnostic.hint}"


class Colour(enum.Enum):
    RED = "red"


class Stepper(Protocol):
    def step(self): ...


class Options(TypedDict):
    rate: float
    file: "NotRequired[Path]"
    count: Annotated[NotRequired[int], at.Gt(0)]


class Betas(NamedTuple):
    first: "float"
    second: float = 0.5


@dataclasses.dataclass
class Adam:
    kind: Literal["adam"] = "adam"
    rate: float = 0.1


@dataclasses.dataclass
class SGD:
    kind: Literal["sgd"] = "sgd"
    rate: float = 0.2
    nesterov: bool = False


@dataclasses.dataclass
class Tree:
    size: float = 1.0
    kids: "list[Tree]" = dataclasses.field(default_factory=list)
    next: "Tree | int | None" = None
    named: "dict[Colour, Branch] | None" = None


@dataclasses.dataclass
class Branch:
    tree: Tree


class Timed(pydantic.BaseModel, arbitrary_types_allowed=True):
    wait: datetime.timedelta | Literal["never"] = "never"
    rate: float | Device = 1.0


DEVICE = '{ "@kinds" = "device.v1" }'
PRECISION = Literal[16, 32] | Literal["16-mixed", "bf16-mixed"] | Literal["64"]  # noqa: PYI030 - Lightning writes it so
WORD = Annotated[str, Field(pattern=r"^\w{1,3}$|^0x2C%$")]


@pytest.mark.parametrize(
    ("annotation", "written", "expected"),
    [
        (float | Device, "1", 1.0),
        (float | Device, DEVICE, Device()),
        (list[Device] | Device, f"[{DEVICE}]", [Device()]),
        (Hashable, '"a"', "a"),
        (SupportsFloat, "2", 2),
        (OrderedDict, "{ a = 1 }", {"a": 1}),
        (Any | Device, "2", 2),
        (Path | str, '"s3://b/k"', "s3://b/k"),
        (str | Path, '"./a"', "./a"),
        (os.PathLike | str | None, '"a"', "a"),
        (list[Path] | list[str], '["a"]', ["a"]),
        (Colour | str, '"red"', "red"),
        (Path | Colour, '"red"', Colour.RED),
        (PRECISION, '"64"', "64"),
        (WORD, '"é"', "é"),
        (WORD, '"0x2C%"', "0x2C%"),
        (Options, '{ rate = 1, file = "/a" }', {"rate": 1.0, "file": Path("/a")}),
        (Options, "{ rate = 1 }", {"rate": 1.0}),
        (Betas, "{ first = 1 }", Betas(1.0)),
        (Betas, "[1, 2]", Betas(1.0, 2.0)),
        (Tree, "{ kids = [{ next = { size = 2 } }] }", Tree(kids=[Tree(next=Tree(2.0))])),
        (Tree, "{ named.red.tree.size = 2 }", Tree(named={Colour.RED: Branch(Tree(2.0))})),
        (Timed, "{ wait = 60 }", Timed(wait=datetime.timedelta(minutes=1))),
    ],
)
def test_a_right_value_arrives(block, annotation, written, expected):
    assert repr(block(holder(annotation), f"x = {written}").build("it").x) == repr(expected)


@pytest.mark.parametrize(
    ("annotation", "written", "message"),
    [
        (float | Device, '"1e-3"', 'must be a number or a block, but is "1e-3"; drop the quotes'),
        (Device | float | Stepper, "true", "must be a number or a block, but"),
        (Device | None, "{ a = 1 }", "must be a block"),
        (Callable[[int], float], '"relu"', "must be a block"),
        (list[Device] | Device, '["a"]', "it.x.0 must be a block"),
        (Timed, "{ rate = true }", "must be a number or a block"),
        (Path, '"s3://b/k"', 'must not contain "://"'),
        (
            PRECISION,
            '"bf16-mixd"',
            '16, 32, "16-mixed", "bf16-mixed" or "64", but is "bf16-mixd"; did you mean "bf16-',
        ),
        (Literal["auto"] | Colour, '"rde"', 'did you mean "red"?'),
        (Adam | SGD, "{ nesterov = true, rat = 1 }", "did you mean rate?"),
        (Adam | SGD, '{ kind = "sgd", rate = "x" }', "it.x.rate must be a number"),
        (WORD, '"abcd"', r"must match the pattern ^\w{1,3}$|^0x2C%$"),
        (list[Annotated[str, Field(pattern=re.compile("^a"))]], '["b"]', "it.x.0 must match"),
        (Options, "{}", "it.x.rate is missing"),
        (Options, "{ rate = 1, count = 0 }", "greater than 0"),
        (Options, "{ rate = 1, cuont = 1 }", "did you mean count?"),
        (Betas, '{ first = "a" }', "it.x.first must be a number"),
        (Betas, "[1, 2, 3]", "exactly 2 items"),
        (Tree, "{ kids = [{ kids = [{ szie = 1 }] }] }", "it.x.kids.0.kids.0.szie is not a known key"),
        (Tree, "{ named.red.tree.next.size = true }", "it.x.named.red.tree.next.size must be a number"),
    ],
)
def test_a_wrong_value_is_refused(block, annotation, written, message):
    assert message in refusal(block, holder(annotation), f"x = {written}")


@pytest.mark.parametrize(
    ("annotation", "written"),
    [(WORD, "éééé"), (Annotated[str, Field(pattern="^(?!a)")], "abcd"), (at.LowerCase[str], "ABCD")],
)
def test_what_the_engine_cannot_judge_is_refused_when_built(block, annotation, written):
    config = block(holder(annotation), f'x = "{written}"')
    with pytest.raises(ValueError, match="a parameter must") as caught:
        config.build("it")
    assert written not in str(caught.value)


def test_a_class_takes_a_block_of_go(block):
    config = block(holder(str | Callable), 'x = { "@schedules" = "constant.v1", rate = 2 }')
    assert config.build("it").x(0) == 2


@pytest.mark.parametrize(
    ("annotation", "override", "expected"),
    [
        (int | bool, "x=True", True),
        (int | bool, "x=2", 2),
        (bool | Literal["warn"], "x=False", False),
        (bool | Literal["warn"], "x=warn", "warn"),
        (SGD | int, "x.nesterov=True", SGD(nesterov=True)),
    ],
)
def test_an_override_is_read_by_the_members_of_a_union(block, annotation, override, expected):
    assert repr(block(holder(annotation), "", f"it.{override}").build("it").x) == repr(expected)


@pytest.mark.parametrize(
    ("annotation", "written", "expected"),
    [(int | bool, "True", True), (str | bool, "False", False), (Device | None, "None", None)],
)
def test_a_fallback_is_read_by_the_members_of_a_union(block, annotation, written, expected):
    assert block(holder(annotation), f'x = "${{absent:-{written}}}"').build("it").x is expected


def test_keywords_from_a_typed_dict(block):
    def takes(**options: Unpack[Options]):
        return options

    assert repr(block(takes, "rate = 1").build("it")) == "{'rate': 1.0}"
    assert "did you mean count?" in refusal(block, takes, "rate = 1\ncuont = 1")


def test_attrs(block):
    attrs = pytest.importorskip("attrs")

    @attrs.define
    class Head:
        _width: "int"
        tags: list[str] = attrs.Factory(lambda: ["a"])
        twice: int = attrs.Factory(lambda self: 2 * self._width, takes_self=True)

    config = block(holder(Head), "x.width = 2.0")
    assert repr(config.build("it").x) == repr(Head(2))
    assert config.values["it"]["x"] == {"width": 2, "tags": ["a"]}
    made = holder(Head, default_factory=lambda: Head(3))
    assert block(made).values["it"]["x"] == {"width": 3, "tags": ["a"], "twice": 6}
    assert "it.x.width must be an integer" in refusal(block, holder(Head), 'x.width = "a"')


def test_records_that_all_hold_each_other_stay_small(block):
    records = [dataclasses.make_dataclass(f"Node{i}", []) for i in range(9)]
    for record in records:
        record.__annotations__ = {each.__name__: each | None for each in records}
        for each in records:
            setattr(record, each.__name__, None)
        del record.__init__
        dataclasses.dataclass(record)
    built = block(holder(records[0]), "x.Node8.Node7.Node8 = {}").build("it").x
    assert type(built.Node8.Node7.Node8) is records[8]


def model(alias, default=1.0, **config):
    field = (float, Field(default, validation_alias=alias))
    return pydantic.create_model("Model", __config__=pydantic.ConfigDict(**config), rate=field)


@pydantic.dataclasses.dataclass
class Aliased:
    rate: float = Field(1.0, alias="lr")


@pytest.mark.parametrize(
    ("component", "accepted"),
    [
        (model("lr"), {"lr"}),
        (model("lr", populate_by_name=True), {"lr", "rate"}),
        (model("lr", validate_by_alias=False, validate_by_name=True), {"rate"}),
        (model(AliasChoices("lr", "step")), {"lr", "step"}),
        (model(AliasChoices("lr", "rate"), ...), {"lr", "rate"}),
        (model(AliasPath("opt", "lr")), {"opt.lr"}),
        (model(AliasChoices("lr", AliasPath("opt", "lr"))), {"lr", "opt.lr"}),
        (model(None, alias_generator={"rate": "step"}.get), {"step"}),
        (Aliased, {"lr"}),
    ],
)
def test_exactly_the_keys_of_pydantic_are_accepted(block, component, accepted):
    for key in ("rate", "lr", "step", "opt.lr", "opt.rate"):
        if key in accepted:
            assert block(component, f"{key} = 0.5").build("it").rate == 0.5
            assert "must be a number" in refusal(block, component, f"{key} = true")
        else:
            with pytest.raises(regimen.ConfigError):
                block(component, f"{key} = 0.5")


def test_the_keys_of_a_parameter_are_one_parameter(block):
    component = model(AliasChoices("lr", "step"))
    assert block(component, "step = 2").values["it"].keys() == {"@kinds", "step"}
    assert block(component, "step = 2").fingerprint() == block(component, "lr = 2").fingerprint()
    assert block(component, "step = 1").fingerprint() == block(component).fingerprint()
    assert block(component, "step = 2").fingerprint() != block(component).fingerprint()
    assert "it.lr is another name for step" in refusal(block, component, "step = 2\nlr = 3")
    assert "it.lr" in refusal(block, component, 'step = 2\n[seen]\nlr = "${it.lr}"')
    assert "it.lr is missing" in refusal(block, model(AliasChoices("lr", "step"), ...))


WIDTHS = [1, 2]


class Outer(pydantic.BaseModel):
    inner: model("lr") = Field(default_factory=lambda: None)
    adam: Adam = Field(default_factory=Adam)


@pytest.mark.parametrize(
    ("annotation", "factory", "expected"),
    [
        (Adam, Adam, {"kind": "adam", "rate": 0.1}),
        (Adam, lambda: Adam(rate=0.5), {"kind": "adam", "rate": 0.5}),
        (Adam, functools.partial(Adam, rate=0.5), {"kind": "adam", "rate": 0.5}),
        (Adam | SGD, SGD, {"kind": "sgd", "rate": 0.2, "nesterov": False}),
        (Outer, Outer, {"adam": {"kind": "adam", "rate": 0.1}}),
        (Betas, lambda: Betas(0.25), {"first": 0.25, "second": 0.5}),
        (Options, lambda: {"rate": 0.5}, {"rate": 0.5}),
        (list[int], list, []),
        (list[int], WIDTHS.copy, [1, 2]),
        (list[int], lambda: [2 * width for width in WIDTHS], [2, 4]),
        (Tree, lambda: Tree(kids=[Tree(2.0)]), {"size": 1.0, "kids": [{"size": 2.0, "kids": []}]}),
    ],
)
def test_the_default_of_a_factory_counts(block, annotation, factory, expected):
    config = block(holder(annotation, default_factory=factory))
    assert config.values["it"]["x"] == expected
    assert config.build("it").x == factory()


def test_an_override_keeps_the_rest_of_a_factorys_default(block):
    component = holder(SGD, default_factory=lambda: SGD(rate=0.5))
    assert block(component, "", "it.x.nesterov=true").build("it").x == SGD(rate=0.5, nesterov=True)


def imports_its_own():
    from os import getpid

    return getpid()


@pytest.mark.parametrize(
    "factory",
    [
        lambda: os.environ["PATH"],
        lambda: os.getenv("PATH"),
        lambda: time.strftime("%Y"),
        lambda: [str(datetime.datetime.now(datetime.UTC).year) for _ in range(2)],
        lambda: uuid.uuid4().hex,
        random.random,
        imports_its_own,
        Device,
    ],
)
def test_a_factory_that_may_vary_runs_only_when_the_block_is_built(block, factory):
    state = random.getstate()
    config = block(holder(Any, default_factory=factory))
    assert "x" not in config.values["it"]
    assert random.getstate() == state
    assert config.build("it").x


def test_a_model_that_fills_itself_has_no_known_default(block):
    class Settings(pydantic.BaseModel):
        path: str = ""

        def __init__(self):
            super().__init__(path=os.environ["PATH"])

    assert "x" not in block(holder(Settings, default_factory=Settings)).values["it"]


def test_a_null_for_a_default_of_none_keeps_the_fingerprint(block):
    for default, is_same in [(None, True), (Path("a"), False)]:
        component = holder(Path | None, default=default)
        written = block(component, 'x = "${null}"')
        assert (written.fingerprint() == block(component).fingerprint()) is is_same
        assert written.build("it").x is None


def test_json_schemas():
    tree = schema_of(Tree)["properties"]
    assert tree["kids"] == {"type": "array", "items": {"$ref": "#"}, "default": []}
    assert "default" not in tree["next"]
    assert schema_of(Betas)["required"] == ["first"]
    assert schema_of(holder(float | Device))["properties"]["x"] == {"anyOf": [{"type": "number"}]}


def test_a_table_that_fits_two_records_alike_is_refused(block):
    adam, sgd = (dataclasses.make_dataclass(name, [("lr", float, 0.1)]) for name in ("Adam", "Sgd"))
    component = holder(adam | sgd, default_factory=sgd)
    assert type(block(component).build("it").x) is sgd
    assert "more than one" in refusal(block, component, "x.lr = 0.2")
    assert "more than one" in refusal(block, component, "", "it.x.lr=0.2")


@pytest.mark.parametrize("secret", ["hunter22", "hunter22" * 20])
def test_the_error_of_a_constructor_shows_no_variable(block, monkeypatch, secret):
    monkeypatch.setenv("KEY", secret)
    config = block(pydantic.create_model("Site", url=(pydantic.HttpUrl, ...)), 'url = "${env:KEY}"')
    with pytest.raises(ValueError, match=r"input_value='\$\{env:KEY\}'") as caught:
        config.build("it")
    assert "hunter" not in str(caught.value) and caught.value.__context__ is None

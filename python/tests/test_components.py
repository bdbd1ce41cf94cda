"""Signatures as declarations: what the engine refuses, and how values arrive."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import math
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import pytest

import regimen
from regimen import _registry

if TYPE_CHECKING:
    from decimal import Decimal

at = pytest.importorskip("annotated_types")
pydantic = pytest.importorskip("pydantic")

things = regimen.Registry("things")
SENTINEL = object()


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


@dataclasses.dataclass(frozen=True)
class Head:
    width: Annotated[int, at.Gt(0)]
    tags: list[str] = dataclasses.field(default_factory=list)
    drop: float = 0.5


@dataclasses.dataclass
class Tree:
    kids: list[Tree] = dataclasses.field(default_factory=list)


class Limits(pydantic.BaseModel):
    top: int = pydantic.Field(3, le=10, alias="max")


WIDE = Head(8, drop=0.125)


@things.register("all.v1")
def everything(
    rate: float = 1.0,
    pair: tuple[int, Annotated[float, at.Interval(ge=0, lt=1)]] = (1, 0.5),
    sizes: Annotated[tuple[Annotated[int, at.MultipleOf(8)], ...], at.MinLen(1)] = (8,),
    weights: dict[str, pydantic.PositiveFloat] | None = None,
    by_layer: dict[int, Colour] | None = None,
    limit: Annotated[int | None, at.Ge(1)] = 5,
    mode: Literal["a b", "c,d", 3] = 3,
    either: pydantic.PositiveInt | Literal["auto", -1] | list[int] | list[Path] = "auto",
    colour: Colour = Colour.RED,
    head: Head = WIDE,
    tree: Tree | None = None,
    limits: Limits | None = None,
    field: int = pydantic.Field(4, gt=0),
    unset: Annotated[int, at.Gt(0)] = 0,
    file: Path = Path("own"),
    day: datetime.date | None = None,
    lr: regimen.Schedule = 0.25,
    anything=SENTINEL,
    loose=(1, 2),
    text: str = "${not a reference}\x7f",
):
    return locals()


@things.register("star.v1")
def star(first: int, /, second: int = 2, *rest: float, **others: Colour):
    return first, second, rest, others


@pytest.fixture
def load(tmp_path):
    def load(body, name="all.v1", overrides=()):
        (tmp_path / "run.toml").write_text(f'[it]\n"@things" = "{name}"\n{body}\n')
        return regimen.load(tmp_path / "run.toml", overrides)

    return load


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rate = 2", 2.0),
        ("rate = -inf", -math.inf),
        ("pair = [2.0, 0]", (2, 0.0)),
        ("sizes = [16, 24]", (16, 24)),
        ("weights = { b = 1, a = 2 }", {"b": 1.0, "a": 2.0}),
        ('by_layer = { 3 = "blue" }', {3: Colour.BLUE}),
        ('limit = "${null}"', None),
        ('mode = "c,d"', "c,d"),
        ("either = -1", -1),
        ("either = [1]", [1]),
        ('either = ["/a"]', [Path("/a")]),
        ('colour = "blue"', Colour.BLUE),
        ("head = { width = 2, drop = 0 }", Head(2, [], 0.0)),
        ("tree = { kids = [{ kids = [{}] }] }", Tree([Tree([Tree()])])),
        ("limits = { max = 7 }", Limits(max=7)),
        ("day = 2026-01-31", datetime.date(2026, 1, 31)),
        ("anything = { a = [1, 07:30:00] }", {"a": [1, datetime.time(7, 30)]}),
    ],
)
def test_values_arrive_in_the_annotated_type(load, line, expected):
    assert repr(load(line).build("it")[line.split()[0]]) == repr(expected)


def test_defaults_are_pythons_own(load):
    got = load("").build("it")
    assert got["anything"] is SENTINEL and got["head"] is WIDE
    assert (got["loose"], got["file"], got["field"], got["unset"]) == ((1, 2), Path("own"), 4, 0)
    assert got["text"] == "${not a reference}\x7f"
    assert got["lr"](7) == 0.25


def test_references_and_overrides_see_defaults(load, tmp_path):
    body = 'file = "data.txt"\nlimit = "${null}"\n[seen]\npair = "${it.pair}"\nlimit = "${it.limit}"'
    config = load(body, overrides=["it.head.drop=0.25"])
    assert config.build("seen") == {"pair": [1, 0.5], "limit": None}
    assert config.build("it")["head"] == Head(8, [], 0.25)
    assert config.build("it")["file"] == tmp_path / "data.txt"


def test_an_override_keeps_the_rest_of_a_default_table(load):
    assert load("", overrides=["it.head.width=2"]).build("it")["head"] == Head(2, [], 0.125)


@pytest.mark.parametrize(
    ("line", "path", "message"),
    [
        ('rate = "x"', "it.rate", "must be a number"),
        ("pair = [1]", "it.pair", "exactly 2 items"),
        ("pair = [1, 1]", "it.pair.1", "less than 1"),
        ("sizes = []", "it.sizes", "at least 1 item"),
        ("sizes = [12]", "it.sizes.0", "a multiple of 8"),
        ("weights = { a = 0 }", "it.weights.a", "greater than 0"),
        ('by_layer = { x = "red" }', "it.by_layer.x", "numeric"),
        ("limit = 0", "it.limit", "at least 1"),
        ('mode = "a"', "it.mode", '"a b", "c,d" or 3'),
        ("either = 0", "it.either", "greater than 0"),
        ("either = true", "it.either", '"auto", -1, an integer or an array'),
        ('colour = "green"', "it.colour", '"red" or "blue"'),
        ("head = { width = 0 }", "it.head.width", "greater than 0"),
        ("head = { widht = 1 }", "it.head.widht", "not a known key"),
        ("limits = { max = 11 }", "it.limits.max", "at most 10"),
        ("field = 0", "it.field", "greater than 0"),
        ('lr = { "@things" = "all.v1" }', "it.lr", "a block of @schedules"),
        ("raet = 1", "it.raet", "not a parameter"),
    ],
)
def test_the_engine_refuses_at_the_line(load, line, path, message):
    with pytest.raises(regimen.ConfigError) as caught:
        load(line)
    (diagnostic,) = caught.value.diagnostics
    assert (diagnostic.line, diagnostic.path) == (3, path)
    assert message in diagnostic.message


def test_star_and_other_keys(load):
    config = load('first = 1\n"*" = { z = 3, a = 4 }\nsky = "blue"', "star.v1")
    assert repr(config.build("it")) == repr((1, 2, (3.0, 4.0), {"sky": Colour.BLUE}))
    with pytest.raises(regimen.ConfigError, match='it.sky must be "red" or "blue"'):
        load('first = 1\nsky = "grey"', "star.v1")


def test_local_and_missing_names_in_annotations(load):
    @dataclasses.dataclass
    class Local:
        size: int

    @things.register("local.v1")
    def local(known: Local, unknown: Decimal) -> Any:
        return known, unknown

    with pytest.warns(UserWarning, match="local.v1 takes any value for unknown"):
        config = load("known.size = 1\nunknown = 2", "local.v1")
    assert config.build("it") == (Local(1), 2)


def test_two_closures_of_one_factory_are_two_definitions():
    def factory(scale):
        def scaled(x: float):
            return scale * x

        return scaled

    things.register("scaled.v1", factory(1))
    things.register("scaled.v1", factory(1))
    with pytest.raises(ValueError, match="registered twice"):
        things.register("scaled.v1", factory(2))


def test_a_second_thread_does_not_pass_plugins_that_are_still_loading(monkeypatch):
    found = []

    class Plugin:
        is_loading = False

        def load(self):
            if not self.is_loading:
                self.is_loading = True
                other = threading.Thread(target=lambda: found.append(_registry.find("slow", "it.v1")))
                other.start()
                other.join(10)
            regimen.Registry("slow").register("it.v1", star)

    plugins = [Plugin()]
    monkeypatch.setattr(_registry, "_plugins_are_loaded", False)
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: plugins)
    _registry.load_plugins()
    assert [each.function for each in found] == [star]


def test_bad_registrations():
    with pytest.raises(ValueError, match="no name for a registry"):
        regimen.Registry("a b")
    with pytest.raises(ValueError, match="no versioned name"):
        things.register("plain")
    with pytest.raises(ValueError, match="registered twice"):
        things.register("all.v1", star)
    with pytest.raises(ValueError, match="given names 'nope'"):
        things.register("other.v1", everything, given=["nope"])
    with pytest.raises(TypeError, match="no catalogue registry"):
        regimen.adopt(object())

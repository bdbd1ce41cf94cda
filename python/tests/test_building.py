"""Building the graph of blocks at a path."""

import traceback

import pytest

import regimen

nodes = regimen.Registry("nodes")
built = []


@nodes.register("node.v1")
class Node:
    def __init__(self, name: str, child=None):
        if name == "bad":
            raise KeyError(name)
        built.append(name)
        self.child = child


@nodes.register("fed.v1", given=["food"])
def fed(food, child=None, **others):
    return [food, child]


@regimen.Registry("schedules").register("tests.double.v1")
def double(inner: regimen.Schedule):
    return lambda step: 2 * inner(step)


@pytest.fixture
def load(tmp_path):
    def load(text):
        built.clear()
        (tmp_path / "run.toml").write_text(text)
        return regimen.load(tmp_path / "run.toml")

    return load


def test_children_come_first_and_once(load):
    config = load("""
        both.a = { "@nodes" = "node.v1", name = "a", child = "${shared}" }
        both.b = [{ "@nodes" = "node.v1", name = "b", child = "${shared}" }]
        shared = { "@nodes" = "node.v1", name = "shared" }
        unused = { "@nodes" = "node.v1", name = "unused" }
    """)
    assert built == []
    both = config.build("both")
    assert both["a"].child is both["b"][0].child is config.build("shared")
    assert config.build("both.a") is both["a"]
    assert built == ["shared", "a", "b"]


def test_given(load):
    config = load("""
        outer = { "@nodes" = "node.v1", name = "outer", child = "${fed}" }
        fed = { "@nodes" = "fed.v1", child = { "@nodes" = "node.v1", name = "leaf" } }
    """)
    with pytest.raises(TypeError, match=r"run.toml:3.*food="):
        config.build("fed")
    with pytest.raises(TypeError, match="takes drink"):
        config.build("fed", food=1, drink=2)
    assert built == []
    first, second = config.build("outer", food=1).child, config.build("outer", food=2).child
    assert (first[0], second[0]) == (1, 2)
    assert first[1] is second[1]
    with pytest.raises(regimen.ConfigError, match="given by the program"):
        load('fed = { "@nodes" = "fed.v1", food = 1 }')


def test_an_exception_keeps_its_type_and_gains_a_note(load):
    config = load('\nbad = { "@nodes" = "node.v1", name = "bad" }')
    with pytest.raises(KeyError) as caught:
        config.build("bad")
    (note,) = caught.value.__notes__
    assert "run.toml:2" in note and "node.v1" in note
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "__init__"


def test_python_holds_go_but_not_the_reverse(load):
    config = load("""
        python = { "@schedules" = "tests.double.v1", inner = { "@schedules" = "constant.v1", rate = 2 } }
        [go]
        "@schedules" = "shift.v1"
        by = 1
        schedule = { "@schedules" = "tests.double.v1", inner = 1 }
    """)
    assert config.build("python")(0) == 4
    with pytest.raises(regimen.ConfigError, match="written in Python") as caught:
        config.build("go")
    assert [(each.line, each.path) for each in caught.value.diagnostics] == [(6, "go.schedule")]

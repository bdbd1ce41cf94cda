"""Reading a config by key path, through attributes and into classes, and configs that have no file."""

import copy
import dataclasses
import datetime
import math
import pickle
import tomllib
import types
from pathlib import Path

import pytest

import regimen

TEXT = """\
seed = 1
day = 2025-03-01
clip = inf
"a.b" = "${seed}"
layers = [{ width = 8 }, { width = "${model.width}" }]
model = { width = 64, items = 2, bias = "${null}" }
"""


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("model.width", 64),
        ("model.bias", None),
        ("day", datetime.date(2025, 3, 1)),
        ("clip", math.inf),
        ('"a.b"', 1),
        ("layers.1.width", 64),
        ("layers", [{"width": 8}, {"width": 64}]),
    ],
)
def test_the_value_at_a_key_path(path, value):
    config = regimen.loads(TEXT)
    assert path in config
    assert config[path] == value


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("model.widht", "did you mean .*width"),
        ("sead", "did you mean seed"),
        ("layers.2", "2"),
        ("seed.x", "seed"),
        ("a..b", "a..b"),
    ],
)
def test_a_wrong_path_is_a_key_error(path, said):
    config = regimen.loads(TEXT)
    assert path not in config
    with pytest.raises(KeyError, match=said):
        config[path]


def test_a_view_has_attributes_and_is_a_mapping():
    config = regimen.loads(TEXT)
    view = config.view
    assert (view.model.width, view.layers[1].width, view["a.b"], view.model["items"]) == (64, 64, 1, 2)
    assert isinstance(view.model, regimen.View) and "width" in dir(view.model)
    assert dict(**view.model) == config["model"]
    assert view == config.values
    assert view.model.get("depth", 3) == getattr(view.model, "depth", 3) == 3
    assert pickle.loads(pickle.dumps(view.model)) == copy.deepcopy(view.model) == config["model"]
    with pytest.raises(AttributeError, match="did you mean .*width"):
        _ = view.layers[0].widht


def test_what_was_read_cannot_change_the_config():
    config = regimen.loads(TEXT)
    with pytest.raises(AttributeError, match=r"config\.replace\(\{'model\.width'"):
        config.view.model.width = 1
    with pytest.raises(TypeError, match=r"config\.replace\(\{'layers\.0\.width'"):
        config.view.layers[0]["width"] = 1
    config.view.layers.clear()
    config["model"].clear()
    assert (len(config.view.layers), len(config["model"])) == (2, 3)


@dataclasses.dataclass
class Logging:
    file: str


@pytest.mark.parametrize(
    "read", [lambda c: c["log"]["file"], lambda c: c.view.log.file, lambda c: c.read(Logging, "log").file]
)
def test_a_value_that_needs_the_folder(tmp_path, read):
    text = 'log.file = "${job:output}/log.txt"\nseed = 1'
    assert read(regimen.loads(text, output=tmp_path)) == f"{tmp_path}/log.txt"
    config = regimen.loads(text)
    assert config["seed"] == config.view.seed == 1 and "log.file" in config
    with pytest.raises(regimen.ConfigError, match="job:output"):
        read(config)
    with pytest.raises(regimen.JobError, match="pass output="):
        _ = config.output


@regimen.Registry("read_models").register("mlp.v1")
class MLP:
    def __init__(self, width: int):
        self.width = width


@dataclasses.dataclass
class Data:
    path: Path
    sizes: tuple[int, ...] = (1,)


@dataclasses.dataclass
class Settings:
    steps: int
    rate: float
    data: Data
    model: MLP
    lr: regimen.Schedule
    tags: list[str] = dataclasses.field(default_factory=list)


@pytest.fixture(params=["dataclass", "pydantic"])
def kind(request):
    if request.param == "dataclass":
        return Settings
    pydantic = pytest.importorskip("pydantic")

    class Model(pydantic.BaseModel, arbitrary_types_allowed=True, extra="forbid"):
        steps: int
        rate: float
        data: Data
        model: MLP
        lr: regimen.Schedule
        tags: list[str] = pydantic.Field(default_factory=list)

    return Model


SETTINGS = """\
steps = 10
rate = 1
data = { path = "a.txt", sizes = [2, 3] }
model = { "@read_models" = "mlp.v1", width = "${calc: 2 * 4}" }
lr = { "@schedules" = "constant.v1", rate = 0.5 }
"""


@pytest.mark.parametrize("path", ["", "job"])
def test_read_gives_an_instance_with_its_blocks_built(load, tmp_path, kind, path):
    config = load(f"[{path}]\n{SETTINGS}" if path else SETTINGS)
    settings = config.read(kind, path)
    assert type(settings) is kind and type(settings.rate) is float
    assert (settings.steps, settings.data, settings.tags) == (10, Data(tmp_path / "a.txt", (2, 3)), [])
    assert (settings.model.width, settings.lr(3)) == (8, 0.5)
    assert settings.model is config.build(f"{path}.model".lstrip("."))
    assert "tags" not in config[path]


def test_read_reports_all_mistakes_at_their_lines(load, kind):
    text = SETTINGS.replace("10", '"ten"').replace("[2, 3]", "[2, 0.5]") + "tagz = []"
    with pytest.raises(regimen.ConfigError, match="did you mean tags") as caught:
        load(text).read(kind)
    found = [(Path(each.file).name, each.line, each.path) for each in caught.value.diagnostics]
    assert sorted(found) == [
        ("run0.toml", 1, "steps"),
        ("run0.toml", 3, "data.sizes.1"),
        ("run0.toml", 6, "tagz"),
    ]


@pytest.mark.parametrize(
    ("path", "said"), [("empty", "path"), ("seed", "table"), ("emty", "did you mean empty")]
)
def test_read_of_what_is_not_such_a_table(path, said):
    with pytest.raises(regimen.ConfigError, match=said):
        regimen.loads("seed = 1\n[empty]").read(Data, path)


def test_an_exception_of_the_class_does_not_show_a_variable(monkeypatch):
    @dataclasses.dataclass
    class Login:
        token: str

        def __post_init__(self):
            raise RuntimeError(f"{self.token} has expired")

    monkeypatch.setenv("READ_TOKEN", "hunter2-secret")
    with pytest.raises(ValueError, match="READ_TOKEN.* has expired") as caught:
        regimen.loads('token = "${env:READ_TOKEN}"').read(Login)
    assert "hunter2" not in str(caught.value) and caught.value.__context__ is None


@pytest.mark.parametrize(
    "make",
    [regimen.loads, lambda text, *more, **options: regimen.from_dict(tomllib.loads(text), *more, **options)],
)
def test_a_config_with_no_file_is_like_one_with_a_file(load, make):
    Path("base.toml").write_text("depth = 2")
    Path("debug.toml").write_text("clip = 1.0")
    text = f'"@extends" = "base.toml"\n{TEXT}'
    config, filed = (
        each(text, *more, use=["debug.toml"]) for each, more in [(make, [["seed=3"]]), (load, ["seed=3"])]
    )
    assert (config['"a.b"'], config["depth"], config["clip"]) == (3, 2, 1.0)
    assert config.fingerprint() == filed.fingerprint()
    assert pickle.loads(pickle.dumps(config)).replace(["seed=4"]).values == filed.replace(["seed=4"]).values


def test_from_dict_keeps_odd_keys_and_values():
    mapping = {"": 1, 'é "x"': {"1": "a\n\x7f\\"}, "empty": {}, "none": None, "rows": [{"a.b": [True]}]}
    assert regimen.from_dict(mapping).values == mapping
    assert regimen.from_dict(regimen.from_dict(mapping).view).values == mapping


@pytest.mark.parametrize(
    ("make", "source", "error", "said"),
    [
        (regimen.loads, 'a = 1\nb = "${c}"', regimen.ConfigError, "<text>:2:"),
        (regimen.loads, b"a = 1", TypeError, "must be a string"),
        (regimen.from_dict, {"a": {"b": "${c}"}}, regimen.ConfigError, "<dict>:1:"),
        (regimen.from_dict, {"a": {"b": object()}}, TypeError, r"^a\.b: "),
        (regimen.from_dict, {1: 2}, TypeError, "a key must be a string"),
        (regimen.from_dict, [("a", 1)], TypeError, "must be a mapping"),
    ],
)
def test_mistakes_of_a_config_with_no_file(make, source, error, said):
    with pytest.raises(error, match=said):
        make(source)


def test_save_writes_overrides_defaults_and_references(tmp_path):
    text = 'seed = 1\nname = "run-${seed}"\nplain = "$${seed}"\nlr = { "@schedules" = "decaying.v1", base_rate = 0.1, decay = 0.5 }'
    config = regimen.loads(text, ["seed=2"])
    config.save(tmp_path / "saved.toml")
    saved = tomllib.loads((tmp_path / "saved.toml").read_text())
    assert saved == config.values | {"name": "run-${seed}", "plain": "$${seed}"}
    assert saved["lr"].keys() > tomllib.loads(text)["lr"].keys()
    again = regimen.load(tmp_path / "saved.toml")
    assert again.fingerprint() == config.fingerprint()
    assert again.replace(["seed=3"])["name"] == "run-3"


def test_a_notebook_shows_toml_with_variables_masked(monkeypatch):
    monkeypatch.setenv("READ_TOKEN", "hunter2-secret")
    config = regimen.loads('note = "```"\ndb.token = "${env:READ_TOKEN}"\ndb.url = "db://${db.token}"')
    assert config["db.url"] == config.view.db.url == "db://hunter2-secret"
    opening, *lines, closing = config._repr_markdown_().splitlines()
    assert (opening, closing) == ("````toml", "````")
    pretty = []
    config._repr_pretty_(types.SimpleNamespace(text=pretty.append), False)
    assert tomllib.loads("\n".join(lines)) == tomllib.loads(*pretty) == config.masked_values
    for shown in [*pretty, repr(config.view), str(config.view.db)]:
        assert "READ_TOKEN" in shown and "hunter2" not in shown

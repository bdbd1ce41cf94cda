"""The value of a variable reaches the program, and nothing that is kept or shown."""

import copy
import hashlib
import multiprocessing
import operator
import pickle
import traceback
from pathlib import Path

import pytest
from marked import MARK

import regimen

TEXT = """
key = "${env:API_KEY}"
url = "https://${key}/a"
plain = { seed = 1, clip = inf }
lr = { "@schedules" = "plateau.v2", schedule = 1.0, factor = 0.5, patience = 0 }
sampler = { "@samplers" = "random.v1", batch_size = 2 }
"""


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    monkeypatch.setenv("API_KEY", MARK)
    monkeypatch.setenv("NUMBER", "4")
    monkeypatch.delenv("UNSET", raising=False)


def test_masked_values_have_the_references(load):
    config = load(TEXT + 'top = { "@schedules" = "clamp.v1", schedule = 1.0, max = "${env:NUMBER}" }')
    expected = config.values | {"key": "${env:API_KEY}", "url": "https://${env:API_KEY}/a"}
    expected["top"]["max"] = "${env:NUMBER}"
    assert config.masked_values == expected
    assert load('a = "${env:UNSET:-${b}}"\nb = inf').masked_values["a"].startswith("${env:UNSET")


def test_a_pickle_has_neither_the_value_nor_its_plain_digest(load):
    config = load(TEXT)
    worker = pickle.loads(multiprocessing.reduction.ForkingPickler.dumps(config))
    pickled = pickle.dumps([config, config.build("lr"), copy.deepcopy(config), config.replace([]), worker])
    digest = hashlib.sha256(MARK.encode())
    assert not any(each in pickled for each in [MARK.encode(), digest.digest(), digest.hexdigest().encode()])
    assert pickle.loads(pickled)[0].values == config.values


@pytest.mark.parametrize("now", ["another", "", None])
def test_only_what_depends_on_a_changed_variable_is_refused(load, monkeypatch, now):
    config = load(TEXT)
    for step in range(2):
        config.build("lr").observe(step, 1.0)
    pickled = pickle.dumps(config)
    monkeypatch.delenv("API_KEY") if now is None else monkeypatch.setenv("API_KEY", now)
    first = pickle.loads(pickled)
    for each in [first, copy.deepcopy(first), pickle.loads(pickle.dumps(first))]:
        for use in [lambda c: c.values, lambda c: c.build("url"), lambda c: c.fingerprint()]:
            with pytest.raises(regimen.ConfigError, match="variable API_KEY, which has changed"):
                use(each)
        assert (each.build("lr")(5), each.build("plain")["seed"]) == (0.5, 1)
        assert (each.masked_values["key"], each.state_dict()) == ("${env:API_KEY}", config.state_dict())
        assert each.fingerprint(ignore=["key", "url"]) == config.fingerprint(ignore=["key", "url"])
        assert each.replace({"key": "new"}).values["url"] == "https://new/a"
    again = pickle.dumps(first.replace({"plain.seed": 2}))
    monkeypatch.setenv("API_KEY", MARK)
    assert pickle.loads(again).values["key"] == MARK


@pytest.mark.parametrize(
    "value",
    [
        '"${env:NUMBER:-1}"',
        '"${env:UNSET:-1}"',
        '"${env:UNSET:-${env:NUMBER}}"',
        '"${calc: 2 * ${env:NUMBER}}"',
        '[{ a = "${env:NUMBER}" }]',
        '{ "@schedules" = "${env:KIND}", rate = 1 }',
        '{ "@schedules" = "constant.v1", rate = "${env:NUMBER}" }',
        '{ "@schedules" = "plateau.v2", schedule = "${env:NUMBER}" }',
        '{ "@runs" = "sampled.v1", data = "${env:NUMBER}", sampler = "${sampler}", epochs = 1 }',
        '"${calc: steps(run)}"\nrun = { "@runs" = "run.v1", steps = "${env:NUMBER}" }',
    ],
)
def test_no_use_of_a_changed_variable_gets_another_value(load, monkeypatch, value):
    monkeypatch.setenv("KIND", "constant.v1")
    config = load(f'{TEXT}alias = "${{used}}"\nused = {value}')
    for schedule in [config.build("lr"), config.build("used")]:
        if isinstance(schedule, regimen.Schedule):
            schedule.observe(0, 1.0)
            schedule.observe(1, 1.0)
    pickled = pickle.dumps(config)
    monkeypatch.delenv("NUMBER")
    monkeypatch.delenv("KIND")
    monkeypatch.setenv("UNSET", "2")
    changed = pickle.loads(pickled)
    for path in ["used", "alias"]:
        with pytest.raises(regimen.ConfigError, match="variable (NUMBER|UNSET|KIND), which has changed"):
            changed.build(path)
    assert (changed.build("key"), changed.build("lr")(5)) == (MARK, 0.5)
    if "plateau" in value:
        with pytest.raises(regimen.ConfigError, match="variable NUMBER"):
            changed.state_dict()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_and_copies_keep_the_values_that_were_loaded(load, monkeypatch, method):
    config = load(TEXT + 'late = "${env:UNSET:-default}"')
    monkeypatch.setenv("API_KEY", "another")
    monkeypatch.setenv("UNSET", "set")
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(operator.attrgetter("config.values"), [config.build("lr")]) == config.values
    assert copy.copy(config).values == copy.deepcopy(config.build("lr")).config.values == config.values


def test_a_scheduler_and_a_loader_unpickle_with_no_variable_file_or_engine(load, monkeypatch):
    torch = pytest.importorskip("torch")
    from regimen.torch import DataLoader, LRScheduler

    Path(f"{MARK}.txt").write_text("1\n2\n3\n4\n")
    data = '{ "@datasets" = "manifest.v1", path = "${key}.txt" }'
    config = load(
        TEXT + f'run = {{ "@runs" = "sampled.v1", data = {data}, sampler = "${{sampler}}", epochs = 1 }}'
    )
    scheduler = LRScheduler(torch.optim.SGD([torch.zeros(1)]), config.build("lr"))
    loaders = [DataLoader(range(4), config.build("run")), DataLoader(range(4), config.build("sampler"))]
    pickled = pickle.dumps([scheduler, *loaders])
    assert MARK.encode() not in pickled
    Path(f"{MARK}.txt").unlink()
    monkeypatch.delenv("API_KEY")
    with monkeypatch.context() as patch:
        patch.setenv("REGIMEN", "missing")
        scheduler, of_run, of_sampler = pickle.loads(pickled)
    assert (scheduler.get_lr(), len(list(of_sampler))) == ([1.0], 2)
    with pytest.raises(regimen.ConfigError, match="API_KEY"):
        list(of_run)


@pytest.mark.parametrize("content", [None, "1\nx\n"])
@pytest.mark.parametrize("name", ["a.txt", "*.txt"])
@pytest.mark.parametrize(
    "run", ["", 'run = { "@runs" = "sampled.v1", data = "${d}", sampler = "${sampler}", epochs = 1 }']
)
def test_no_error_about_data_has_the_value(load, run, name, content):
    Path(MARK).mkdir()
    if content:
        Path(MARK, "a.txt").write_text(content)
    with pytest.raises(ValueError, match="API_KEY") as caught:
        len(load(f'{TEXT}d = {{ "@datasets" = "manifest.v1", path = "${{key}}/{name}" }}\n{run}').build("d"))
    shown = traceback.TracebackException.from_exception(caught.value, capture_locals=True)
    assert MARK not in "".join(shown.format()) + str(pickle.dumps(caught.value))


@pytest.mark.parametrize("release", ["with_values", "with_seals"])
def test_a_stored_pickle_opens(monkeypatch, release):
    monkeypatch.setenv("API_KEY", "not-a-real-key" if release == "with_seals" else "another")
    stored = Path(__file__).with_name("fixtures") / "stored" / "pickles" / f"{release}.pickle"
    config, schedule = pickle.loads(stored.read_bytes())
    assert (config.values["key"], config.values["late"], schedule(5)) == ("not-a-real-key", "default", 0.5)
    assert b"not-a-real-key" not in pickle.dumps(config)

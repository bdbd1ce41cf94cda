"""The state of a config as a whole, with stand-ins for schedulers and loaders."""

import json
import pickle
from pathlib import Path

import pytest

import regimen

FIXTURES = Path(__file__).parent / "fixtures"


class Counter:
    """The least that a part of a config's state can be."""

    def __init__(self, config, name, count=0):
        self.count = count
        self.rebatch = None
        self._advances = 0
        config._parts.attach(("loader", name), self)

    def advance(self):
        self.count += 1
        self._advances += 1

    def _save(self):
        return self.count

    def _prepare(self, saved, leeway):
        if saved < 0:
            raise regimen.StateError("it is of other data")
        return lambda: vars(self).update(count=saved, rebatch=leeway.rebatch)


def load(overrides=()):
    return regimen.load(FIXTURES / "plateau.toml", overrides)


def state_after_a_plateau(**counts):
    config = load()
    for step in range(3):
        config.build("lr").observe(step, 1.0)
    assert config.build("lr")(5) == 0.5
    for name, count in counts.items():
        Counter(config, name, count)
    return config.state_dict()


def test_state_restores_parts_that_exist_and_waits_for_the_rest():
    state = state_after_a_plateau(early=1, late=2)
    config = load()
    schedule, early = config.build("lr"), Counter(config, "early")
    assert schedule(5) == 1.0
    config.load_state_dict(state, rebatch=True)
    assert (schedule(5), early.count) == (0.5, 1)
    assert config.state_dict() == state, "what waits is carried along"

    late = Counter(config, "late")
    assert (late.count, late.rebatch) == (2, True)
    late.count = 3
    assert config.state_dict() == state_after_a_plateau(early=1, late=3)


def test_keys_never_vary():
    for state in [load().state_dict(), state_after_a_plateau(a=1)]:
        assert {key: type(value) for key, value in state.items()} == {"format": int, "state": str}


@pytest.mark.parametrize(
    ("counts", "overrides", "words"),
    [
        ({"a": 1, "b": -1, "c": 1}, {}, "the loader 'b': it is of other data"),
        ({"a": 1, "c": 1}, {}, "nothing for the loader 'b'"),
        ({"a": 1, "b": 1, "c": 1}, {"lr": {"@schedules": "constant.v1", "rate": 1}}, 'the block "lr"'),
    ],
)
def test_a_refused_state_changes_nothing(counts, overrides, words):
    config = load(overrides)
    Counter(config, "a")
    Counter(config, "b")
    before = config.state_dict()
    with pytest.raises(regimen.StateError, match=words):
        config.load_state_dict(state_after_a_plateau(**counts))
    assert config.state_dict() == before


def test_an_interrupted_restore_changes_nothing(monkeypatch):
    config = load()
    before, state, call = config.state_dict(), state_after_a_plateau(), config._session.call

    def interrupted(method, **params):
        result = call(method, **params)
        if method == "restore":
            monkeypatch.undo()
            raise KeyboardInterrupt
        return result

    monkeypatch.setattr(config._session, "call", interrupted)
    with pytest.raises(KeyboardInterrupt):
        config.load_state_dict(state)
    assert config.state_dict() == before


def test_waiting_state_outlasts_a_part_that_refuses_it():
    config, state = load(), state_after_a_plateau(a=-1)
    config.load_state_dict(state)
    with pytest.raises(regimen.StateError, match="other data"):
        Counter(config, "a")
    assert config.state_dict() == state


def test_the_newest_part_owns_a_name_unless_an_older_one_goes_elsewhere():
    config = load()
    stale, newest = Counter(config, "a", 9), Counter(config, "a", 10)
    resumed = load()
    resumed.load_state_dict(config.state_dict())
    assert Counter(resumed, "a").count == 10
    stale.advance()
    assert config.state_dict() == resumed.state_dict()
    stale.advance()
    with pytest.raises(regimen.StateError, match="two loaders named 'a'.*name="):
        config.state_dict()
    stale.cycle = stale
    del stale
    assert config.state_dict() == resumed.state_dict()
    assert newest.count == 10


@pytest.mark.parametrize("made_first", [False, True])
def test_a_loader_made_again_gets_the_restored_state_or_warns(made_first):
    pytest.importorskip("torch")
    from regimen.torch import DataLoader

    def make(config):
        return DataLoader(range(40), config.build("random"))

    saved, config = (regimen.load(FIXTURES / "loader" / "run.toml") for _ in range(2))
    batches = iter(make(saved))
    next(batches)
    if made_first:
        make(config)
    config.load_state_dict(saved.state_dict())
    make(config)
    again = make(config)
    resumed = iter(again)
    assert next(resumed).tolist() == next(batches).tolist()
    with pytest.raises(regimen.StateError, match="would start from the beginning.*has moved on"):
        next(iter(make(config)))
    with pytest.raises(regimen.StateError, match="not the state of a config: it is that of a loader"):
        config.load_state_dict(again.state_dict())


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (None, "NoneType"),
        ({"epoch": 1}, "no state of regimen"),
        ({"format": 2, "other": 1}, "newer"),
        ({"format": 0, "state": "{}"}, "never existed"),
        ({"format": 1, "state": "{"}, "damaged"),
        ({"format": 1, "state": 5}, "damaged"),
        ({"format": 1, "state": "[]"}, "not the state of a config"),
        ({"format": 1, "state": '{"kind": "config", "blocks": {}, "parts": []}'}, "damaged"),
        ({"format": 1, "state": '{"kind": "config", "blocks": {}}'}, "damaged"),
        ({"format": 1, "state": '{"kind": "config", "blocks": 1, "parts": {}}'}, "cannot restore"),
    ],
)
def test_foreign_state_is_refused(state, words):
    with pytest.raises(regimen.StateError, match=words):
        load().load_state_dict(state)


def test_a_pickle_has_the_plateau_and_the_waiting_state_and_is_independent():
    config, state = load(), state_after_a_plateau(a=1)
    config.load_state_dict(state)
    copy, schedule = pickle.loads(pickle.dumps((config, config.build("lr"))))
    assert schedule is copy.build("lr")
    assert copy.state_dict() == state
    schedule.observe(9, 2.0)
    assert config.state_dict() == state != copy.state_dict()


def test_the_stored_state_of_format_1_restores():
    """Never write the fixture again: it stands for users' checkpoints."""
    config = load()
    config.load_state_dict(json.loads((FIXTURES / "config_state_1.json").read_text()))
    assert config.build("lr")(5) == 0.5

    torch = pytest.importorskip("torch")
    from regimen.torch import LRScheduler

    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    assert LRScheduler(optimizer, config.build("lr")).last_epoch == 4
    assert optimizer.param_groups[0]["lr"] == 0.5

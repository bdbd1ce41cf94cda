"""Classes of torch, Lightning and transformers, registered as they are."""

import datetime

import pytest

import regimen

torch = pytest.importorskip("torch")
lightning = pytest.importorskip("lightning")
transformers = pytest.importorskip("transformers")

real = regimen.Registry("real")
real.register("adamw.v1", torch.optim.AdamW, given=["params"])
real.register("trainer.v1", lightning.Trainer)
real.register("checkpoint.v1", lightning.pytorch.callbacks.ModelCheckpoint)
real.register("arguments.v1", transformers.TrainingArguments)


@real.register("minutes.v1")
def minutes(count: int):
    return datetime.timedelta(minutes=count)


def test_adamw(load):
    config = load('it = { "@real" = "adamw.v1", lr = 1, betas = [0.5, 0] }', "it.amsgrad=True")
    group = config.build("it", params=[torch.zeros(1)]).param_groups[0]
    assert repr((group["lr"], group["betas"], group["amsgrad"])) == "(1.0, (0.5, 0.0), True)"


def test_lightning(load):
    text = """
    [it]
    "@real" = "trainer.v1"
    accelerator = "cpu"
    precision = "bf16-mixed"
    limit_train_batches = 2
    limit_val_batches = 0.5
    max_time = { hours = 1 }
    default_root_dir = "out"
    [[it.callbacks]]
    "@real" = "checkpoint.v1"
    dirpath = "memory://bucket/run"
    save_last = "link"
    train_time_interval = { "@real" = "minutes.v1", count = 5 }
    """
    config = load(text, "it.logger=False")
    trainer = config.build("it")
    assert (trainer.limit_train_batches, trainer.limit_val_batches, trainer.loggers) == (2, 0.5, [])
    assert trainer.precision == "bf16-mixed"
    assert trainer.checkpoint_callback is config.build("it.callbacks.0")
    assert trainer.checkpoint_callback.dirpath == "memory://bucket/run"
    assert load(text, "it.fast_dev_run=True").build("it").fast_dev_run is True


def test_training_arguments(load):
    text = """
    [it]
    "@real" = "arguments.v1"
    output_dir = "out"
    use_cpu = true
    learning_rate = 1
    lr_scheduler_type = "cosine"
    lr_scheduler_kwargs = { num_cycles = 2 }
    """
    arguments = load(text, "it.do_eval=True").build("it")
    assert repr((arguments.learning_rate, arguments.do_eval)) == "(1.0, True)"
    assert arguments.lr_scheduler_type is transformers.SchedulerType.COSINE
    assert arguments.lr_scheduler_kwargs == {"num_cycles": 2}


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("adamw", 'lr = "1e-3"', "drop the quotes"),
        ("adamw", "lr = true", "it.lr must be a number or a block"),
        ("adamw", 'betas = [0.9, "b"]', "it.betas.1 must be a number or a block"),
        ("trainer", 'precision = "bf16-mixd"', 'did you mean "bf16-mixed"'),
        ("trainer", "precision = 8", '64, 32, 16, "transformer-engine"'),
        ("trainer", 'logger = "wandb"', "it.logger must be an array, a boolean or a block"),
        ("trainer", 'callbacks = ["checkpoint"]', "it.callbacks.0 must be a block"),
        ("trainer", "strategy = 2", "it.strategy must be a string or a block"),
        ("trainer", 'fast_dev_run = "yes"', "it.fast_dev_run must be"),
        ("checkpoint", "train_time_interval = 60", "it.train_time_interval must be a block"),
        ("checkpoint", 'save_last = "lnik"', 'did you mean "link"'),
        ("checkpoint", "dirpath = 3", "it.dirpath must be a string"),
        ("arguments", 'learning_rate = "1e-3"', "drop the quotes"),
        ("arguments", "lerning_rate = 0.1", "did you mean learning_rate"),
        ("arguments", "report_to = [1]", "it.report_to.0 must be a string"),
    ],
)
def test_wrong_blocks(load, name, line, message):
    with pytest.raises(regimen.ConfigError) as caught:
        load(f'[it]\n"@real" = "{name}.v1"\n{line}')
    assert [each.line for each in caught.value.diagnostics] == [3]
    assert message in str(caught.value)

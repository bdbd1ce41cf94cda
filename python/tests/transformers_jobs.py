"""Training jobs for test_transformers.py. Under torchrun, this file runs those that need two ranks."""

import json
import sys
from pathlib import Path

import accelerate
import torch
import transformers

import regimen
import regimen.torch
import regimen.transformers

SAMPLES = 42
SOURCES = {"web": 30, "code": 10}

# Each step has its own rate, and each score that is no better than the best halves the rate.
CONFIG = """
run = { "@runs" = "run.v1", steps = 12, batch_size = 8, micro_batch_size = 2 }
sampler = { "@samplers" = "random.v1", batch_size = 3 }
budget = { "@samplers" = "token_budget.v1", max_tokens = 24 }

[mixture]
"@mixtures" = "mixture.v1"
run = "${run}"
sources = { web = { samples = 30 }, code = { samples = 10 } }

[lr]
"@schedules" = "plateau.v2"
factor = 0.5
patience = 0
schedule = { "@schedules" = "decaying.v1", base_rate = 0.01, decay = 0.1 }
"""


def rows(count, first=0):
    return [{"ids": first + index, "labels": float(index % 3), "unused": "text"} for index in range(count)]


def sources():
    return {"web": rows(SOURCES["web"]), "code": rows(SOURCES["code"], first=100)}


class Model(torch.nn.Module):
    """A model with dropout, which notes the samples that it is trained on."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.table = torch.nn.Embedding(200, 4)
        self.seen = []

    def forward(self, ids, labels):
        if self.training:
            self.seen.append(ids.tolist())
        guesses = torch.nn.functional.dropout(self.table(ids), 0.3, self.training).sum(-1)
        return {"loss": (guesses - labels).square().mean(), "logits": guesses}


class Recorder(transformers.TrainerCallback):
    """Notes each step's microbatches and rate, and stops the job after the step `stop`."""

    def __init__(self, stop=None):
        self.stop = stop
        self.steps = []

    def on_pre_optimizer_step(self, args, state, control, model, optimizer, **_):
        rate = optimizer.param_groups[0]["lr"]
        self.steps.append({"step": state.global_step, "rate": rate, "batches": model.seen})
        model.seen = []

    def on_step_end(self, args, state, control, **_):
        self.steps[-1]["epoch"] = state.epoch
        if state.global_step == self.stop:
            control.should_save = True
            control.should_training_stop = True


def load(folder, overrides=()):
    path = Path(folder, "run.toml")
    if not path.exists():
        path.write_text(CONFIG)
    return regimen.load(path, overrides)


def make(folder, name, data="sampler", *, stop=None, overrides=(), kind=None, given=None, **arguments):
    """Returns a trainer whose score only gets worse, and its recorder. `given` goes to the trainer."""
    config = load(folder, overrides)
    defaults = {
        "output_dir": str(Path(folder, name)),
        "use_cpu": True,
        "disable_tqdm": True,
        "report_to": "none",
        "num_train_epochs": 3,
        "gradient_accumulation_steps": 2,
        "eval_strategy": "steps",
        "eval_steps": 3,
        "eval_on_start": True,
        "metric_for_best_model": "worse",
        "greater_is_better": False,
        "save_strategy": "no",
    }
    seq2seq = kind is not None and issubclass(kind, transformers.Seq2SeqTrainer)
    arguments_kind = transformers.Seq2SeqTrainingArguments if seq2seq else transformers.TrainingArguments
    recorder = Recorder(stop)
    parts = {
        "model": Model(),
        "args": arguments_kind(**defaults | arguments),
        "train_dataset": sources() if data == "mixture" else rows(SAMPLES),
        "eval_dataset": rows(5),
        "compute_metrics": lambda _: {"worse": trainer.state.global_step + 10 * trainer.args.process_index},
        "callbacks": [recorder],
        "sampler": config.build(data) if data else None,
        "sizes": [1 + index * 7 % 11 for index in range(SAMPLES)] if data == "budget" else None,
        "schedule": config.build("lr"),
    }
    trainer = (kind or regimen.transformers.Trainer)(**parts | (given or {}))
    return trainer, recorder


def train(folder, name, data="sampler", *, resume=None, **options):
    """Trains, and returns the steps and the final weights."""
    trainer, recorder = make(folder, name, data, **options)
    trainer.train(resume_from_checkpoint=resume and str(Path(folder, resume)))
    trainer.accelerator.wait_for_everyone()
    return {"steps": recorder.steps, "weights": trainer.model.table.weight.flatten().tolist()}


def accelerate_loop(folder, epochs=2, *, resume=False, also_prepare=None):
    """Runs the loop of docs/transformers.md. Returns its steps, and the error that stopped it."""
    config = load(folder)
    checkpoint = str(Path(folder, "accelerate"))
    dataset = [{"ids": row["ids"], "labels": row["labels"]} for row in rows(SAMPLES)]
    model = bare = Model()
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    steps = []

    def note(*_):
        steps.append({"rate": optimizer.param_groups[0]["lr"], "batches": bare.seen})
        bare.seen = []

    optimizer.register_step_pre_hook(note)
    try:
        accelerator = accelerate.Accelerator(cpu=True)
        model, optimizer = accelerator.prepare(model, optimizer)
        scheduler = regimen.torch.LRScheduler(optimizer, config.build("lr"))
        loader = regimen.torch.DataLoader(dataset, config.build("sampler"))

        accelerator.register_for_checkpointing(config)
        if resume:
            accelerator.load_state(checkpoint)

        if also_prepare == "loader":
            return {"steps": [batch["ids"].tolist() for batch in accelerator.prepare(loader)]}
        if also_prepare == "scheduler":
            scheduler = accelerator.prepare(scheduler)

        while loader.epoch < epochs:
            for microbatches in loader.steps(accumulate=2):
                for batch in microbatches:
                    batch = accelerate.utils.send_to_device(batch, accelerator.device)
                    accelerator.backward(model(**batch)["loss"] / len(microbatches))
                optimizer.step()
                optimizer.zero_grad()
                scheduler.step()
            accelerator.save_state(checkpoint)
    except (RuntimeError, TypeError, ValueError) as error:
        return {"error": str(error), "steps": steps}
    accelerator.wait_for_everyone()
    return {"steps": steps}


def main(folder):
    results = {}
    for data in ["sampler", "budget", "mixture"]:
        results[data] = train(folder, data, data)
        results[f"{data} stopped"] = train(folder, data, data, stop=7)
        results[f"{data} resumed"] = train(folder, data, data, resume=f"{data}/checkpoint-7")
    for prepared in [None, "loader", "scheduler"]:
        results[f"accelerate {prepared}"] = accelerate_loop(folder, also_prepare=prepared)
    results["accelerate stopped"] = accelerate_loop(folder, epochs=1)
    results["accelerate resumed"] = accelerate_loop(folder, resume=True)
    Path(folder, f"rank{torch.distributed.get_rank()}.json").write_text(json.dumps(results))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main(sys.argv[1])

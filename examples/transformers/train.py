"""Teaches a tiny GPT-2 to count. Run it again after a stop, and it goes on from its last checkpoint."""

import sys
from pathlib import Path

import torch
import transformers
from transformers.trainer_utils import get_last_checkpoint

import regimen
import regimen.transformers


def counting(samples: int) -> list[dict[str, torch.Tensor]]:
    rows = [torch.arange(start, start + 8) % 32 for start in range(samples)]
    return [{"input_ids": row, "labels": row} for row in rows]


dataset = counting(260)
lengths = [len(row["input_ids"]) for row in dataset]
config = regimen.load(Path(__file__).with_name("run.toml"), sys.argv[1:], sizes={"run.data": lengths})

# The Trainer makes its folder only on rank 0, and the other ranks may look into it sooner.
Path("checkpoints").mkdir(exist_ok=True)

transformers.set_seed(0)
shape = transformers.GPT2Config(vocab_size=32, n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0)
trainer = regimen.transformers.Trainer(
    model=transformers.GPT2LMHeadModel(shape),
    args=transformers.TrainingArguments(
        output_dir="checkpoints",
        eval_strategy="epoch",
        save_steps=5,
        logging_steps=1,
        use_cpu=True,
    ),
    train_dataset=dataset,
    eval_dataset=counting(32),
    sampler=config.build("run"),
    schedule=config.build("lr"),
)
trainer.train(resume_from_checkpoint=get_last_checkpoint("checkpoints"))

# Some keys of TrainingArguments, and one of TRL's. This file need not be copied.
output_dir: outputs/sft
learning_rate: 2e-5
lr_scheduler_type: cosine
warmup_steps: 0.05
max_steps: 2000
eval_strategy: steps
packing: true

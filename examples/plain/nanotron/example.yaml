# The keys that the overlay reads. This file need not be copied.
optimizer:
  learning_rate_scheduler:
    learning_rate: 3e-4
    lr_warmup_steps: 500
    lr_warmup_style: linear
    lr_decay_starting_step: null
    lr_decay_steps: 9_500
    lr_decay_style: cosine
    min_decay_lr: 3e-5
tokens:
  train_steps: 10_000

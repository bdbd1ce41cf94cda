# The keys that the overlay for fine-tuning reads. This file need not be copied.
train:
  lr_warmup_steps: 100
  epochs: 1
  max_steps: 2000
optimizer:
  class_path: torch.optim.AdamW
  init_args:
    lr: 2e-4

"""What is known of the job that runs a config. Nothing here imports a framework.

A job is one process's part in a training run. Its feeds hand the loop batches, and its schedulers set the rates.
Its accumulation is how many batches a rank takes for one optimizer step.

- `job` has `Job`, the one object of a config that knows its runs, feeds, schedulers and progress.
- `ranks` finds out which data-parallel rank this process is.
- `terms` has what a run asks of a job, and words each mismatch.
- `watch` finds out what a plain loop does, from the batches that it takes between its steps.

A plain loop is watched. Lightning and the Trainer know their own settings, and put those to the same terms.
"""

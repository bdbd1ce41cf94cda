package main

import _ "embed"

//go:embed scheduler.py
var schedulerScript string

// cosineConfig has the schedule that scheduler.py steps through, and the run that the job is checked against.
// The script sets the two lengths.
const cosineConfig = `run = { "@runs" = "run.v1", steps = 2, batch_size = 8 }
sampler = { "@samplers" = "random.v1", batch_size = 8 }
lr = { "@schedules" = "warmup_cosine.v1", max_rate = 1e-3, warmup_steps = 1, total_steps = "${calc: steps(run)}" }`

// printSchedulerStep prints the table for a step of the torch scheduler.
func (b *bench) printSchedulerStep() error {
	return b.runWithPackage(schedulerScript, writeFile(b.dir, "cosine.toml", []byte(cosineConfig)))
}

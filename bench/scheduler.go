package main

import _ "embed"

//go:embed scheduler.py
var schedulerScript string

// cosineConfig is the schedule that scheduler.py steps through. The script sets the two lengths.
const cosineConfig = `lr = { "@schedules" = "warmup_cosine.v1", max_rate = 1e-3, warmup_steps = 1, total_steps = 2 }`

// printSchedulerStep prints the table for a step of the torch scheduler.
func (b *bench) printSchedulerStep() error {
	return b.runWithPackage(schedulerScript, writeFile(b.dir, "cosine.toml", []byte(cosineConfig)))
}

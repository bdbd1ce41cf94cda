package main

import "fmt"

// planConfig has a ramp, a change and two schedules, all of which stretch with the run's steps.
const planConfig = `length = %d

[run]
"@runs" = "run.v1"
steps = "${length}"
seq_length = 512
changes = [{ steps = "${calc: length // 2}", seq_length = 1024 }]

[run.batch]
"@microbatches" = "rampup.v1"
start_global_batch_size = 32
batch_size_increment = 32
global_batch_size = 512
rampup_samples = "${calc: 20 * length}"
micro_batch_size = 1
data_parallel_size = 1

[lr]
"@schedules" = "by_tokens.v1"
run = "${run}"

[lr.schedule]
"@schedules" = "warmup_cosine.v1"
max_rate = 1e-3
warmup_steps = "${calc: tokens(run) // 100}"
total_steps = "${calc: tokens(run)}"

[dropout]
"@schedules" = "linear.v1"
start = 0.1
stop = 0
steps = "${calc: steps(run)}"
`

// planning runs the plan command on a run of so many steps.
func (b *bench) planning(steps int64) work {
	file := writeFile(b.dir, fmt.Sprint("plan-", steps, ".toml"), fmt.Appendf(nil, planConfig, steps))
	return running(b.binary, "plan", file)
}

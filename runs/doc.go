// Package runs puts steps, samples, tokens and epochs on one timeline.
//
// People plan a run in tokens or epochs, and schedules count steps. Where the batch size changes, the
// conversion is easy to get wrong. A [Run] does it once, for schedules, lint, plots and data alike.
//
// Steps count from 0. The counts at a step are what the steps before it consumed, and a batch is never
// split. A [Point], such as 2e9 tokens, belongs to the first step whose count is at or past it. Past the
// run's end, ramps and changes go on as if the run were longer.
//
// A sampled run takes its steps from a sampler's real batches. Its epoch is the sampler's plan for batches_per_step
// planned ranks, which the real ranks share out. A [Cursor] hands a real rank its batches.
//
// Importing the package registers "run.v1" and "sampled.v1" under "@runs"; the schedules "by_samples.v1", "by_tokens.v1" and
// "by_epochs.v1"; and the functions steps, samples, tokens and epochs, for use in calc.
package runs

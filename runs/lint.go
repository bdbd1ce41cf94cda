package runs

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// Lint implements [registry.Linter]. It judges the run by its own length, whatever span it is given.
func (r *Run) Lint(pass *registry.Pass) {
	if r.IsSampled() {
		// A planned rank takes one batch at each step.
		pass.Descend("sampler", registry.Span{End: r.Steps()})
		mixing.Skips(r.sampled.p.Skips).Lint(pass, r.Steps())
		r.lintSources(pass)
		return
	}
	if r.p.Steps > 0 && r.p.Round == "down" {
		pass.Report(registry.Warning{
			Code:    diag.NoEffect,
			Param:   "round",
			Message: `round = "down" has no effect, since the length is given in steps`,
			Hint:    "remove round",
		})
	}
	r.lintChanges(pass)
	r.lintMicrobatches(pass)

	own := *pass
	own.Span = registry.Span{End: r.firstSizeChange()}
	switch {
	case r.p.Batch != nil:
		own.Descend("batch", own.Span)
	case r.p.BatchSize != nil:
		schedules.LintBatchSize(&own, "batch_size", r.p.BatchSize)
	}
}

// stepOfChange returns the step at which change i of the parameters happens.
func (r *Run) stepOfChange(i int) int64 { return r.timeline.phases[1+i].step }

// firstSizeChange returns the step from which batch_size is no longer asked: that of the first change that sets a size, or the run's end.
func (r *Run) firstSizeChange() int64 {
	for i, change := range r.p.Changes {
		if change.BatchSize > 0 {
			return min(r.stepOfChange(i), r.steps)
		}
	}
	return r.steps
}

func (r *Run) lintChanges(pass *registry.Pass) {
	for i, change := range r.p.Changes {
		point, _ := change.Point() // It has been validated.
		if step := r.stepOfChange(i); step >= r.steps {
			pass.Report(registry.Warning{
				Code:    diag.NeverReached,
				Param:   fmt.Sprint("changes.", i),
				Message: fmt.Sprintf("the run has %d steps, so the change at %v, which is step %d, is never reached", r.steps, point, step),
				Hint:    "make the change earlier, or train for longer",
			})
			return // The later ones have the same cause.
		}
		stepcount.LintPoint(pass, fmt.Sprint("changes.", i), string(point.Unit), point.Count)
		if r.isOverruled(i) {
			pass.Report(registry.Warning{
				Code:    diag.NoEffect,
				Param:   fmt.Sprint("changes.", i),
				Message: fmt.Sprintf("no step uses this change, since the next one happens at the same step, %d", r.stepOfChange(i)),
				Hint:    "check that batch_size counts samples, and not tokens",
			})
		}
	}
}

// isOverruled reports whether the change after change i replaces all that it sets, at the same step.
func (r *Run) isOverruled(i int) bool {
	if i+1 == len(r.p.Changes) || r.stepOfChange(i) != r.stepOfChange(i+1) {
		return false
	}
	change, next := r.p.Changes[i], r.p.Changes[i+1]
	keepsSize := change.BatchSize > 0 && next.BatchSize == 0
	keepsLength := change.SeqLength > 0 && next.SeqLength == 0
	return !keepsSize && !keepsLength
}

// lintMicrobatches warns of a batch size that no number of ranks can split.
func (r *Run) lintMicrobatches(pass *registry.Pass) {
	micro := r.p.MicroBatchSize
	if micro <= 1 {
		return
	}
	for s := range r.timeline.changes(r.steps) {
		if s.batch.Size%micro != 0 {
			pass.Report(registry.Warning{
				Code:  diag.IndivisibleStage,
				Param: "micro_batch_size",
				Message: fmt.Sprintf("the run will fail at step %d on any number of ranks: the batch size %d is not divisible by micro_batch_size %d",
					s.start.step, s.batch.Size, micro),
				Hint: "make every batch size a multiple of micro_batch_size times the number of ranks",
			})
			return
		}
	}
}

// lintSources goes by the draws that each source of a blend is due, so that it lays nothing out.
func (r *Run) lintSources(pass *registry.Pass) {
	samples, err := r.Samples(r.Steps())
	if err != nil || !r.IsBlend() {
		return
	}
	var uses []mixing.Use
	for _, s := range r.sampled.batcher.sources {
		draws := math.Round(s.due * float64(samples))
		uses = append(uses, mixing.Use{Name: s.name, Samples: int64(s.drawable), Draws: int64(draws)})
	}
	mixing.LintUses(pass, "data.", uses, samples, "give it more weight")
}

package runs

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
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
	if r.lintSizes(pass) {
		return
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

// lintSizes warns of a batch or a length that no recipe has, and reports whether it did.
func (r *Run) lintSizes(pass *registry.Pass) bool {
	// The largest published batches have some 130 million tokens, and the longest runs some tens of trillions.
	const mostInStep, mostInRun, largeBatch, longSample, fewSteps = 1 << 28, 1e15, 1 << 15, 512, 500
	batch, err := r.Batch(r.steps - 1)
	if err != nil {
		return false
	}
	w := registry.Warning{Code: diag.ImplausibleSize, Param: "batch_size"}
	for i, change := range r.p.Changes {
		if change.BatchSize == batch.Size {
			w.Param = fmt.Sprintf("changes.%d.batch_size", i)
		}
	}
	if r.p.Batch != nil {
		w.Param = "batch"
	}
	tokens, length := float64(batch.Size)*float64(batch.SeqLength), r.p.lengths()[0]
	switch {
	case batch.SeqLength > 1 && batch.Size > batch.SeqLength &&
		(tokens >= mostInStep || batch.Size >= largeBatch && batch.SeqLength >= longSample && r.steps < fewSteps && length.Unit != Steps):
		w.Message = fmt.Sprintf("a step has %s samples, which are %.3g tokens, and the run takes %s", wording.Thousands(batch.Size), tokens, wording.Count(int(r.steps), "step"))
		w.Hint = fmt.Sprintf("a batch counts samples; if this one counts tokens, write %d", batch.Size/batch.SeqLength)
	case r.p.EpochSamples > 0 && batch.Size > 2*r.p.EpochSamples:
		w.Message = fmt.Sprintf("a step has %s samples, but a whole epoch has %s", wording.Thousands(batch.Size), wording.Thousands(r.p.EpochSamples))
		w.Hint = "check that the batch and epoch_samples both count samples"
	case length.Unit != Tokens && float64(r.steps)*tokens > mostInRun:
		w.Param, w.Hint = string(length.Unit), fmt.Sprintf("if that counts tokens, write tokens = %g", length.Count)
		w.Message = fmt.Sprintf("the run has %.3g tokens, far more than any that has been trained", float64(r.steps)*tokens)
	case length.Unit == Tokens && 10*length.Count < tokens || length.Unit == Samples && 10*length.Count < float64(batch.Size):
		w.Param, w.Hint = string(length.Unit), "check its unit and its exponent"
		w.Message = fmt.Sprintf("%v is a small part of one step, so the run takes only that", length)
	default:
		return false
	}
	pass.Report(w)
	return true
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
		stepcount.LintPoint(pass, fmt.Sprint("changes.", i), stepcount.Point{Unit: string(point.Unit), Count: point.Count, Step: r.stepOfChange(i)}, r.steps)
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

package mixtures

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

const (
	// mostPasses is where repeats begin to add little (Muennighoff et al., 2023).
	mostPasses = 4
	// sumTolerance is how far shares may add up from 1. Its last digit keeps a rounding error from deciding.
	sumTolerance = 0.020000001
)

// Lint implements [registry.Linter]. It judges the mixture by its own run, whatever span it is given.
func (m *v1) Lint(pass *registry.Pass) {
	if m.p.hasWeights() {
		lintSum(pass, "sources", m.stages[0])
	}
	if m.p.hasWeights() && m.p.Alpha != 1 {
		pass.Report(registry.Warning{
			Code:    diag.NoEffect,
			Param:   "alpha",
			Message: "alpha has no effect, since the sources have weights",
			Hint:    "remove alpha, or the weights",
		})
	}
	for i := range m.p.Stages {
		lintSum(pass, stagePath(i)+".weights", m.stages[i+1])
	}
	m.lintStages(pass)
	m.lintSources(pass)
}

var weightsSum = diag.DefineWarning("weights-sum", "The weights of a mixture look like shares, but do not add up to 1. "+
	"They are all below 1, and their sum is more than 0.02 from it.")

// lintSum warns of weights that look like shares of a whole, and are not.
func lintSum(pass *registry.Pass, param string, s stage) {
	sum := 0.0
	for _, share := range s.shares {
		if share.weight >= 1 {
			return
		}
		sum += share.weight
	}
	if math.Abs(sum-1) > sumTolerance {
		pass.Report(registry.Warning{
			Code:    weightsSum,
			Param:   param,
			Message: fmt.Sprintf("the weights look like shares but add up to %.4g, so each source gets its weight divided by that", sum),
			Hint:    "check for a mistyped weight, or a source that is missing",
		})
	}
}

func (m *v1) lintStages(pass *registry.Pass) {
	steps := m.p.Run.Steps()
	for i, params := range m.p.Stages {
		step := m.stages[i+1].step
		point, _ := params.Point() // It has been validated.
		stepcount.LintPoint(pass, stagePath(i), string(point.Unit), point.Count)
		if step >= steps {
			pass.Report(registry.Warning{
				Code:    diag.NeverReached,
				Param:   stagePath(i),
				Message: fmt.Sprintf("the run has %d steps, so the stage at %v, which is step %d, is never reached", steps, point, step),
				Hint:    "begin the stage earlier, or train for longer",
			})
			return // The later ones have the same cause.
		}
		if m.isOverruled(i + 1) {
			pass.Report(registry.Warning{
				Code:    diag.NoEffect,
				Param:   stagePath(i),
				Message: fmt.Sprintf("no step uses this stage, since the next one begins at the same step, %d", step),
				Hint:    "remove the stage, or check the units of the two points",
			})
		}
	}
}

var sourceRepeated = diag.DefineWarning("source-repeated", "A run goes through one of several sources more than 4 times. "+
	"Further repeats add little (Muennighoff et al., 2023).")

func (m *v1) lintSources(pass *registry.Pass) {
	end, err := m.p.Run.Samples(m.p.Run.Steps())
	if err != nil {
		return
	}
	counts, err := m.Counts(end)
	if err != nil {
		return
	}
	for i, source := range m.sources {
		switch {
		case counts[i] == 0:
			pass.Report(registry.Warning{
				Code:    diag.NoEffect,
				Param:   sourcePath(source.Name),
				Message: fmt.Sprintf("the source %s is never drawn in the run's %s samples", wording.Brief(source.Name), wording.Thousands(end)),
				Hint:    "give it more weight in a stage that the run reaches, or remove it",
			})
		case len(m.sources) > 1 && counts[i] > mostPasses*source.Samples:
			pass.Report(registry.Warning{
				Code:  sourceRepeated,
				Param: sourcePath(source.Name),
				Message: fmt.Sprintf("the run goes through the source %s %s times, with %s draws from %s samples",
					wording.Brief(source.Name), wording.Rounded(float64(counts[i])/float64(source.Samples), 'f', 2),
					wording.Thousands(counts[i]), wording.Thousands(source.Samples)),
				Hint: fmt.Sprintf("repeats add little after %d passes; lower its weight, or add data", mostPasses),
			})
		}
	}
}

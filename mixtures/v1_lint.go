package mixtures

import (
	"fmt"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// Lint implements [registry.Linter]. It judges the mixture by its own run, whatever span it is given.
func (m *v1) Lint(pass *registry.Pass) {
	m.p.weights().Lint(pass, m.p.Alpha)
	for i, stage := range m.p.Stages {
		mixing.LintSum(pass, stagePath(i)+".weights", stage.Weights)
	}
	m.lintStages(pass)
	mixing.Skips(m.p.Skips).Lint(pass, m.p.Run.Steps())
	m.lintSources(pass)
}

func (m *v1) lintStages(pass *registry.Pass) {
	steps := m.p.Run.Steps()
	for i, params := range m.p.Stages {
		step := m.stages[i+1].step
		point, _ := params.Point() // It has been validated.
		stepcount.LintPoint(pass, stagePath(i), stepcount.Point{Unit: string(point.Unit), Count: point.Count, Step: step}, steps)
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

func (m *v1) lintSources(pass *registry.Pass) {
	end, err := m.p.Run.Samples(m.p.Run.Steps())
	if err != nil {
		return
	}
	counts, err := m.Counts(end)
	if err != nil {
		return
	}
	var uses []mixing.Use
	for i, source := range m.sources {
		uses = append(uses, mixing.Use{Name: source.Name, Samples: source.Samples, Draws: counts[i]})
	}
	mixing.LintUses(pass, "", uses, end, "give it more weight in a stage that the run reaches")
}

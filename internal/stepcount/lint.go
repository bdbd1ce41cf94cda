package stepcount

import (
	"fmt"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// LintPoint warns of a point in a run, written at the parameter param, that is less than one step, sample
// or token. Such a number is likely to be meant as a share of the run. The unit is spelt as its key in a config.
func LintPoint(pass *registry.Pass, param, unit string, count float64) {
	if unit != "epochs" && count > 0 && count < 1 {
		pass.Report(registry.Warning{
			Code:    diag.EndsEarly,
			Param:   param,
			Message: fmt.Sprintf("%s = %v is a count and not a share of the run, so what comes before it lasts one step", unit, count),
			Hint:    fmt.Sprintf("multiply it by the run's length in %s", unit),
		})
	}
}

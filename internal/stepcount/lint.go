package stepcount

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// Point is a point of a run as a config has it, and Step is where that falls.
type Point struct {
	// Unit is spelt as its key in a config.
	Unit  string
	Count float64
	Step  int64
}

// LintPoint warns of a point, written at the parameter param, that seems to be in another unit than its own. The run has so many steps.
func LintPoint(pass *registry.Pass, param string, p Point, steps int64) {
	const earliestShare = 1000
	isAtOnce := p.Count > 1 && (p.Step <= 1 && steps > 100 || p.Step <= steps/earliestShare && p.Count < float64(steps))
	epoch := pass.Span.Epoch
	switch {
	case p.Unit == "epochs":
	case p.Count > 0 && p.Count < 1:
		pass.Report(registry.Warning{
			Code:    diag.EndsEarly,
			Param:   param,
			Message: fmt.Sprintf("%s = %v is a count and not a share of the run, so what comes before it lasts one step", p.Unit, p.Count),
			Hint:    fmt.Sprintf("multiply it by the run's length in %s", p.Unit),
		})
	case p.Unit != "steps" && isAtOnce:
		hint := "check its unit and its exponent"
		if p.Count < float64(steps) {
			hint = fmt.Sprintf("if that counts steps, write steps = %.0f", p.Count)
		}
		warnEarly(pass, param, p, steps, hint)
	case p.Unit == "steps" && p.Step > 1 && p.Step <= epoch/10 && p.Step < steps/max(1, epoch):
		warnEarly(pass, param, p, steps, fmt.Sprintf("if that counts epochs, write epochs = %d", p.Step))
	}
}

func warnEarly(pass *registry.Pass, param string, p Point, steps int64, hint string) {
	pass.Report(registry.Warning{
		Code: diag.WrongUnit, Param: param, Hint: hint,
		Message: fmt.Sprintf("%s = %.15g is reached by step %d of %d, so what comes before it is hardly used", p.Unit, p.Count, p.Step, steps),
	})
}

// DoubtRate returns a hint if no recipe peaks at a learning rate, and otherwise "". Linear probes
// and LARS go up to some tens, and preference tuning of diffusion models down to 1e-8.
func DoubtRate(peak float64) (hint string) {
	const least, most = 5e-9, 100
	switch {
	case peak > most:
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(peak, 'e', 2, 64), "e+")
		return fmt.Sprintf("if the exponent lacks its sign, add it, as in %se-%s", strings.TrimSuffix(strings.TrimRight(mantissa, "0"), "."), strings.TrimPrefix(exponent, "0"))
	case peak < 0 && peak > -1: // Programs take -1 for a rate that is not set.
		return "move the minus sign to the exponent, or remove it"
	case peak > 0 && peak < least:
		return "check the exponent: fine-tuning is usually at 1e-6 to 1e-4, and training from scratch above that"
	}
	return ""
}

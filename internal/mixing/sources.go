// Package mixing has what mixtures and sampled runs share: the weights of sources, and the skipping of data.
package mixing

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// ErrNoWeight is the error for weights that draw nothing.
var ErrNoWeight = errors.New("at least one weight must be above 0")

// Weights has the weight of each source in a parameter "sources", by name, or nil for one that has none.
type Weights map[string]*float64

// SourcePath returns the key path of a source among the parameters.
func SourcePath(name string) string { return tree.JoinPath("sources", name) }

// Names returns the sources' names, sorted.
func (w Weights) Names() []string { return slices.Sorted(maps.Keys(w)) }

// Validate checks that there are sources, that they agree on having weights, and that one is drawn.
func (w Weights) Validate() error {
	if len(w) == 0 {
		return registry.ParamErrorf("sources", "there must be at least one source")
	}
	var weighted, unweighted []string
	for _, name := range w.Names() {
		if !utf8.ValidString(name) { // Saved state is JSON, which would alter such a name.
			return registry.ParamErrorf("sources", "the name %q is not valid UTF-8", name)
		}
		if w[name] == nil {
			unweighted = append(unweighted, name)
		} else {
			weighted = append(weighted, name)
		}
	}
	if len(weighted) > 0 && len(unweighted) > 0 {
		return registry.ParamErrorf(SourcePath(unweighted[0]),
			"it has no weight, but %s has one; either every source has a weight or none has", wording.Brief(weighted[0]))
	}
	if len(weighted) > 0 && !slices.ContainsFunc(weighted, func(name string) bool { return *w[name] > 0 }) {
		return registry.ParamErrorf("sources", "%w", ErrNoWeight)
	}
	return nil
}

// Lint judges valid weights, and the parameter alpha beside them.
func (w Weights) Lint(pass *registry.Pass, alpha float64) {
	given := map[string]float64{}
	for name, weight := range w {
		if weight == nil {
			lintAlpha(pass, alpha)
			return
		}
		given[name] = *weight
	}
	LintSum(pass, "sources", given)
	if alpha != 1 {
		pass.Report(registry.Warning{
			Code:    diag.NoEffect,
			Param:   "alpha",
			Message: "alpha has no effect, since the sources have weights",
			Hint:    "remove alpha, or the weights",
		})
	}
}

// lintAlpha warns of a temperature, which is how some papers state the same thing.
func lintAlpha(pass *registry.Pass, alpha float64) {
	if alpha >= 2 {
		pass.Report(registry.Warning{
			Code:    diag.WrongUnit,
			Param:   "alpha",
			Message: fmt.Sprintf("with alpha = %v the largest source crowds the others out", alpha),
			Hint:    fmt.Sprintf("if that is a temperature, write its inverse, %.3g", 1/alpha),
		})
	}
}

var weightsSum = diag.DefineWarning("weights-sum", "The weights of a mixture or a blend look like shares, but do not add up to 1. "+
	"They are all below 1, and their sum is more than 0.02 from it. Or they would add up if one of them were not in another unit, as percent among fractions.")

// LintSum warns of weights that look like shares of a whole, and are not.
func LintSum(pass *registry.Pass, param string, weights map[string]float64) {
	// The last digit keeps a rounding error from deciding.
	const tolerance = 0.020000001
	var fractions, others float64
	var ofFractions, ofOthers []string
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		switch weight := weights[name]; {
		case weight >= 1:
			others, ofOthers = others+weight, append(ofOthers, name)
		case weight > 0:
			fractions, ofFractions = fractions+weight, append(ofFractions, name)
		}
	}
	warnOfStray := func(name, kinds string, meant float64) {
		pass.Report(registry.Warning{
			Code:    weightsSum,
			Param:   tree.JoinPath(param, name),
			Message: fmt.Sprintf("the weight of %s is %s, so it gets %.3g%% of the draws", wording.Brief(name), kinds, 100*weights[name]/(fractions+others)),
			Hint:    fmt.Sprintf("write %.12g", meant),
		})
	}
	switch addUp := math.Abs(fractions+others/100-1) <= tolerance; {
	case len(ofOthers) == 1 && others > 1 && ofFractions != nil && addUp && others >= 100*tolerance:
		warnOfStray(ofOthers[0], "in percent among fractions", others/100)
	case len(ofFractions) == 1 && len(ofOthers) > 1 && addUp && fractions > tolerance:
		warnOfStray(ofFractions[0], "a fraction among percentages", 100*fractions)
	case ofOthers == nil && !addUp:
		pass.Report(registry.Warning{
			Code:    weightsSum,
			Param:   param,
			Message: fmt.Sprintf("the weights look like shares but add up to %.4g, so each source gets its weight divided by that", fractions),
			Hint:    "check for a mistyped weight, or a source that is missing",
		})
	}
}

// Use is what a run draws from a source that has so many samples.
type Use struct {
	Name           string
	Samples, Draws int64
}

var sourceRepeated = diag.DefineWarning("source-repeated", "A run goes through one of several sources more than 4 times. "+
	"Further repeats add little (Muennighoff et al., 2023).")

// LintUses warns of the sources that a run of so many samples never draws, or draws too often.
// The parameter "sources" is at prefix, and howToDraw says how a source comes to be drawn.
func LintUses(pass *registry.Pass, prefix string, uses []Use, samples int64, howToDraw string) {
	const mostPasses = 4
	for _, use := range uses {
		switch {
		case use.Draws == 0:
			pass.Report(registry.Warning{
				Code:    diag.NoEffect,
				Param:   prefix + SourcePath(use.Name),
				Message: fmt.Sprintf("the source %s is never drawn in the run's %s samples", wording.Brief(use.Name), wording.Thousands(samples)),
				Hint:    howToDraw + ", or remove it",
			})
		case len(uses) > 1 && use.Draws > mostPasses*use.Samples:
			pass.Report(registry.Warning{
				Code:  sourceRepeated,
				Param: prefix + SourcePath(use.Name),
				Message: fmt.Sprintf("the run goes through the source %s %s times, with %s draws from %s samples",
					wording.Brief(use.Name), wording.Rounded(float64(use.Draws)/float64(use.Samples), 'f', 2),
					wording.Thousands(use.Draws), wording.Thousands(use.Samples)),
				Hint: fmt.Sprintf("repeats add little after %d passes; lower its weight, or add data", mostPasses),
			})
		}
	}
}

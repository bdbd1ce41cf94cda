package engine

import (
	"math"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

var stepsType = &catalog.Type{Kind: catalog.Int, Go: reflect.TypeFor[int64]()}

// length returns the run's length: as the options tell it, or else as the config's run block does, or else
// as one of [Options.StepsKeys] does. The problems are those of the key.
func (k *Checked) length() (lint.Length, diag.List) {
	given, problems := k.givenLength()
	if given.Steps > 0 || problems.HasErrors() {
		return given, problems
	}
	own := k.ownLength()
	if own.From == nil && given.From == nil {
		return k.fallbackLength()
	}
	return own, problems
}

// ownLength returns the length of the config's run block. Several blocks tell a length only if they agree on it.
func (k *Checked) ownLength() lint.Length {
	var length lint.Length
	for _, block := range k.binder.Blocks {
		timeline, ok := block.Object.(registry.Timeline)
		switch {
		case !ok:
		case length.From == nil:
			length = lint.Length{Steps: timeline.RunSteps(), From: block.Node}
			if run, ok := timeline.(interface {
				Epochs(step int64) (float64, error)
			}); ok {
				if epochs, err := run.Epochs(length.Steps); err == nil && epochs > 0 {
					length.Epoch = int64(min(math.Round(float64(length.Steps)/epochs), 1<<53))
				}
			}
		case length.Steps != timeline.RunSteps():
			return lint.Length{}
		}
	}
	return length
}

// givenLength returns the length that the options tell.
func (k *Checked) givenLength() (lint.Length, diag.List) {
	options := k.config.options
	if options.StepsPath == "" {
		return lint.Length{Steps: max(0, options.Steps)}, nil
	}
	n, problem := k.config.find(k.tree, options.StepsPath)
	if problem != nil {
		problem.Message += ", which is to give the run's length"
		return lint.Length{}, diag.List{problem}
	}
	return k.lengthAt(n)
}

// lengthAt returns the length that a key holds.
func (k *Checked) lengthAt(n *tree.Node) (lint.Length, diag.List) {
	// A binder of its own reads the key even where the rest of the config has errors.
	binder := bind.Binder{Set: k.config.options.Set, AllowUnknown: true}
	length := lint.Length{From: n}
	binder.Fill(bind.Target{
		From: k.tree.As(n, stepsType),
		Into: reflect.ValueOf(&length.Steps).Elem(),
		Type: stepsType,
	})
	length.Steps = max(0, length.Steps) // For "no limit", spaCy writes 0 and transformers -1.
	return length, binder.Problems
}

// fallbackLength returns the length at the first of [Options.StepsKeys] that the config has.
func (k *Checked) fallbackLength() (lint.Length, diag.List) {
	for _, key := range k.config.options.StepsKeys {
		if n, problem := k.Find(key); problem == nil && !n.IsLeftBlank() {
			return k.lengthAt(n)
		}
	}
	return lint.Length{}, nil
}

// RunLength returns the number of steps that lint takes the run to have.
// It is 0 if nothing tells the length, or if the key holds 0 or less. It fails on any mistake in the config.
func (k *Checked) RunLength() (int64, error) {
	length, problems := k.length()
	return length.Steps, k.ErrorOf(k.config.errorsAmong(slices.Concat(k.binder.Problems, problems))...)
}

package engine

import (
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Length is how long a run is.
type Length struct {
	// Steps is 0 if nothing tells the length.
	Steps int64
	// from is the key that told it, if one did.
	from *tree.Node
}

var stepsType = &catalog.Type{Kind: catalog.Int, Go: reflect.TypeFor[int64]()}

// Length returns the run's length, as the options tell it. The problems are those of the key that they name.
func (k *Checked) Length() (Length, diag.List) {
	options := k.config.options
	if options.StepsPath == "" {
		return Length{Steps: max(0, options.Steps)}, nil
	}
	n, problem := k.config.find(k.tree, options.StepsPath)
	if problem != nil {
		problem.Message += ", which is to give the run's length"
		return Length{}, diag.List{problem}
	}
	// A binder of its own reads the key even where the rest of the config has errors.
	binder := bind.Binder{Set: options.Set, AllowUnknown: true}
	length := Length{from: n}
	binder.Fill(bind.Target{
		From: k.tree.As(n, stepsType),
		Into: reflect.ValueOf(&length.Steps).Elem(),
		Type: stepsType,
	})
	length.Steps = max(0, length.Steps) // For "no limit", spaCy writes 0 and transformers -1.
	return length, binder.Problems
}

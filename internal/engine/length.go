package engine

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// Length is how long a run is.
type Length struct {
	// Steps is 0 if nothing tells the length.
	Steps int64
	// from is the key or the block that told it, if one did.
	from *tree.Node
}

var stepsType = &catalog.Type{Kind: catalog.Int, Go: reflect.TypeFor[int64]()}

// Length returns the run's length: as the options tell it, or else as the config's run block does, or else
// as a key that the project file names does. The problems are those of the key.
func (k *Checked) Length() (Length, diag.List) {
	given, problems := k.givenLength()
	if given.Steps > 0 || problems.HasErrors() {
		return given, problems
	}
	own := k.ownLength()
	if own.from == nil && given.from == nil {
		return k.projectLength()
	}
	return own, problems
}

// ownLength returns the length of the config's run block. Several blocks tell a length only if they agree on it.
func (k *Checked) ownLength() Length {
	var length Length
	for _, block := range k.binder.Blocks {
		timeline, ok := block.Object.(registry.Timeline)
		switch {
		case !ok:
		case length.from == nil:
			length = Length{Steps: timeline.RunSteps(), from: block.Node}
		case length.Steps != timeline.RunSteps():
			return Length{}
		}
	}
	return length
}

// lengthMismatch warns if the options tell another length than the config's run block.
func (k *Checked) lengthMismatch(used Length) diag.List {
	own := k.ownLength()
	if own.from == nil || own.Steps == 0 || used.Steps == 0 || used.Steps == own.Steps {
		return nil
	}
	given := fmt.Sprintf("--steps is %d", used.Steps)
	if used.from != nil {
		given = fmt.Sprintf("%s, which --steps names, is %s", used.from.Path(), used.from.Describe())
	}
	problem := diag.AtValue(own.from.Marker(), diag.LengthMismatch, "the run has %d steps, but %s", own.Steps, given)
	problem.Under(own.from.Label()).AsWarning().WithHint("leave out --steps, so that the run block gives the length")
	if used.from != nil && own.from.Parent != nil {
		problem.Hint = fmt.Sprintf(`set %s to "${calc: steps(%s)}"`, used.from.Path(), own.from.Path())
		problem.WithRelated(used.from, "the other length")
		problem.Fix = followRun(used.from, own.from)
	}
	return diag.List{problem}
}

// followRun returns the fix that makes a key take its value from the run block.
func followRun(key, run *tree.Node) *diag.Fix {
	isPlain := key.Origin.Source != nil && key.Origin.Source.IsPlain
	mayFormCycle := key.Referenced && hasReference(run)
	if isPlain || mayFormCycle {
		return nil
	}
	reference := wording.Quote(fmt.Sprintf("${calc: steps(%s)}", run.Path()))
	return mend.Value(key, reference).Titled(fmt.Sprintf("set %s to %s", key.Path(), reference))
}

func hasReference(n *tree.Node) bool {
	return n.Ref != nil || slices.ContainsFunc(n.Items, hasReference)
}

// givenLength returns the length that the options tell.
func (k *Checked) givenLength() (Length, diag.List) {
	options := k.config.options
	if options.StepsPath == "" {
		return Length{Steps: max(0, options.Steps)}, nil
	}
	n, problem := k.config.find(k.tree, options.StepsPath)
	if problem != nil {
		problem.Message += ", which is to give the run's length"
		return Length{}, diag.List{problem}
	}
	return k.lengthAt(n)
}

// lengthAt returns the length that a key holds.
func (k *Checked) lengthAt(n *tree.Node) (Length, diag.List) {
	// A binder of its own reads the key even where the rest of the config has errors.
	binder := bind.Binder{Set: k.config.options.Set, AllowUnknown: true}
	length := Length{from: n}
	binder.Fill(bind.Target{
		From: k.tree.As(n, stepsType),
		Into: reflect.ValueOf(&length.Steps).Elem(),
		Type: stepsType,
	})
	length.Steps = max(0, length.Steps) // For "no limit", spaCy writes 0 and transformers -1.
	return length, binder.Problems
}

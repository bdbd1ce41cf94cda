package expr

import (
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

func (r *calcRef) eval(outer *evaluation) (*tree.Node, error) {
	e := &evaluation{scope: outer.scope, wanted: WantsAnything}
	value, err := r.body.eval(e)
	if err == nil && e.usesEnv && value.Kind != tree.Invalid {
		value.Ref = &tree.Ref{Masked: r.portable, Secret: e.usesSecret}
	}
	return value, err
}

func (o *operand) eval(e *evaluation) (*tree.Node, error) {
	value, err := o.ref.eval(e)
	if err != nil || value.Kind == tree.Invalid {
		return value, err
	}
	fromEnv := value.Masked() != ""
	if fromEnv {
		e.usesEnv = true
		e.usesSecret = e.usesSecret || value.IsSecret()
	}
	if number, ok := value.Number(); ok && isFinite(tree.AsFloat(number)) {
		return tree.NewScalar(number), nil
	}
	if fromEnv { // The message must not show the value.
		return nil, calcErrorf("calc needs finite numbers, but the value of %s is none", wording.Shorten(o.written))
	}
	return nil, calcErrorf("calc needs finite numbers, but %s is %s", wording.Shorten(o.written), value.Describe())
}

// eval evaluates every operand, so that each missing key is reported.
func (o *operation) eval(e *evaluation) (*tree.Node, error) {
	numbers := make([]any, len(o.operands))
	complete := true
	for i, operand := range o.operands {
		value, err := operand.eval(e)
		if err != nil {
			return nil, err
		}
		numbers[i] = value.Value
		complete = complete && value.Kind != tree.Invalid
	}
	if !complete {
		return invalid, nil
	}
	result, err := o.run(numbers)
	return tree.NewScalar(result), err
}

package expr

import (
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

func (r *calcRef) eval(outer *evaluation) (*tree.Node, error) {
	e := &evaluation{scope: outer.scope, wanted: WantsNumberOrBool}
	value, err := r.body.eval(e)
	if err == nil && e.usesEnv && value.Kind != tree.Invalid {
		value.Ref = &tree.Ref{Masked: r.portable, Secret: e.usesSecret}
	}
	return value, err
}

// numberNode turns the result of some arithmetic into a node, or passes on its error.
func numberNode(number any, err error) (*tree.Node, error) {
	if err != nil {
		return nil, err
	}
	if _, whole := number.(int64); whole {
		return &tree.Node{Kind: tree.Int, Value: number}, nil
	}
	return &tree.Node{Kind: tree.Float, Value: number}, nil
}

func (c constant) eval(*evaluation) (*tree.Node, error) { return numberNode(c.value, nil) }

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
		return numberNode(number, nil)
	}
	if fromEnv { // The message must not show the value.
		return nil, calcErrorf("calc needs finite numbers, but the value of %s is none", wording.Shorten(o.written))
	}
	return nil, calcErrorf("calc needs finite numbers, but %s is %s", wording.Shorten(o.written), value.Describe())
}

// numbers evaluates every part, so that each missing key is reported. If any was missing, it returns nil.
func (e *evaluation) numbers(parts ...part) ([]any, error) {
	numbers := make([]any, len(parts))
	complete := true
	for i, p := range parts {
		value, err := p.eval(e)
		if err != nil {
			return nil, err
		}
		numbers[i] = value.Value
		if value.Kind == tree.Invalid {
			complete = false
		}
	}
	if !complete {
		return nil, nil
	}
	return numbers, nil
}

func (c *chain) eval(e *evaluation) (*tree.Node, error) {
	numbers, err := e.numbers(c.operands...)
	if numbers == nil {
		return invalid, err
	}
	result := numbers[0]
	for i, operator := range c.operators {
		result, err = apply(operator, result, numbers[i+1])
		if err != nil {
			return nil, err
		}
	}
	return numberNode(result, nil)
}

func (n *negation) eval(e *evaluation) (*tree.Node, error) {
	numbers, err := e.numbers(n.of)
	if numbers == nil {
		return invalid, err
	}
	return numberNode(apply("*", int64(-1), numbers[0]))
}

func (c *call) eval(e *evaluation) (*tree.Node, error) {
	numbers, err := e.numbers(c.args...)
	if numbers == nil {
		return invalid, err
	}
	return numberNode(functions[c.name].run(numbers))
}

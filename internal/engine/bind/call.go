package bind

import (
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
)

// Call binds the table of a function's arguments, and runs the function. It returns an int64 or a float64.
//
// If a block among the arguments is at fault, it adds that to [Binder.Problems], and returns nothing.
// It also returns nothing if the result awaits data.
// Any other fault is returned as a problem, which has no place, since the arguments are written in a string.
func (b *Binder) Call(function *catalog.Entry, arguments *typed.Value) (number any, fault *diag.Diagnostic) {
	for _, argument := range arguments.Items {
		if !argument.IsBlock() {
			continue
		}
		block := b.block(argument.Block)
		if hasFault(block, map[*Block]bool{}) || block.Awaits != nil && block.Object == nil {
			return nil, nil
		}
		if block.outcome != built {
			return nil, diag.AtKey(argument.Node, diag.Calc,
				"%s cannot be built while the config is checked: a function takes only pure blocks, which this program has the code for", block.Node.Label())
		}
	}

	params, fault := b.arguments(function, arguments)
	if fault != nil {
		return nil, fault
	}
	number, err := runConstructor(function, params)
	if f, isFloat := number.(float64); isFloat && err == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
		err = errors.New("its result is not finite")
	}
	if needsData(err) && b.AwaitedIn(arguments) != nil {
		return nil, nil
	}
	if err != nil {
		message := NewConcealer(arguments.Node).Message(err.Error())
		return nil, &diag.Diagnostic{Message: message, Err: err, Incomplete: errors.Is(err, catalog.ErrIncomplete)}
	}
	return number, nil
}

// CheckCall is [Binder.Call] for a function that is only declared. It returns the first fault
// in the arguments, or nil. The blocks among them need not be built.
func (b *Binder) CheckCall(function *catalog.Entry, arguments *typed.Value) *diag.Diagnostic {
	for _, argument := range arguments.Items {
		if argument.IsBlock() {
			b.block(argument.Block) // A block's own mistakes have a place, so they must not become the call's.
		}
	}
	_, fault := b.arguments(function, arguments)
	return fault
}

// arguments returns a pointer to the parameters of a function, or else the first fault in its arguments.
func (b *Binder) arguments(function *catalog.Entry, arguments *typed.Value) (params reflect.Value, fault *diag.Diagnostic) {
	reported := len(b.Problems)
	params = reflect.New(function.Params.Go)
	b.fields(arguments, slot{Type: function.Params}, params.Elem())
	faults := b.Problems[reported:].Without(func(p *diag.Diagnostic) bool { return p.Warning })
	b.Problems = b.Problems[:reported]
	if len(faults) > 0 {
		faults[0].Incomplete = false // No other file can add an argument.
		return reflect.Value{}, faults[0]
	}
	return params, nil
}

// hasFault reports whether a mistake has been reported in a block, or in one inside it.
func hasFault(block *Block, seen map[*Block]bool) bool {
	if block.outcome == built || seen[block] {
		return false
	}
	seen[block] = true
	return block.outcome == faulty || slices.ContainsFunc(block.Children, func(child *Block) bool { return hasFault(child, seen) })
}

package interpolate

import (
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Functions runs the functions that calc does not have itself.
type Functions interface {
	// Call gets arguments in which no reference is left. It returns a number, or an
	// invalid node if a fault has been reported or the result awaits data.
	Call(name string, args []expr.Argument) (*tree.Node, error)
}

// search is how far a task has got in looking through the arguments of its calls for other tasks.
type search struct {
	unsearched []*tree.Node
	searched   map[*tree.Node]bool
}

func (t *task) searchInside(argument *tree.Node) {
	if t.search == nil {
		t.search = &search{searched: map[*tree.Node]bool{}}
	}
	t.unsearched = append(t.unsearched, argument)
}

// blockerInside returns a task that lies anywhere inside the arguments of the calls of t, or nil.
// A function needs the whole of a block, where a reference needs only the key that it names.
func (r *Resolver) blockerInside(t *task) *task {
	for t.search != nil && len(t.unsearched) > 0 {
		last := len(t.unsearched) - 1
		n := t.unsearched[last]
		if blocker := r.pending(n); blocker != nil {
			return blocker
		}
		t.unsearched = t.unsearched[:last]
		if len(n.Items) == 0 || t.searched[n.Def()] || r.passedOn[n.Def()] {
			continue
		}
		t.searched[n.Def()] = true
		t.unsearched = append(t.unsearched, n.Items...)
	}
	return nil
}

// Call implements [expr.Scope].
func (r *Resolver) Call(name string, args []expr.Argument) (*tree.Node, error) {
	for _, arg := range args {
		if isOwnDefault(arg.Value) {
			return nil, &expr.Error{
				Message: "a default inside calc cannot be a table or an array",
				Hint:    "give the reference a key of its own, and pass that key",
				Code:    diag.Calc,
			}
		}
		def := arg.Value.Def()
		if !def.IsContainer() || r.passedOn[def] {
			continue
		}
		// The later stages rely on a tree that is within the limits, and in which no table contains itself.
		if !r.measure(def) {
			r.tooLarge = true
			return tree.NewInvalid(), nil
		}
		r.passedOn[def] = true
	}
	result, err := r.Functions.Call(name, args)
	if err != nil && expr.AsError(err).Code == diag.NeedsPlugin {
		// That is no mistake, so the rest of the string is still checked.
		r.report(err)
		return tree.NewInvalid(), nil
	}
	if err != nil {
		return nil, err
	}
	return r.noteAwaited(result), nil
}

// Package interpolate resolves the references in a composed tree, in place.
package interpolate

import (
	"errors"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Resolver resolves the references of one tree.
type Resolver struct {
	Set          *catalog.Set
	AllowUnknown bool
	LookupEnv    func(name string) (string, bool)
	Problems     diag.List

	root      *tree.Node
	tasks     []task
	completed map[*tree.Node]bool // the tables and arrays that have been given their defaults
	// stack takes the place of recursion, since a chain of references can be a million long.
	stack    []*task
	budget   suggest.Budget
	textMade int
	tooLarge bool
}

// task is a string whose references are not resolved yet.
type task struct {
	node     *tree.Node
	template expr.Template
	needs    [][]string // paths still to be made ready
	started  bool
}

// Resolve gives every string with references its value. It returns false if the tree has grown past a limit.
func (r *Resolver) Resolve(root *tree.Node) bool {
	r.root = root
	tasks := collect(nil, root)
	if len(tasks) == 0 {
		return true
	}
	r.tasks = tasks
	r.completed = map[*tree.Node]bool{}
	for i := range tasks {
		tasks[i].node.Task = int32(i + 1)
	}
	for i := range tasks {
		if !tasks[i].started {
			r.start(&tasks[i])
		}
		for len(r.stack) > 0 && !r.tooLarge {
			r.advance(r.stack[len(r.stack)-1])
		}
		if r.tooLarge {
			return false
		}
	}
	return r.measure(root)
}

func collect(tasks []task, n *tree.Node) []task {
	if expr.HasReference(n.Text()) {
		return append(tasks, task{node: n})
	}
	for _, item := range n.Items {
		tasks = collect(tasks, item)
	}
	return tasks
}

// pending returns the task of n, if n is a string that is not resolved yet.
func (r *Resolver) pending(n *tree.Node) *task {
	if n == nil || n.Task == 0 {
		return nil
	}
	return &r.tasks[n.Task-1]
}

func (r *Resolver) start(t *task) {
	t.started, r.stack = true, append(r.stack, t)
	var err error
	if t.template, err = expr.Parse(t.node.Text()); err != nil {
		r.fail(err)
		return
	}
	t.needs = t.template.Paths(r)
}

// advance starts the next task that t waits for or, if there is none, finishes t.
func (r *Resolver) advance(t *task) {
	for ; len(t.needs) > 0; t.needs = t.needs[1:] {
		switch blocker := r.pending(r.follow(t.needs[0]).node); {
		case blocker == nil:
			continue
		case blocker.started:
			r.breakCycle(blocker)
		default:
			r.start(blocker)
		}
		return
	}
	value, ref, err := t.template.Eval(r, t.node.Text())
	if err != nil {
		r.fail(err)
		return
	}
	t.node.Ref = ref
	r.finish(value)
}

var invalid = &tree.Node{Kind: tree.Invalid}

func (r *Resolver) current() *tree.Node { return r.stack[len(r.stack)-1].node }

func (r *Resolver) finish(value *tree.Node) {
	t := r.stack[len(r.stack)-1]
	t.node.Become(value)
	t.node.Task = 0
	t.template, r.stack = nil, r.stack[:len(r.stack)-1]
}

func (r *Resolver) fail(err error) {
	fault, code := expr.AsError(err), diag.BadReference
	switch {
	case fault.InCalc:
		code = diag.Calc
	case errors.Is(err, tree.ErrDeep), errors.Is(err, tree.ErrLongPath), errors.Is(err, tree.ErrMuchText):
		code = diag.Limit
	}
	r.Problems.Add(diag.AtValue(r.current(), code, "%s: %s", r.current().Path(), fault.Message)).WithHint(fault.Hint)
	r.finish(invalid)
}

func (r *Resolver) breakCycle(first *task) {
	start := len(r.stack) - 1
	for r.stack[start] != first {
		start--
	}
	cycle := make([]*tree.Node, 0, len(r.stack)-start)
	for _, t := range r.stack[start:] {
		cycle = append(cycle, t.node)
	}
	r.Problems.Add(diag.AtValue(first.node, diag.Cycle, "the references form a cycle: %s", describeCycle(cycle)))
	for range cycle {
		r.finish(invalid)
	}
}

func describeCycle(cycle []*tree.Node) string {
	const most = 30
	var paths []string
	for _, n := range cycle[:min(len(cycle), most)] {
		paths = append(paths, n.Label())
	}
	if len(cycle) > most {
		paths = append(paths, "…", cycle[len(cycle)-1].Label())
	}
	return strings.Join(append(paths, paths[0]), " → ")
}

// Env implements [expr.Scope].
func (r *Resolver) Env(name string, needed bool) (string, bool) {
	value, set := r.LookupEnv(name)
	if !set && needed {
		name = wording.Shorten(name)
		r.Problems.Add(diag.AtValue(r.current(), diag.UnsetEnv, "%s: the environment variable %s is not set", r.current().Path(), name)).
			WithHint("set it, or give a default: ${env:" + name + ":-DEFAULT}")
	}
	return value, set
}

// Spend implements [expr.Scope].
func (r *Resolver) Spend(bytes int) error {
	if r.textMade += bytes; r.textMade > tree.MaxText {
		r.tooLarge = true
		return tree.ErrMuchText
	}
	return nil
}

// Package interpolate is the stage that resolves the references in a composed tree, in place.
//
// Each string that has a reference is a task. A task needs the keys that it names, and those may be
// tasks too. The resolver keeps a stack of the tasks that have started: the one on top either starts
// a task that it needs, or is evaluated. A task that needs one on the stack is part of a cycle.
package interpolate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Resolver resolves the references of one tree.
type Resolver struct {
	Defaults  *typed.Preview
	Functions Functions
	LookupEnv func(name string) (string, bool)
	// ChangedEnv has the variables that must not be read. A value that uses one awaits it.
	ChangedEnv []string
	ForJob     expr.Job
	Problems   diag.List
	// PlainKeys has, for each string with references, the keys of a plain file that its value came from.
	PlainKeys map[*tree.Node][]*tree.Node

	root  *tree.Node
	tasks []*task
	// stack takes the place of recursion, since a chain of references can be a million long.
	stack []*task
	// passedOn has the tables and arrays that a function has been given, in which nothing is left to resolve.
	passedOn map[*tree.Node]bool
	budget   suggest.Budget
	textMade int
	tooLarge bool
}

// task is a string whose references are not resolved yet.
type task struct {
	node     *tree.Node
	template expr.Template
	needs    []expr.Need // the keys that are still to be made ready
	started  bool
	// awaits is a block whose data one of the string's parts needs, or nil.
	awaits  *tree.Node
	*search // nil unless a function is given a table or an array
}

// Resolve gives every string with references its value. It returns false if the tree has grown past a limit.
func (r *Resolver) Resolve(root *tree.Node) bool {
	r.root = root
	r.passedOn = map[*tree.Node]bool{}
	r.PlainKeys = map[*tree.Node][]*tree.Node{}
	r.addTasks(root)
	if len(r.tasks) == 0 {
		return true
	}
	for i := 0; i < len(r.tasks); i++ { // A default that is a table or an array can add tasks.
		if !r.tasks[i].started {
			r.start(r.tasks[i])
		}
		for len(r.stack) > 0 && !r.tooLarge {
			r.advance(r.top())
		}
		if r.tooLarge {
			return false
		}
	}
	return r.measure(root)
}

// addTasks makes a task of each string with a reference in n.
func (r *Resolver) addTasks(n *tree.Node) {
	tasks := collect(nil, n)
	r.tasks = slices.Grow(r.tasks, len(tasks))
	for i := range tasks {
		r.tasks = append(r.tasks, &tasks[i])
		tasks[i].node.Task = int32(len(r.tasks))
	}
}

func collect(tasks []task, n *tree.Node) []task {
	if expr.HasReference(n.Text()) && !n.IsPlain() {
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
	return r.tasks[n.Task-1]
}

// top returns the task in hand.
func (r *Resolver) top() *task { return r.stack[len(r.stack)-1] }

func (r *Resolver) start(t *task) {
	t.started = true
	r.stack = append(r.stack, t)
	template, err := expr.Parse(t.node)
	if err != nil {
		r.fail(err)
		return
	}
	t.template = template
	t.needs = template.Needs(r)
}

// advance starts the next task that t waits for or, if there is none, finishes t.
func (r *Resolver) advance(t *task) {
	switch blocker := r.blockerOf(t); {
	case blocker == nil:
		r.evaluate(t)
	case blocker.started:
		r.breakCycle(blocker)
	default:
		r.start(blocker)
	}
}

// blockerOf returns a task that must finish before t can, or nil.
func (r *Resolver) blockerOf(t *task) *task {
	for len(t.needs) > 0 {
		need := t.needs[0]
		end := r.follow(need.Path)
		if blocker := r.pending(end.node); blocker != nil {
			return blocker
		}
		t.needs = t.needs[1:]
		if end.wantsDefault() {
			t.needs = append(t.needs, need.Otherwise...)
		}
		r.notePlainKeys(t.node, end)
		if need.Whole && end.left == nil && end.node.IsContainer() {
			t.searchInside(end.node)
		}
	}
	return r.blockerInside(t)
}

func (r *Resolver) evaluate(t *task) {
	if t.awaits.IsChangedVariable() {
		t.node.Ref = &tree.Ref{Written: t.node.Text(), Awaited: expr.Await(r, t.node, t.awaits)}
		r.finish(tree.NewInvalid())
		return
	}
	value, ref, err := t.template.Eval(r, t.node)
	if err != nil {
		r.fail(err)
		return
	}
	if t.awaits != nil && value.Kind == tree.Invalid && ref.Def == nil {
		ref.Awaited = expr.Await(r, t.node, t.awaits)
	}
	t.node.Ref = ref
	r.finish(value)
	if isOwnDefault(value) {
		r.adopt(t.node)
	}
}

// finish gives the task in hand its value, and takes it off the stack.
func (r *Resolver) finish(value *tree.Node) {
	t := r.top()
	t.node.Become(value)
	t.node.Task = 0
	t.template = nil
	t.search = nil
	r.stack = r.stack[:len(r.stack)-1]
}

// fail ends the task in hand with an error.
func (r *Resolver) fail(err error) {
	r.report(err)
	r.finish(tree.NewInvalid())
}

// report records an error at the string of the task in hand.
func (r *Resolver) report(err error) {
	fault := expr.AsError(err)
	n := r.top().node
	problem := r.Problems.Add(diag.AtValue(n, cmp.Or(fault.Code, diag.BadReference), "%s", fault.Message))
	if fault.Code == diag.MissingParameter {
		problem.About(n.Path()).WithHint("set it in a file that extends this one, or with --set " + n.Path() + "=VALUE")
	} else {
		problem.Under(n.Path()).WithHint(fault.Hint)
	}
	if fault.Correction != nil {
		problem.Fix = rewrite(n, fault.Correction.Apply(n), fault.Correction.IsSure)
	}
	problem.Incomplete = fault.Incomplete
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
		r.finish(tree.NewInvalid())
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
	if slices.Contains(r.ChangedEnv, name) {
		r.top().awaits = tree.ChangedVariable(name)
		return name, true // Any text will do that keeps the default from being needed.
	}
	if !set && needed {
		name = wording.Shorten(name)
		n := r.top().node
		r.Problems.Add(diag.AtValue(n, diag.UnsetEnv, "the environment variable %s is not set", name)).
			Under(n.Path()).
			WithHint("set it, or give a default: ${env:" + name + ":-DEFAULT}")
	}
	return value, set
}

// Job implements [expr.Scope].
func (r *Resolver) Job() expr.Job { return r.ForJob }

// Spend implements [expr.Scope].
func (r *Resolver) Spend(bytes int) error {
	r.textMade += bytes
	if r.textMade > tree.MaxText {
		r.tooLarge = true
		return tree.ErrMuchText
	}
	return nil
}

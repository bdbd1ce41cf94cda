package interpolate

import (
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// visit is a table or an array that is being measured.
type visit struct {
	via    *tree.Node // the container itself, or an alias of it
	next   int        // the position of the next item to add
	extent tree.Extent
}

// measurer walks a tree through its aliases, with a stack of its own.
type measurer struct {
	problems *diag.List
	stack    []visit
	// open has the position in the stack of each definition that is being measured.
	open map[*tree.Node]int
	done map[*tree.Node]tree.Extent
}

// measure finds what only shows once tables are referred to: one that contains itself, and growth past a limit.
// It returns false if the tree is past a limit.
func (r *Resolver) measure(root *tree.Node) bool {
	m := measurer{problems: &r.Problems, open: map[*tree.Node]int{}, done: map[*tree.Node]tree.Extent{}}
	m.enter(root)
	for len(m.stack) > 0 {
		if !m.step() {
			return false
		}
	}
	return true
}

func (m *measurer) enter(n *tree.Node) {
	m.open[n.Def()] = len(m.stack)
	m.stack = append(m.stack, visit{via: n, extent: tree.ExtentOf(n)})
}

// step adds one item to the container in hand, enters that item, or leaves the container.
func (m *measurer) step() (withinLimits bool) {
	v := &m.stack[len(m.stack)-1]
	if v.next == len(v.via.Items) {
		m.done[v.via.Def()] = v.extent
		delete(m.open, v.via.Def())
		m.stack = m.stack[:len(m.stack)-1]
		return true
	}
	item := v.via.Items[v.next]
	if len(item.Items) == 0 {
		return m.include(v, item, tree.ExtentOf(item))
	}
	if start, isOpen := m.open[item.Def()]; isOpen {
		m.cutCycle(start, item)
		return true
	}
	extent, known := m.done[item.Def()]
	if !known {
		m.enter(item)
		return true
	}
	if item.IsAlias() && item.Marker() != nil {
		// A block is built once however many keys refer to it, so its values count once.
		extent = tree.Extent{Depth: extent.Depth}
	}
	return m.include(v, item, extent)
}

func (m *measurer) include(v *visit, item *tree.Node, extent tree.Extent) (withinLimits bool) {
	v.extent.Include(item.Key, extent)
	v.next++
	err := v.extent.Check()
	if err != nil {
		m.problems.Add(diag.AtKey(item, diag.Limit, "once references are resolved, %v", err)).Under(item.Path())
	}
	return err == nil
}

// cutCycle is called when item leads to the container at position start of the stack.
// It makes the last alias on the way there invalid, and unwinds the stack to that alias.
func (m *measurer) cutCycle(start int, item *tree.Node) {
	way := append(m.stack, visit{via: item})
	end := len(way) - 1
	cycle := []*tree.Node{way[start].via.Def()}
	lastAlias := start
	for i := start + 1; i <= end; i++ {
		n := way[i].via
		if !n.IsAlias() {
			continue
		}
		lastAlias = i
		cycle = append(cycle, n)
		if i < end {
			cycle = append(cycle, n.Def())
		}
	}
	alias := way[lastAlias].via
	m.problems.Add(diag.AtValue(alias, diag.Cycle, "would contain itself; the cycle is %s", describeCycle(cycle))).
		About(cycle[0].Label())
	for _, v := range way[lastAlias:end] {
		delete(m.open, v.via.Def())
	}
	alias.Become(tree.NewInvalid())
	alias.Ref = nil
	m.stack = way[:lastAlias]
}

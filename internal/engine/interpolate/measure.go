package interpolate

import (
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// visit is a table or an array that is being measured.
type visit struct {
	via    *tree.Node // it, or a reference to it
	next   int
	extent tree.Extent
}

// measure finds what only shows once tables are referred to: one that contains itself, and growth past a limit.
// A block is built once however many keys refer to it, so its values count once.
func (r *Resolver) measure(root *tree.Node) bool {
	done, open := map[*tree.Node]tree.Extent{}, map[*tree.Node]int{root: 0}
	stack := []visit{{via: root, extent: tree.ExtentOf(root)}}
	for len(stack) > 0 {
		v := &stack[len(stack)-1]
		if v.next == len(v.via.Items) {
			done[v.via.Def()], stack = v.extent, stack[:len(stack)-1]
			delete(open, v.via.Def())
			continue
		}
		item := v.via.Items[v.next]
		extent := tree.ExtentOf(item)
		if len(item.Items) > 0 {
			if start, isOpen := open[item.Def()]; isOpen {
				stack = r.cutCycle(append(stack, visit{via: item}), start, open)
				continue
			}
			var known bool
			if extent, known = done[item.Def()]; !known {
				open[item.Def()], stack = len(stack), append(stack, visit{via: item, extent: tree.ExtentOf(item)})
				continue
			}
		}
		if item.Def() != item && item.Marker() != nil {
			extent = tree.Extent{Depth: extent.Depth}
		}
		v.extent.Include(item.Key, extent)
		if err := v.extent.Check(); err != nil {
			r.Problems.Add(diag.AtKey(item, diag.Limit, "%s: once references are resolved, %v", item.Path(), err))
			return false
		}
		v.next++
	}
	return true
}

// cutCycle takes a stack whose last visit is of the same table as the one at start.
// It makes the last reference in between invalid, and unwinds to there.
func (r *Resolver) cutCycle(stack []visit, start int, open map[*tree.Node]int) []visit {
	cycle := []*tree.Node{stack[start].via.Def()}
	last := start
	for i := start + 1; i < len(stack); i++ {
		if n := stack[i].via; n.Def() != n {
			cycle, last = append(cycle, n), i
			if i < len(stack)-1 {
				cycle = append(cycle, n.Def())
			}
		}
	}
	reference := stack[last].via
	r.Problems.Add(diag.AtValue(reference, diag.Cycle, "%s would contain itself; the cycle is %s", cycle[0].Label(), describeCycle(cycle)))
	for _, v := range stack[last : len(stack)-1] {
		delete(open, v.via.Def())
	}
	reference.Become(invalid)
	reference.Ref = nil
	return stack[:last]
}

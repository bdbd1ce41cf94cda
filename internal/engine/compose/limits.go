package compose

import (
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// WithinLimits checks the composed tree, which can be past a limit though each of its sources is not.
func (c *Composed) WithinLimits() bool {
	if c.tooLarge {
		return false
	}
	if c.sources == 1 {
		return true // The reader has checked the only source.
	}
	return c.itemsFit(c.Root, &tree.Extent{}, 0, 0)
}

// itemsFit adds the items of n to a total, and reports the first at which that is past a limit.
// The node lies at a depth, and at a key path of so many bytes.
func (c *Composed) itemsFit(n *tree.Node, total *tree.Extent, depth, pathSize int) bool {
	if n.Kind == tree.Table && depth > 0 {
		pathSize += len(".")
	}
	for _, item := range n.Items {
		own := tree.ExtentOf(item)
		total.Include(item.Key, own)
		total.Depth = depth + 1 + own.Depth
		err := total.Check()
		if pathSize+len(item.Key) > tree.MaxPathSize {
			err = tree.ErrLongPath
		}
		if err != nil {
			c.Problems.Add(diag.AtKey(item, diag.Limit, "once composed, %v", err))
			return false
		}
		if !c.itemsFit(item, total, depth+1, pathSize+len(item.Key)) {
			return false
		}
	}
	return true
}

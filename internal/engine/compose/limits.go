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
	m := measurer{problems: &c.Problems}
	return m.itemsFit(c.Root, 0, 0)
}

// measurer adds up a tree, and reports the first node at which the sum is past a limit.
type measurer struct {
	problems *diag.List
	total    tree.Extent
}

// itemsFit measures the items of n, which lies at a depth, and at a key path of so many bytes.
func (m *measurer) itemsFit(n *tree.Node, depth, pathSize int) bool {
	for _, item := range n.Items {
		itemPathSize := pathSize + len(item.Key)
		if n.Kind == tree.Table && depth > 0 {
			itemPathSize += len(".")
		}
		if !m.fits(item, depth+1, itemPathSize) {
			return false
		}
	}
	return true
}

func (m *measurer) fits(n *tree.Node, depth, pathSize int) bool {
	own := tree.ExtentOf(n)
	m.total.Include(n.Key, own)
	m.total.Depth = depth + own.Depth
	err := m.total.Check()
	if pathSize > tree.MaxPathSize {
		err = tree.ErrLongPath
	}
	if err != nil {
		m.problems.Add(diag.AtKey(n, diag.Limit, "once composed, %v", err))
		return false
	}
	return m.itemsFit(n, depth, pathSize)
}

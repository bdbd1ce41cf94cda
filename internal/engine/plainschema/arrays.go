package plainschema

import (
	"maps"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// judgeArray applies the keywords about an array's items. It must come after the part's combinations, which also evaluate items.
func (c checker) judgeArray(array *tree.Node, p *part, v *verdict) {
	if p.contains != nil {
		c.judgeContains(array, p, v)
	}
	for index, item := range array.Items {
		schema := p.items
		if index < len(p.prefixItems) {
			schema = p.prefixItems[index]
		} else if schema == nil && !v.evaluated[item] {
			schema = p.unevaluatedItems
		}
		if schema != nil {
			v.evaluated[item] = true
			v.add(c.judge(item, schema).mistakes...)
		}
	}
	if !p.uniqueItems {
		return
	}
	seen := map[string]bool{}
	for _, item := range array.Items {
		text := canonical(item)
		if seen[text] {
			v.add(about(array, diag.BadValue, "must have no item twice, but repeats %s", item.Describe()))
			return
		}
		seen[text] = true
	}
}

func (c checker) judgeContains(array *tree.Node, p *part, v *verdict) {
	count := 0
	for _, item := range array.Items {
		if said := c.judge(item, p.contains); said.fits() {
			v.evaluated[item] = true
			count++
		}
	}
	counts := map[string]int{"minContains": 1}
	maps.Copy(counts, p.counts)
	if demand := unmetCount(counts, "Contains", count, "item"); demand != "" {
		v.add(about(array, diag.BadValue, "must %s like the schema's \"contains\", but has %d", demand, count))
	}
}

// canonical returns a text that two values share if JSON Schema takes them for equal, as it does 1 and 1.0.
func canonical(n *tree.Node) string {
	if number := exactValue(n); number != nil {
		return number.String()
	}
	if hasType(n, "string") {
		return wording.Quote(tree.ScalarText(n.Value))
	}
	if !n.IsContainer() {
		return tree.ScalarText(n.Value)
	}
	var items []string
	for _, item := range n.Items {
		items = append(items, wording.Quote(item.Key)+canonical(item))
	}
	if n.Kind == tree.Array {
		return "[" + strings.Join(items, ",") + "]"
	}
	slices.Sort(items)
	return "{" + strings.Join(items, ",") + "}"
}

package plainschema

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// instance turns a tree into the values of JSON, which has no dates, no inf and no nan.
type instance struct {
	// nanAs is the infinity that stands in for nan.
	nanAs  float64
	hasNaN bool
}

func (in *instance) value(n *tree.Node) any {
	switch n.Kind {
	case tree.Table:
		object := make(map[string]any, len(n.Items))
		for _, item := range n.Items {
			object[item.Key] = in.value(item)
		}
		return object
	case tree.Array:
		array := make([]any, len(n.Items))
		for i, item := range n.Items {
			array[i] = in.value(item)
		}
		return array
	case tree.Float:
		return in.number(tree.AsFloat(n.Value))
	case tree.Time:
		return tree.ScalarText(n.Value)
	}
	return n.Value
}

// number spells an infinity as a number that is beyond every float, and is no integer.
func (in *instance) number(value float64) any {
	if math.IsNaN(value) {
		in.hasNaN = true
		value = in.nanAs
	}
	if !math.IsInf(value, 0) {
		return value
	}
	nines := strings.Repeat("9", 400)
	huge := nines + "." + nines
	if value < 0 {
		return json.Number("-" + huge)
	}
	return json.Number(huge)
}

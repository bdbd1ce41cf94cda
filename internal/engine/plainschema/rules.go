package plainschema

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// hasType reports whether n is of a type of JSON Schema. A date or a time counts as a string.
func hasType(n *tree.Node, name string) bool {
	switch name {
	case "boolean":
		return n.Kind == tree.Bool
	case "integer":
		number := exactValue(n)
		return number != nil && number.IsInt()
	case "number":
		return n.Kind == tree.Int || n.Kind == tree.Float
	case "string":
		return n.Kind == tree.String || n.Kind == tree.Time
	case "array":
		return n.Kind == tree.Array
	case "object":
		return n.Kind == tree.Table
	}
	return n.Kind == tree.Null
}

// exactValue returns a finite number as the decimal that spells it, so that 0.3 is a multiple of 0.1. Anything else is nil.
func exactValue(n *tree.Node) *big.Rat {
	if !hasType(n, "number") {
		return nil
	}
	return exactNumber(json.Number(tree.ScalarText(n.Value)))
}

// equals reports whether n is a given value of JSON.
func equals(n *tree.Node, value any) bool {
	switch value := value.(type) {
	case bool:
		return n.Value == value
	case string:
		return hasType(n, "string") && tree.ScalarText(n.Value) == value
	case json.Number:
		wanted := exactNumber(value)
		if !hasType(n, "number") || wanted == nil {
			return false
		}
		order, isOrdered := compare(n, wanted)
		return isOrdered && order == 0
	case []any:
		return n.Kind == tree.Array && slices.EqualFunc(n.Items, value, equals)
	case map[string]any:
		differs := func(item *tree.Node) bool { return !equals(item, value[item.Key]) }
		return n.Kind == tree.Table && len(n.Items) == len(value) && !slices.ContainsFunc(n.Items, differs)
	}
	return n.Kind == tree.Null
}

// compare returns the sign of the number n minus limit. A nan has no order, and inf equals a limit that is beyond every float.
func compare(n *tree.Node, limit *big.Rat) (order int, isOrdered bool) {
	if number := exactValue(n); number != nil {
		return number.Cmp(limit), true
	}
	value := tree.AsFloat(n.Value)
	if nearest, _ := limit.Float64(); nearest == value {
		return 0, true
	}
	return int(math.Copysign(1, value)), !math.IsNaN(value)
}

// unmetDemand returns the first limit on its size or its text that n breaks, as the words that follow "must", or else "".
func unmetDemand(n *tree.Node, p *part) string {
	switch n.Kind {
	case tree.Int, tree.Float:
		for _, b := range p.bounds {
			if holds, comparison := b.test(n); !holds {
				return "be " + comparison + " " + spellBound(b.limit)
			}
		}
	case tree.String, tree.Time:
		text := tree.ScalarText(n.Value)
		if p.pattern != nil && !p.pattern.MatchString(text) {
			return "match the pattern " + wording.Quote(p.pattern.String())
		}
		return unmetCount(p.counts, "Length", utf8.RuneCountInString(text), "character")
	case tree.Array:
		return unmetCount(p.counts, "Items", len(n.Items), "item")
	case tree.Table:
		return unmetCount(p.counts, "Properties", len(n.Items), "key")
	}
	return ""
}

// test reports whether the number n is within the bound, and words the comparison.
func (b bound) test(n *tree.Node) (holds bool, comparison string) {
	order, isOrdered := compare(n, b.limit)
	switch b.keyword {
	case "minimum":
		return isOrdered && order >= 0, "at least"
	case "maximum":
		return isOrdered && order <= 0, "at most"
	case "exclusiveMinimum":
		return isOrdered && order > 0, "greater than"
	case "exclusiveMaximum":
		return isOrdered && order < 0, "less than"
	}
	number := exactValue(n)
	return number != nil && number.Quo(number, b.limit).IsInt(), "a multiple of"
}

// unmetCount checks a count against a pair of keywords, such as minItems and maxItems for the suffix "Items".
func unmetCount(counts map[string]int, suffix string, count int, noun string) string {
	least := counts["min"+suffix]
	most, hasMost := counts["max"+suffix]
	switch {
	case hasMost && least == most && count != most:
		return "have exactly " + wording.Count(most, noun)
	case count < least:
		return "have at least " + wording.Count(least, noun)
	case hasMost && count > most:
		return "have at most " + wording.Count(most, noun)
	}
	return ""
}

func spellBound(limit *big.Rat) string {
	if limit.IsInt() && limit.Num().IsInt64() {
		return limit.Num().String()
	}
	nearest, _ := limit.Float64()
	return tree.FormatFloat(nearest)
}

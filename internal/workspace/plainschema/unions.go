package plainschema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// explainUnion explains a value that fits no member of a union, by the member that its author seems to have meant.
func (e explainer) explainUnion(n *tree.Node, members []*jsonschema.Schema, err *jsonschema.ValidationError) []mistake {
	var candidates [][]mistake
	var wanted []string
	var choices []any
	for _, failure := range err.Causes {
		mistakes := e.explain(failure)
		i := slices.IndexFunc(mistakes, func(found mistake) bool { return found.node == n && found.isMismatch })
		if i >= 0 {
			wanted = append(wanted, mistakes[i].wanted...)
			choices = append(choices, mistakes[i].choices...)
		} else {
			candidates = append(candidates, mistakes)
		}
	}
	if len(candidates) == 0 {
		// Repeats would double these lists with each level of nested unions.
		return []mistake{mismatch(n, unique(wanted), unique(choices))}
	}
	if key, tags := tagOf(members); key != "" && n.Kind == tree.Table {
		isAboutTag := func(found mistake) bool { return found.problem.Path == tree.JoinPath(n.Path(), key) }
		rejectsTag := func(mistakes []mistake) bool { return slices.ContainsFunc(mistakes, isAboutTag) }
		candidates = slices.DeleteFunc(candidates, rejectsTag)
		switch tag := n.Get(key); {
		case len(candidates) == 0 && tag == nil:
			return []mistake{missing(n, key, spellAll(tags))}
		case len(candidates) == 0:
			return []mistake{mismatch(tag, spellAll(tags), tags)}
		}
	}
	return slices.MinFunc(candidates, func(a, b []mistake) int { return distance(a) - distance(b) })
}

// distance says how far a value is from a member. A key that the member has never heard of counts double.
func distance(mistakes []mistake) int {
	total := len(mistakes)
	for _, found := range mistakes {
		if found.problem.Code == diag.UnknownParameter && found.meant == "" {
			total++
		}
	}
	return total
}

// ambiguous explains a value that fits several members where it must fit one.
// That happens when a table leaves out its tag and the members have defaults for everything.
func ambiguous(n *tree.Node, members []*jsonschema.Schema) mistake {
	if key, tags := tagOf(members); key != "" && n.Kind == tree.Table && n.Get(key) == nil {
		return missing(n, key, spellAll(tags))
	}
	return about(n, diag.BadValue, "must fit exactly one of the schema's alternatives, but fits several")
}

// tagOf returns the key for which each table of a union lists values of its own, and those values. It may be "".
func tagOf(members []*jsonschema.Schema) (key string, tags []any) {
	var tables []*jsonschema.Schema
	for _, member := range members {
		if table := target(member); table.Properties != nil {
			tables = append(tables, table)
		}
	}
	if len(tables) < 2 {
		return "", nil
	}
	for _, key := range keysOf(tables[0]) {
		tags, inAll := []any{}, true
		for _, table := range tables {
			choices := choicesOf(table.Properties[key])
			tags, inAll = append(tags, choices...), inAll && choices != nil
		}
		if inAll && len(unique(tags)) == len(tags) {
			return key, tags
		}
	}
	return "", nil
}

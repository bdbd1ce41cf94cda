package plainschema

import (
	"maps"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// judgeUnion returns how many members n fits, and adds mistakes to v if it fits none.
func (c checker) judgeUnion(n *tree.Node, members []*part, v *verdict) (fitting int) {
	var failures [][]mistake
	for _, member := range members {
		if said := c.judge(n, member); said.fits() {
			v.include(said)
			fitting++
		} else {
			failures = append(failures, said.mistakes)
		}
	}
	if fitting == 0 {
		v.add(explainUnion(n, members, failures)...)
		// The failure of the union is the mistake, so its keys are not also unknown.
		for _, item := range n.Items {
			v.evaluated[item] = true
		}
	}
	return fitting
}

// explainUnion explains a value that fits no member of a union, by the member that its author seems to have meant.
// There is one list of mistakes for each member.
func explainUnion(n *tree.Node, members []*part, failures [][]mistake) []mistake {
	var candidates [][]mistake
	var mismatches []mistake
	for _, mistakes := range failures {
		if mismatch, ok := mismatchAt(n, mistakes); ok {
			mismatches = append(mismatches, mismatch)
		} else {
			candidates = append(candidates, mistakes)
		}
	}
	if len(candidates) == 0 {
		return []mistake{joinMismatches(n, mismatches)}
	}
	key, choices := tagOf(members)
	if key != "" && n.Kind == tree.Table {
		tag := n.Get(key)
		candidates = slices.DeleteFunc(candidates, func(mistakes []mistake) bool {
			return rejectsTag(mistakes, tree.JoinPath(n.Path(), key))
		})
		switch {
		case len(candidates) == 0 && tag == nil:
			return []mistake{missingTag(n, key, choices)}
		case len(candidates) == 0:
			return []mistake{notAChoice(tag, choices)}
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

func rejectsTag(mistakes []mistake, tagPath string) bool {
	return slices.ContainsFunc(mistakes, func(found mistake) bool { return found.problem.Path == tagPath })
}

// mismatchAt returns the mistake that says that n is another kind of thing altogether than a member wants.
func mismatchAt(n *tree.Node, mistakes []mistake) (mistake, bool) {
	for _, found := range mistakes {
		if found.node == n && found.wanted != nil {
			return found, true
		}
	}
	return mistake{}, false
}

// joinMismatches returns one mistake that lists what all the members want.
func joinMismatches(n *tree.Node, mismatches []mistake) mistake {
	var wanted []string
	var choices []any
	for _, mismatch := range mismatches {
		wanted = append(wanted, mismatch.wanted...)
		choices = append(choices, mismatch.choices...)
	}
	return mismatch(n, wanted, choices)
}

// ambiguous explains a value that fits several members where it must fit one.
// That happens when a table leaves out its tag and the members have defaults for everything.
func ambiguous(n *tree.Node, members []*part) []mistake {
	key, choices := tagOf(members)
	if key != "" && n.Kind == tree.Table && n.Get(key) == nil {
		return []mistake{missingTag(n, key, choices)}
	}
	return []mistake{about(n, diag.BadValue, "must fit exactly one of the schema's alternatives, but fits several")}
}

// tagOf returns the key whose value tells the tables of a union apart, and its values. The key is "" if there is none.
func tagOf(members []*part) (key string, choices []any) {
	var tables []*part
	for _, member := range members {
		if table := target(member); table.properties != nil {
			tables = append(tables, table)
		}
	}
	if len(tables) < 2 {
		return "", nil
	}
	for _, key := range slices.Sorted(maps.Keys(tables[0].properties)) {
		if choices := tagValues(tables, key); choices != nil {
			return key, choices
		}
	}
	return "", nil
}

// tagValues returns the values of a key in all tables, or nil unless each table lists values of its own for that key.
func tagValues(tables []*part, key string) []any {
	var all []any
	seen := map[string]bool{}
	for _, table := range tables {
		choices := choicesOf(table.properties[key])
		if choices == nil {
			return nil
		}
		for _, text := range spellAll(choices) {
			if seen[text] {
				return nil
			}
			seen[text] = true
		}
		all = append(all, choices...)
	}
	return all
}

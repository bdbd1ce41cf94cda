package plainschema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// unknownKeys reports keys of a table that its schema lacks.
func unknownKeys(table *tree.Node, keys []string, part *jsonschema.Schema) []mistake {
	known := knownKeys(part)
	unset := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return table.Get(key) != nil })
	var mistakes []mistake
	for _, key := range keys {
		item := table.Get(key)
		problem := diag.AtKey(item, diag.UnknownParameter, "is not a known key").About(item.Path())
		found := mistake{node: item, problem: problem}
		if meant, ok := suggest.Nearest(key, unset); ok {
			found.meant = tree.JoinPath(table.Path(), meant)
			problem.Hint = fmt.Sprintf("did you mean %s?", tree.FormatKey(meant))
			// A table's key may be written in several headers, so that one edit would not rename it.
			if item.Form == tree.Inline {
				problem.WithFix(item.Origin.Key, tree.FormatKey(meant))
			}
		} else {
			problem.Hint = wording.Printable(suggest.KeyHint(key, known))
		}
		mistakes = append(mistakes, found)
	}
	return mistakes
}

func knownKeys(part *jsonschema.Schema) []string {
	keys := slices.Collect(maps.Keys(part.Properties))
	if part.UnevaluatedProperties != nil {
		for _, included := range append([]*jsonschema.Schema{part}, part.AllOf...) {
			keys = slices.AppendSeq(keys, maps.Keys(target(included).Properties))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// forbidden reports a value whose schema, at the given location, is false.
func (c checker) forbidden(n *tree.Node, location string) mistake {
	if owner, isUnknown := strings.CutSuffix(location, "/unevaluatedProperties"); isUnknown && n.Parent != nil {
		return unknownKeys(n.Parent, []string{n.Key}, c.schema.part(owner))[0]
	}
	return about(n, diag.BadValue, "is not allowed by the schema")
}

// missingKeys reports keys that a table lacks. If it is another key of the table that needs them, neededBy names that key.
func missingKeys(table *tree.Node, keys []string, part *jsonschema.Schema, neededBy string) []mistake {
	var mistakes []mistake
	for _, key := range keys {
		found := missing(table, key, wantedBy(part.Properties[key]))
		if neededBy != "" {
			found.problem.Message += fmt.Sprintf(", and %s needs it", tree.FormatKey(neededBy))
		}
		if property := part.Properties[key]; property != nil && property.Description != "" && found.problem.Hint != "" {
			summary, _, _ := strings.Cut(property.Description, "\n")
			found.problem.Hint += ". " + wording.Printable(summary)
		}
		mistakes = append(mistakes, found)
	}
	return mistakes
}

func missingTag(table *tree.Node, key string, choices []any) mistake {
	return missing(table, key, spellAll(choices))
}

func missing(table *tree.Node, key string, wanted []string) mistake {
	path := tree.JoinPath(table.Path(), key)
	problem := diag.AtKey(table, diag.MissingParameter, "is missing").About(path)
	problem.Path = path
	problem.Incomplete = true
	if len(wanted) > 0 {
		problem.Hint = fmt.Sprintf("%s is %s", tree.FormatKey(key), alternatives(wanted))
	}
	return mistake{node: table, problem: problem}
}

// badKey reports a key that breaks the schema's rule for the names of a table's keys.
func (c checker) badKey(violation *jsonschema.ValidationError, key string) mistake {
	item := findKey(c.root, violation.InstanceLocation, len(violation.InstanceLocation), key)
	if item == nil {
		return about(c.root, diag.BadValue, "has the key %s, which the schema does not allow", wording.Brief(key))
	}
	names := c.schema.part(violation.SchemaURL)
	if choices := choicesOf(names); choices != nil {
		table := &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{}}
		for _, choice := range choices {
			table.Properties[fmt.Sprint(choice)] = nil
		}
		return unknownKeys(item.Parent, []string{key}, table)[0]
	}
	for len(violation.Causes) > 0 {
		violation = violation.Causes[0]
	}
	problem := diag.AtKey(item, diag.BadValue, "must %s", demand(violation.ErrorKind, target(names)))
	return mistake{node: item, problem: problem.About("the key " + item.Path())}
}

// findKey returns the value of a key in a table that is depth levels below n, preferably along path.
// For a bad key, the library reports a path that it goes on to overwrite, so that only the path's length is sure.
func findKey(n *tree.Node, path []string, depth int, key string) *tree.Node {
	if depth == 0 {
		return n.Get(key)
	}
	items := n.Items
	if likely := n.Child(path[len(path)-depth]); likely != nil {
		items = append([]*tree.Node{likely}, items...)
	}
	for _, item := range items {
		if found := findKey(item, path, depth-1, key); found != nil {
			return found
		}
	}
	return nil
}

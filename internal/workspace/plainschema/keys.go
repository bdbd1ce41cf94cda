package plainschema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// badName explains a key whose name breaks the schema's "propertyNames".
func (e explainer) badName(item *tree.Node, err *jsonschema.ValidationError) mistake {
	e.root = &tree.Node{Kind: tree.String, Value: item.Key}
	said := e.explain(err.Causes[0])[0]
	if said.choices != nil {
		return unknownKey(item, wordsAmong(said.choices))
	}
	problem := diag.AtKey(item, diag.BadValue, "%s", said.problem.Message)
	return mistake{node: item, problem: problem.About("the key " + item.Path())}
}

func unknownKey(item *tree.Node, known []string) mistake {
	table := item.Parent
	unset := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return table.Get(key) != nil })
	problem := diag.AtKey(item, diag.UnknownParameter, "is not a known key").About(item.Path())
	found := mistake{node: item, problem: problem}
	if meant, ok := suggest.Nearest(item.Key, unset); ok {
		found.meant = tree.JoinPath(table.Path(), meant)
		problem.Hint = fmt.Sprintf("did you mean %s?", tree.FormatKey(meant))
		problem.Fix = mend.Misspelt(item, meant, known)
	} else {
		problem.Hint = wording.Printable(suggest.KeyHint(item.Key, known))
	}
	return found
}

// unevaluatedKey explains a key that the owner's "unevaluatedProperties" forbids.
func unevaluatedKey(item *tree.Node, owner *jsonschema.Schema) mistake {
	parts := []*jsonschema.Schema{owner}
	mayFollow := false
	for i := 0; i < len(parts); i++ {
		p := parts[i]
		mayFollow = mayFollow || p.Properties[item.Key] != nil || p.PatternProperties != nil && p != owner
		for _, other := range slices.Concat(p.AllOf, p.AnyOf, p.OneOf, []*jsonschema.Schema{p.Ref, p.Then, p.Else}) {
			if other != nil && !slices.Contains(parts, other) {
				parts = append(parts, other)
			}
		}
	}
	found := unknownKey(item, slices.DeleteFunc(keysOf(parts...), func(key string) bool { return key == item.Key }))
	found.mayFollow = mayFollow
	return found
}

func keysOf(parts ...*jsonschema.Schema) (keys []string) {
	for _, part := range parts {
		keys = slices.AppendSeq(keys, maps.Keys(part.Properties))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// missingKeys reports keys that a table lacks. If it is another key of the table that needs them, neededBy names it.
func missingKeys(table *tree.Node, keys []string, part *jsonschema.Schema, neededBy string) (mistakes []mistake) {
	if table.HasLost() {
		return nil
	}
	for _, key := range keys {
		property := part.Properties[key]
		wanted, values := offers(property)
		found := missing(table, key, wanted)
		found.problem.Fix = mend.Add(table, key, cmp.Or(values...))
		if neededBy != "" {
			found.problem.Message += fmt.Sprintf(", and %s needs it", tree.FormatKey(neededBy))
		}
		if found.problem.Hint != "" && property.Description != "" {
			summary, _, _ := strings.Cut(property.Description, "\n")
			found.problem.Hint += ". " + wording.Printable(summary)
		}
		mistakes = append(mistakes, found)
	}
	return mistakes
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

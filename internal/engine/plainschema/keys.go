package plainschema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// judgeTable applies the keywords about a table's keys. It must come after the part's combinations, which also evaluate keys.
func (c checker) judgeTable(table *tree.Node, p *part, v *verdict) {
	v.add(missingKeys(table, p.required, p, "")...)
	for _, item := range table.Items {
		v.add(missingKeys(table, p.needs[item.Key], p, item.Key)...)
		v.include(c.judge(table, p.dependents[item.Key]))
	}
	for _, item := range table.Items {
		v.add(c.judgeName(item, p.keyNames)...)
		schemas := p.schemasOfKey(item.Key)
		if schemas == nil && !v.evaluated[item] && p.unevaluatedProperties != nil {
			schemas = []*part{p.unevaluatedProperties}
		}
		for _, schema := range schemas {
			v.evaluated[item] = true
			takesTheRest := schema == p.additional || schema == p.unevaluatedProperties
			if schema.isFalse && takesTheRest {
				v.add(unknownKey(item, knownKeys(p)))
			} else {
				v.add(c.judge(item, schema).mistakes...)
			}
		}
	}
}

func (p *part) schemasOfKey(key string) (schemas []*part) {
	if property := p.properties[key]; property != nil {
		schemas = append(schemas, property)
	}
	for _, candidate := range p.patterns {
		if candidate.pattern.MatchString(key) {
			schemas = append(schemas, candidate.schema)
		}
	}
	if schemas == nil && p.additional != nil {
		return []*part{p.additional}
	}
	return schemas
}

// judgeName checks the key of an item against the schema for the names of its table's keys.
func (c checker) judgeName(item *tree.Node, names *part) []mistake {
	if names == nil {
		return nil
	}
	name := &tree.Node{Kind: tree.String, Value: item.Key}
	said := c.judge(name, names)
	if said.fits() {
		return nil
	}
	if choices := said.mistakes[0].choices; choices != nil {
		return []mistake{unknownKey(item, wordsAmong(choices))}
	}
	problem := diag.AtKey(item, diag.BadValue, "%s", said.mistakes[0].problem.Message)
	return []mistake{{node: item, problem: problem.About("the key " + item.Path())}}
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

func knownKeys(p *part) []string {
	keys := slices.Collect(maps.Keys(p.properties))
	if p.additional == nil {
		for _, included := range append([]*part{p.ref}, p.allOf...) {
			if included != nil {
				keys = slices.AppendSeq(keys, maps.Keys(target(included).properties))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// missingKeys reports those of the keys that a table lacks. If it is another key of the table that needs them, neededBy names that key.
func missingKeys(table *tree.Node, keys []string, p *part, neededBy string) []mistake {
	var mistakes []mistake
	for _, key := range keys {
		if table.Get(key) != nil || table.HasLost() {
			continue
		}
		found := missing(table, key, wantedBy(p.properties[key]))
		found.problem.Fix = mend.Add(table, key, plainValue(p.properties[key]))
		if neededBy != "" {
			found.problem.Message += fmt.Sprintf(", and %s needs it", tree.FormatKey(neededBy))
		}
		if property := p.properties[key]; property != nil && property.description != "" && found.problem.Hint != "" {
			summary, _, _ := strings.Cut(property.description, "\n")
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

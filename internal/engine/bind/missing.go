package bind

import (
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file chooses the value with which a fix adds a missing parameter. The value is a start for the user to edit.

// addMissing returns the fix that gives a table the field that it lacks.
func (b *Binder) addMissing(table *tree.Node, field *catalog.Field) *diag.Fix {
	if example := b.exampleOf(table, field.Key); example != nil {
		return mend.Add(table, field.Key, example.Unresolved())
	}
	return mend.Add(table, field.Key, plainValue(field))
}

// exampleOf returns what the example of the enclosing block's component has for a key of a table, or nil.
func (b *Binder) exampleOf(table *tree.Node, key string) *tree.Node {
	path := []string{key}
	for table.Marker() == nil && table.Parent != nil {
		segment := table.Key
		if table.Parent.Kind == tree.Array {
			segment = "0" // The example's first item stands for all.
		}
		path = slices.Insert(path, 0, segment)
		table = table.Parent
	}
	entry := b.Set.EntryOf(table)
	if entry == nil || entry.Example == "" {
		return nil
	}
	example, _ := tomlread.Document(&tree.Source{Text: entry.Example}) // Registration has checked it.
	return example.Find(path)
}

// plainValue returns TOML for a value of the field's type.
func plainValue(field *catalog.Field) string {
	t := field.Type.Target()
	switch {
	case len(t.Choices) > 0:
		return t.Choices[0].Inline()
	case t.IsUnion():
		return plainValue(t.Members[0])
	case t.IsTuple():
		var items []string
		for _, member := range t.Members {
			items = append(items, plainValue(member))
		}
		return tree.Enclose(tree.Array, items)
	}
	switch t.Kind {
	case catalog.Bool:
		return "false"
	case catalog.Int:
		return firstAllowed(field, int64(1), int64(0), int64(2), int64(-1))
	case catalog.Float:
		return firstAllowed(field, 1.0, 0.5, 0.0, 2.0, -1.0)
	case catalog.String, catalog.Path, catalog.Text, catalog.Any:
		return firstAllowed(field, "")
	case catalog.Duration:
		return `"1s"`
	case catalog.Time:
		return "1970-01-01T00:00:00Z"
	case catalog.List:
		return "[]"
	default:
		return "{}"
	}
}

// firstAllowed returns TOML for the first of the values that passes the field's rules, or else for the first of all.
// Where text is wanted, the choices that a rule lists come before those values.
func firstAllowed(field *catalog.Field, values ...any) string {
	if field.Rules == nil {
		return tree.Literal(values[0])
	}
	_, wantsText := values[0].(string)
	for _, rule := range field.Rules.Own {
		if choices := rule.Choices(); len(choices) > 0 && wantsText {
			return tree.Literal(choices[0])
		}
	}
	for _, value := range values {
		if !slices.ContainsFunc(field.Rules.Own, func(rule catalog.Rule) bool { return !rule.Holds(value) }) {
			return tree.Literal(value)
		}
	}
	return tree.Literal(values[0])
}

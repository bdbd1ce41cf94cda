package declare

import (
	"slices"

	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

var kindNames = map[tree.Kind]string{
	tree.Table: "a table", tree.String: "a string", tree.Bool: "true or false", tree.Array: "an array", tree.Int: "an integer",
}

func (r *reader) is(n *tree.Node, kind tree.Kind) bool {
	if n.Kind != kind {
		r.fail(n, "it must be %s, but is %s", kindNames[kind], n.Describe())
	}
	return n.Kind == kind
}

// anyKind is the kind of a key that may hold anything.
const anyKind = tree.Invalid

// shape is the keys that a table may have, each with the kind of its value.
type shape []struct {
	key  string
	kind tree.Kind
}

var (
	componentShape = shape{
		{"doc", tree.String}, {"params", tree.Table}, {"values", tree.Table}, {"given", tree.Array}, {"adopted", tree.Bool},
		{"open", tree.Bool}, {"example", tree.String}, {"replaced_by", tree.String}, {"plugin", tree.String},
	}
	functionShape = shape{
		{"doc", tree.String}, {"params", tree.Table}, {"returns", tree.String},
		{"open", tree.Bool}, {"example", tree.String}, {"replaced_by", tree.String}, {"plugin", tree.String},
	}
	registryShape  = shape{{"doc", tree.String}, {"plugin", tree.String}, {"shorthand", tree.Table}, {"serves", tree.Array}}
	shorthandShape = shape{{"name", tree.String}, {"key", tree.String}}
	itemShape      = shape{
		{"type", tree.String}, {"validate", tree.String}, {"nullable", tree.Bool},
		{"choices", tree.Array}, {"members", tree.Array}, {"params", tree.Table}, {"values", tree.Table},
		{"takes", tree.Array}, {"like", tree.Int}, {"pattern", tree.String},
	}
	paramShape = slices.Concat(itemShape, shape{
		{"default", anyKind}, {"optional", tree.Bool}, {"open", tree.Bool}, {"doc", tree.String}, {"keys", tree.Array},
	})
)

// typesWith has, for each key that only some types can have, the names of those types.
var typesWith = map[string][]string{
	"choices": {"bool", "int", "float", "string"},
	"members": {"tuple", "union"},
	"params":  {"table"},
	"pattern": {"string"},
	"like":    {"table"},
	"values":  {"array", "table"},
}

// checkDetails reports the keys of a description that its type has no use for.
func (r *reader) checkDetails(description *tree.Node) {
	for _, item := range description.Items {
		if types := typesWith[item.Key]; types != nil && !slices.Contains(types, text(description, "type")) {
			r.fail(item, "this key is only for the type %s", wording.List(types, "or"))
		}
	}
}

// texts returns the strings of an array, which may be nil, and reports whatever else it has.
func (r *reader) texts(array *tree.Node) (texts []string) {
	for _, n := range items(array) {
		if r.is(n, tree.String) {
			texts = append(texts, n.Text())
		}
	}
	return texts
}

// hasShape checks a table's keys, and the kinds of their values.
func (r *reader) hasShape(n *tree.Node, allowed shape) bool {
	before := len(r.problems)
	if !r.is(n, tree.Table) {
		return false
	}
	var keys []string
	wanted := map[string]tree.Kind{}
	for _, entry := range allowed {
		keys = append(keys, entry.key)
		wanted[entry.key] = entry.kind
	}
	for _, item := range n.Items {
		if kind, known := wanted[item.Key]; !known {
			problem := r.fail(item, "this key is unknown").WithHint(suggest.KeyHint(item.Key, keys))
			problem.Fix = mend.UnknownKey(item, keys)
		} else if kind != anyKind {
			r.is(item, kind)
		}
	}
	return len(r.problems) == before
}

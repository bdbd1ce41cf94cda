// Package plainread turns the YAML and the JSON of other programs into a tree with a position for every key.
//
// go.yaml.in/yaml and encoding/json find the structure. A YAML scalar gets the type that OmegaConf
// gives it, which differs from the library's YAML 1.2, because that is what a trainer in Python sees.
package plainread

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// IsYAML reports whether a file's name is that of YAML.
func IsYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

// Reads reports whether a file's name is that of YAML or JSON.
func Reads(name string) bool { return IsYAML(name) || strings.EqualFold(filepath.Ext(name), ".json") }

// Document reads a source that has its text, and marks it as plain. The tree is nil if there is any problem.
func Document(source *tree.Source) (*tree.Node, diag.List) {
	source.IsPlain, source.IsNotTOML = true, true
	b := builder{source: source}
	read := b.json
	if IsYAML(source.Name) {
		read = b.yaml
	}
	root := read()
	if b.problems == nil && root.Kind != tree.Table {
		b.fail(root.Origin.Value, diag.WrongType, "a config must be a table of keys, but this file is %s", root.Describe())
	}
	if b.problems != nil {
		return nil, b.problems
	}
	return root, nil
}

// builder has what the two formats share.
type builder struct {
	source   *tree.Source
	problems diag.List
}

const mostProblems = 100

func (b *builder) fail(span tree.Span, code, format string, args ...any) *diag.Diagnostic {
	problem := diag.In(b.source, span, code, format, args...)
	if len(b.problems) < mostProblems {
		b.problems.Add(problem)
	}
	return problem
}

// node returns the node of a value. An item of an array keeps the empty key at its start.
func (b *builder) node(kind tree.Kind, value any, span tree.Span) *tree.Node {
	return &tree.Node{Kind: kind, Value: value, Origin: tree.Origin{Source: b.source, Key: tree.Span{Start: span.Start, End: span.Start}, Value: span}}
}

// put adds a value to a table.
func (b *builder) put(table *tree.Node, key string, span tree.Span, value *tree.Node) {
	value.Key, value.Origin.Key = key, span
	if value.IsContainer() {
		value.Origin.Value = span // As with the header of a table in TOML, a message shows the key alone.
	}
	switch earlier := table.Get(key); {
	case earlier != nil:
		line, _ := b.source.Position(earlier.Origin.Key.Start)
		b.fail(span, diag.DuplicateKey, "%s is already set, at line %d", tree.FormatKey(key), line).WithHint("remove one of the two")
	case key == tree.ExtendsKey || value.IsGroupKey():
		b.fail(span, diag.BadExtends, "%s works only in TOML", tree.FormatKey(key)).WithHint("write a TOML config that extends this file")
	case len(key) > tree.MaxPathSize:
		b.fail(span, diag.Limit, "%v", tree.ErrLongPath)
	default:
		table.Add(value)
	}
}

var directive = regexp.MustCompile(`(?m)(?:^|[ \t])(#[^\r\n]*regimen:[^\r\n]*)`)

func (b *builder) noteDirectives() {
	if strings.Contains(b.source.Text, "regimen:") {
		for _, match := range directive.FindAllStringSubmatchIndex(b.source.Text, -1) {
			b.source.Directives = append(b.source.Directives, tree.SpanOf(match[2], match[3]))
		}
	}
}

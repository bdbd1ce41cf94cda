// Package plainschema checks a plain TOML file against a JSON Schema.
//
// The check walks the file's own tree, so it knows every key's position, and the values that JSON lacks: dates, inf and nan.
// The library santhosh-tekuri/jsonschema is not used here, since it compiles five metaschemas whenever a program
// that links it starts, which takes most of the time that linting a config does. The tests compare verdicts with that library.
package plainschema

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
)

// Schema is a compiled JSON Schema. Several goroutines may use it at once.
type Schema struct {
	root *part
}

// Compile reads the named schema, and the files that it refers to. It never fetches a remote reference.
// The schema is nil if there are problems, which point into the schema's files.
func Compile(files compose.Files, name string) (*Schema, diag.List) {
	c := compiler{files: files, documents: map[string]*document{}, parts: map[string]*part{}}
	top := c.open(name)
	if top == nil {
		return nil, c.problems
	}
	root := c.part(top.root())
	if len(c.problems) > 0 {
		return nil, c.problems
	}
	return &Schema{root: root}, nil
}

// compiler turns the JSON of a schema's files into parts.
type compiler struct {
	files compose.Files
	// documents are the files by ID. One that could not be read is nil.
	documents map[string]*document
	// parts has each place that is compiled or is being compiled, so that references may form cycles.
	parts    map[string]*part
	problems diag.List
}

func (c *compiler) open(name string) *document {
	id := c.files.ID(name)
	if known, isKnown := c.documents[id]; isKnown {
		return known
	}
	opened, problem := readDocument(c.files, name)
	c.documents[id] = opened
	if problem != nil {
		c.problems.Add(problem)
	}
	return opened
}

func (c *compiler) report(at place, code, format string, args ...any) *diag.Diagnostic {
	source := at.document.source
	return c.problems.Add(diag.In(source, locate(source.Text, at.path), code, format, args...))
}

// invalid reports a keyword that breaks the rules of JSON Schema itself.
func (c *compiler) invalid(at place, demand string) {
	c.report(at, diag.BadDeclaration, "the schema is not valid at %s: it must %s", wording.Quote(at.pointer()), demand)
}

// part compiles the schema at a place.
func (c *compiler) part(at place) *part {
	id := fmt.Sprintf("%p%s", at.document, at.pointer())
	if known := c.parts[id]; known != nil {
		return known
	}
	p := &part{counts: map[string]int{}, needs: map[string][]string{}}
	c.parts[id] = p
	switch value := at.value.(type) {
	case bool:
		p.isFalse = !value
	case map[string]any:
		keywords := slices.Sorted(maps.Keys(value))
		if _, hasRef := value["$ref"]; hasRef && at.document.isOldDraft() {
			keywords = []string{"$ref"}
		}
		for _, keyword := range keywords {
			c.readKeyword(p, keyword, at.child(keyword))
		}
	default:
		c.invalid(at, "be an object or a boolean")
	}
	return p
}

// follow compiles what the reference at a place leads to. It returns nil if that is a problem.
func (c *compiler) follow(at place) *part {
	written := expect[string](c, at, "a string")
	reference, err := url.Parse(written)
	if err != nil {
		c.invalid(at, "be a URL")
		return nil
	}
	name, isLocal := at.document.nameOf(reference)
	if !isLocal {
		c.refuseRemote(at, written)
		return nil
	}
	opened := c.open(name)
	if opened == nil {
		return nil
	}
	pointer := reference.Fragment
	if pointer != "" && !strings.HasPrefix(pointer, "/") {
		c.unsupported(at, "a reference to an anchor")
		return nil
	}
	found, exists := opened.find(pointer)
	if !exists {
		c.report(at, diag.DanglingReference, "the schema refers to %s, which does not exist", wording.Quote(written))
		return nil
	}
	return c.part(found)
}

func (c *compiler) refuseRemote(at place, address string) {
	problem := c.report(at, diag.BadReference, "the schema refers to %s, which is not a local file", wording.Quote(address))
	problem.Hint = "regimen fetches nothing: save that schema beside this one, and refer to it by its path"
}

func (c *compiler) unsupported(at place, what string) {
	c.report(at, diag.BadDeclaration, "the schema has %s, which regimen does not support", what)
}

// pattern returns nil for a pattern that looks ahead or behind, which Go cannot run.
// One such pattern, written for Python, must not make the rest of the schema useless.
func (c *compiler) pattern(at place, text string) *regexp.Regexp {
	compiled, err := regexp.Compile(text)
	if err != nil && !looksAround(text) {
		c.invalid(at, fmt.Sprintf("be a regular expression (%s)", wording.Printable(err.Error())))
	}
	return compiled
}

func looksAround(pattern string) bool {
	return regexp.MustCompile(`\(\?<?[=!]`).MatchString(pattern)
}
